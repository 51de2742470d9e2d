let file = null; // The name and contents of the latest file, to read it again by another column.
let shownUpload = null;
let kept = null; // The numbers of the events that pass the filters, if any is set.
let searches = 0;

const listing = new Listing((matches) => {
  const [passing, events] = [new Set(matches), [...element("events").querySelectorAll("[data-type]")]];
  const numbers = events.flatMap((card, number) => (passing.has(card) ? [number] : []));
  kept = numbers.length < events.length ? numbers : null;
  element("kept").textContent = `Download ${kept ? `these ${kept.length}` : "all"} as`;
});

function fail(message) {
  tell("problem", message);
  element("problem").scrollIntoView({ block: "nearest" });
}

async function attempt(status, action) {
  tell("problem", "");
  element("status").textContent = status;
  await action().catch((error) => fail(error.message));
  element("status").textContent = "";
}

/** Nothing here changes the box, so typed text is never lost. */
function find(upload, source) {
  const turn = ++searches;
  return attempt("Reading…", async () => {
    if (upload.text?.trim() === "") throw new Error("Paste some text first, or choose a file.");
    const { html } = await askFor("page/events", upload);
    if (turn !== searches) return;
    inspector.close();
    element("results").replaceChildren();
    listing.clear(false);
    shownUpload = upload;
    element("results").innerHTML = html;
    element("source").textContent = `From ${source}.`;
    listing.attach();
    element("heading").focus({ preventScroll: true });
  });
}

const findInBox = () => find({ text: element("text").value.toWellFormed() }, "the text above");
const findInFile = () => find({ ...file, text_column: element("column").value }, file.name);

function take(chosen) {
  if (chosen.length !== 1) return fail("Give one file at a time. A project, or the command line, reads folders.");
  if (chosen[0].size > element("input").dataset.limit) return fail("This file is too large for the page. Use the command line.");
  const [{ name }] = chosen;
  const reader = new FileReader();
  reader.onerror = () => fail(`${name} cannot be read. Give one file.`);
  reader.onload = () => {
    file = { name, content: reader.result.split(",").at(-1).replace(/^data:.*/, "") };
    element("column-field").hidden = !/\.(csv|tsv|xlsx|json|jsonl|ndjson)$/i.test(name);
    findInFile();
  };
  reader.readAsDataURL(chosen[0]);
}

const download = (format) => attempt("Writing…", async () =>
  save(await ask(`page/download/${format}`, { ...shownUpload, keep: kept }), `events.${format}`));

const wordsOf = (sentence) => [...sentence.querySelectorAll(".el-word, .el-trigger")];

function pick(sentence, word) {
  sentence.querySelector(".picked")?.classList.remove("picked");
  word?.classList.add("picked");
}

/** Asks about a word of a card: in the inspector's own, as the sentence now stands. */
function inspect(sentence, word) {
  const before = new Range();
  before.setStart(sentence, 0);
  before.setEndBefore(word);
  const within = element("answer").contains(sentence);
  const start = points(before.toString()).length + (within ? Number(sentence.dataset.start) : 0);
  const at = [start, start + points(word.textContent).length];
  pick(sentence, word);
  // A control character is shown as another, and the model must read the true one.
  const text = sentence.dataset.text ? JSON.parse(sentence.dataset.text) : sentence.textContent;
  inspector.open({ text: within ? inspector.answered.text : text, at }, within ? inspector.origin : sentence);
}

const workspace = document.querySelector(".workspace");
workspace.addEventListener("click", ({ target }) => {
  if (target.name === "download") return download(target.value);
  const sentence = target.closest(".el-event")?.querySelector(".el-sentence");
  const word = target.closest(".el-word, .el-trigger") ?? (target.closest("#events") && sentence?.querySelector("mark"));
  if (sentence && word && getSelection().isCollapsed) inspect(sentence, word);
});
workspace.addEventListener("focusin", ({ target }) => {
  if (target.matches(".el-sentence") && !target.querySelector(".picked")) pick(target, target.querySelector("mark") ?? wordsOf(target)[0]);
});
workspace.addEventListener("keydown", (event) => {
  if (!event.target.matches(".el-sentence")) return;
  const words = wordsOf(event.target);
  const at = words.findIndex((word) => word.matches(".picked"));
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) pick(event.target, words.at((at + step) % words.length));
  else if (at >= 0 && (event.key === "Enter" || event.key === " ")) inspect(event.target, words[at]);
  else return;
  event.preventDefault();
});

element("input").addEventListener("submit", (event) => {
  event.preventDefault();
  const isOfFile = document.activeElement === element("column") || !element("text").value.trim();
  if (file && isOfFile) findInFile();
  else findInBox();
});
element("text").addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && findInBox());
element("example").addEventListener("click", ({ target: { value } }) => {
  element("text").value ||= value;
  find({ text: value }, "the example");
});
element("choose").addEventListener("click", () => element("file").click());
element("file").addEventListener("change", ({ target }) => {
  take([...target.files]);
  target.value = "";
});
onDrop(({ files }) => take([...files]));
