const editor = {
  fields: element("rewriting").elements,
  saved: null, // The schema that the box began as.
  shownFor: null,

  get isEdited() {
    return this.saved !== null && this.fields.text.value !== this.saved.text;
  },

  /** Typed text is never replaced unasked. */
  follow() {
    const wanted = JSON.stringify(project.lastStep);
    if (explorer.address.get("view") !== "types" || !project.status || this.isEdited || wanted === this.shownFor) return;
    this.shownFor = wanted;
    attempt(() => this.isEdited || this.load());
  },

  async load() {
    this.saved = await askFor("project/schema");
    this.fields.text.value = this.saved.text;
    this.saved.text = this.fields.text.value; // With its line ends as the box has them.
    this.fields.ready.replaceChildren(
      new Option("Start from a ready schema…", ""),
      ...Object.keys(this.saved.ready).map((name) => new Option(name, name)),
    );
  },
};

element("rewriting").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(async () => {
    await project.take({ step: "rewrite", text: editor.fields.text.value, stamp: editor.saved.stamp });
    await editor.load();
  });
});
editor.fields.reload.addEventListener("click", () => attempt(() => editor.load()));
editor.fields.ready.addEventListener("change", ({ target }) => {
  if (target.value && (!editor.isEdited || confirm("Replace your edits?"))) editor.fields.text.value = editor.saved.ready[target.value];
  target.value = "";
});
element("defining").addEventListener("submit", (event) => {
  event.preventDefault();
  const { name, definition } = event.target.elements;
  attempt(async () => {
    if (editor.isEdited) throw new Error("Save or discard your edits to the schema first.");
    await project.take({ step: "define", name: name.value, definition: definition.value });
    event.target.reset();
  });
});
addEventListener("beforeunload", (event) => editor.isEdited && event.preventDefault());
for (const name of ["change", "view"]) project.addEventListener(name, () => editor.follow());
