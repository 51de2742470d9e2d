const HINTS = {
  date: "1989-05-04, 1989-05 or 1989. Empty clears it.",
  place: "A name, perhaps with its region or country: Paris, Texas.",
  actor: "Put a semicolon between two.",
  target: "Put a semicolon between two.",
  counts: "As in: 3 killed; 5 injured.",
};
let marked = null; // The first row of a merge.

const explorer = new Explorer(async (row) => {
  const holder = make("template");
  holder.innerHTML = await askFor("project/evidence", { at: row.id }).then(({ html }) => html, (error) => {
    tell("problem", error.message);
    return "";
  });
  return holder.content;
}, {
  label: (row) => [
    ...row.state === "unreviewed" ? [] : [make("span", { className: `state ${row.state}` }, row.state)],
    ...row.id === marked?.id ? [make("span", { className: "state" }, "to merge")] : [],
  ],
  drawn: () => project.dispatchEvent(new Event("view")),
});

const seen = ({ id, stamp }) => ({ id, stamp });
const mentionsOf = async (row) => (await askFor("project/evidence", { at: row.id, explained: false })).mentions;

/** A verdict on the row, after which the keyboard is at the next one. */
async function judge(step, row) {
  const at = explorer.matches.indexOf(row);
  const next = explorer.matches[at + 1] ?? explorer.matches[at - 1];
  await project.take({ step, row: seen(row) });
  const stays = explorer.matches.some(({ id }) => id === row.id) && !explorer.matches[at + 1];
  if (next && !stays) explorer.go(next.id);
}

/** The document in a box where words can be selected, by mouse or keyboard, but not changed. */
async function showSource(form, name, span) {
  const { text } = await askFor("project/document", { at: name });
  const box = form.elements.text;
  form.querySelector("h2").textContent = form.dataset.document = name;
  box.value = text.replaceAll("\r", " "); // The box would drop it, and every offset after it would move.
  const [start, end] = (span ? [span.start, span.end] : [0, 0]).map((at) => points(text).slice(0, at).join("").length);
  box.setSelectionRange(start, start);
  box.blur();
  box.focus(); // This scrolls to the caret.
  box.setSelectionRange(start, end);
}

function useSelection(fields, row) {
  const { text: box, use, type, name } = fields;
  const [start, end] = [box.selectionStart, box.selectionEnd].map((at) => points(box.value.slice(0, at)).length);
  const selection = { document: box.form.dataset.document, start, end };
  if (use.value === "add") return project.take({ step: "add", selection, type: type.value });
  if (use.value === "define") return project.take({ step: "define", selection, name: name.value });
  if (use.value === "move") return project.take({ step: "move", selection, row: seen(row) });
  return project.take({ step: "mend", selection, row: seen(row), cell: use.value });
}

/** Without a row, any of the project's documents can be opened. */
async function openSource(row) {
  const mentions = row ? await mentionsOf(row) : [];
  const names = row ? [...new Set(mentions.map(({ document }) => document))] : (await askFor("project/documents")).names;
  const form = openDialog("reading", (fields) => useSelection(fields, row));
  const { document: chooser, text, use, type, name } = form.elements;
  const show = () => showSource(form, chooser.value, mentions.find(({ document }) => document === chooser.value));
  chooser.replaceChildren(...names.map((own) => new Option(own, own)));
  chooser.hidden = names.length < 2;
  chooser.onchange = () => attempt(async () => {
    await show();
    chooser.focus();
  });
  text.onbeforeinput = (event) => event.preventDefault();
  for (const option of use.options) option.disabled = !row && !["add", "define"].includes(option.value);
  use.onchange = () => {
    type.hidden = use.value !== "add";
    name.hidden = !(name.required = use.value === "define");
  };
  use.value = "add";
  use.onchange();
  listTypes(type, row?.cells.type);
  await show();
}

const ACTIONS = {
  accept: (row) => judge("accept", row),
  reject: (row) => judge("reject", row),
  happened: (row) => project.take({ step: "mend", row: seen(row), cell: "happened", text: row.doubtful ? "yes" : "no" }),
  source: openSource,

  mend(row) {
    const { cell } = explorer;
    if (!HINTS[cell]) return ACTIONS[cell === "type" ? "retype" : "source"](row);
    const form = openDialog("mending", ({ text }) => project.take({ step: "mend", row: seen(row), cell, text: text.value }));
    form.querySelector("h2").textContent = `Edit the ${cell}`;
    form.querySelector(".note").textContent = HINTS[cell];
    form.elements.text.value = row.cells[cell];
    form.elements.text.select();
  },

  retype(row) {
    const form = openDialog("retyping", ({ type }) => project.take({ step: "retype", row: seen(row), type: type.value }));
    listTypes(form.elements.type, row.cells.type);
  },

  async merge(row) {
    const first = marked;
    marked = first ? null : row;
    explorer.draw();
    if (!first) return say("Go to the other row, and press m again.");
    if (first.id === row.id) return say("Nothing was merged.");
    await project.take({ step: "merge", rows: [first, row].map(seen) });
    explorer.go(first.id);
  },

  async split(row) {
    const mentions = await mentionsOf(row);
    if (mentions.length < 2) throw new Error("This row has only one mention.");
    const boxes = mentions.map(() => make("input", { type: "checkbox" }));
    const form = openDialog("splitting", () => project.take({
      step: "split", row: seen(row), mentions: boxes.flatMap((box, number) => (box.checked ? [number] : [])),
    }));
    form.querySelector(".choices").replaceChildren(...mentions.map(({ sentence, within }, number) =>
      make("label", {}, boxes[number], make("span", { className: "quote", dir: "auto" }, ...quoted(sentence, within)))));
    boxes[0].focus();
  },
};

/** The row is looked up when the action's turn comes, so that quick keys judge one row each. */
function act(name) {
  const focused = document.activeElement.closest("#table tr")?.dataset.id;
  if (!explorer.address.get("row") && focused) explorer.go(focused);
  return attempt(() => {
    if (!explorer.current) throw new Error(explorer.address.get("row") ? "That row has changed or gone. Choose a row." : "Choose a row first.");
    return ACTIONS[name](explorer.current);
  });
}

for (const button of document.querySelectorAll("[data-action]")) {
  button.addEventListener("click", () => act(button.dataset.action));
}

/** Reading again can give a row another id. The keyboard and the panel stay with its events. */
project.addEventListener("rows", () => {
  const [rows, current] = [[...project.rows.values()], explorer.current];
  const triggers = new Set(current && !project.rows.has(current.id) ? current.triggers : []);
  const heir = rows.find((row) => row.triggers.some((trigger) => triggers.has(trigger)));
  explorer.setRows(rows, heir?.id);
});
