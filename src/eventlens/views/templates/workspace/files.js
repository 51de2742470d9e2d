const uploads = {
  waiting: [], // Pairs of a name and a file.
  isSending: false,

  async send(files) {
    element("adding").close();
    this.waiting.push(...files.filter(([name]) => !name.split("/").some((part) => part.startsWith("."))));
    if (this.isSending) return;
    this.isSending = true;
    const options = [...new FormData(element("adding").querySelector("form"))].filter(([, value]) => value);
    const notes = [];
    let added = 0;
    while (this.waiting.length) {
      const [name, file] = this.waiting.shift();
      try {
        const answer = await askFor(`project/documents?${new URLSearchParams([["name", name.toWellFormed()], ...options])}`, file);
        added += answer.documents;
        notes.push(...answer.notes);
      } catch (error) {
        notes.push(error.message.includes(name) ? error.message : `${name}: ${error.message}`);
      }
    }
    this.isSending = false;
    say(`Added ${counted(added, "document")}.`);
    element("notes").hidden = !notes.length;
    element("notes").firstElementChild.textContent = `Not read: ${notes.length}`;
    element("notes").lastElementChild.replaceChildren(...notes.map((note) => make("li", {}, note)));
    attempt(() => project.refresh());
  },
};

/** The files of a dropped file or folder, with their paths. */
async function filesOf(entry) {
  const done = (start) => new Promise((resolve, reject) => start(resolve, reject));
  if (entry.isFile) return [[entry.fullPath.slice(1), await done(entry.file.bind(entry))]];
  const [reader, files] = [entry.createReader(), []];
  for (let part; (part = await done(reader.readEntries.bind(reader))).length;) {
    for (const inner of part) files.push(...await filesOf(inner));
  }
  return files;
}

onDrop(async (dropped) => {
  const entries = [...dropped.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]).filter(([, file]) => file);
  const found = await Promise.all(entries.map(([entry, file]) => (entry ? filesOf(entry) : [[file.name, file]])));
  uploads.send(found.flat());
});
element("add").addEventListener("click", () => {
  const fields = openDialog("adding").elements;
  for (const name of ["files", "folder"]) fields[name].onclick = () => element(name).click();
});
for (const name of ["files", "folder"]) {
  element(name).addEventListener("change", ({ target }) => {
    uploads.send([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
    target.value = "";
  });
}

element("export").addEventListener("click", () => {
  const form = openDialog("exporting", async ({ format: { value: format } }) => {
    const name = { schema: "schema.toml", labels: "labels.jsonl" }[format] ?? `incidents.${format}`;
    await save(await ask("project/export", { format, rows: explorer.matches.map(({ id }) => id) }), name);
  });
  const unreviewed = explorer.matches.filter(({ state }) => state === "unreviewed").length;
  form.querySelector(".note").textContent = `${counted(explorer.matches.length, "row")} pass the filters. Unreviewed: ${unreviewed.toLocaleString("en")}.`;
});
