/** Moves spans along with an edit. One that the edit touches takes in the new text. */
function shifted(before, after) {
  const [old, now] = [points(before), points(after)];
  let head = 0;
  let tail = 0;
  while (head < old.length && old[head] === now[head]) head += 1;
  while (head + tail < Math.min(old.length, now.length) && old.at(-1 - tail) === now.at(-1 - tail)) tail += 1;
  return ([start, end]) => {
    const grown = now.length - old.length;
    if (end < head || (end === head && end > start && !/[\p{L}\p{N}]/u.test(now[head] ?? ""))) return [start, end];
    if (start >= old.length - tail && end > start) return [start + grown, end + grown];
    return [Math.min(start, head), Math.max(end + grown, now.length - tail)];
  };
}

/** The span of a whole word of the text that is nearest to an offset, if the text has it. */
function wholeWord(text, word, near) {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const matches = text.matchAll(new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "giu"));
  const starts = [...matches].map(({ index }) => points(text.slice(0, index)).length);
  const [start] = starts.sort((a, b) => Math.abs(a - near) - Math.abs(b - near));
  return start === undefined ? null : [start, start + points(word).length];
}

const cut = (text, span) => points(text).slice(...span).join("");

/** `question` is all that the panel's controls say. What is shown is marked stale until it answers that. */
const inspector = {
  question: null,
  first: null, // The question as it was opened, with its answer.
  answered: null, // The latest that was answered.
  word: "", // The word that it was opened on, which an edit follows.
  origin: null, // The sentence in the list that it was opened from.

  async open(question, origin) {
    this.origin?.closest(".el-event").removeAttribute("aria-current");
    (this.origin = origin).closest(".el-event").setAttribute("aria-current", "true");
    [this.first, this.word] = [null, cut(question.text, question.at)];
    element("sentence").value = question.text;
    element("question").textContent = `“${this.word}”`;
    for (const id of ["answer", "score"]) element(id).replaceChildren();
    element("fill").style.width = 0;
    element("inspector").hidden = false;
    element("question").focus({ preventScroll: true });
    await this.ask({ ...question, hide: [] });
  },

  async ask(question, delay = 0) {
    this.question = question;
    element("inspector").dataset.stale = element("inspector").ariaBusy = true;
    await new Promise((resolve) => setTimeout(resolve, delay));
    if (question !== this.question) return;
    try {
      const [{ html, word, detected, ...facts }] = await Promise.all([askFor("page/inspect", question), this.listTypes()]);
      if (question !== this.question) return;
      this.question = this.answered = { ...question, ...facts };
      this.first ??= this.answered;
      this.draw(html, `Why ${detected ? "" : "not "}“${word}”?`);
      delete element("inspector").dataset.stale;
      tell("obstacle", "");
    } catch (error) {
      if (question !== this.question) return;
      tell("obstacle", error.message.includes("holds no word") || error.message.includes("is no span")
        ? "The word in question is gone. Type one in its place, or reset." : error.message);
    }
    element("inspector").ariaBusy = false;
  },

  draw(html, title) {
    const { answered: now, first } = this;
    const focused = document.activeElement.name === "hide" && document.activeElement.value;
    element("answer").innerHTML = html;
    if (focused) element("answer").querySelector(`[value="${focused}"]`)?.focus();
    element("question").textContent = title;
    element("as-type").value = now.type;
    const changed = now.type === first.type && (now.hide.length || now.text !== first.text);
    element("score").textContent = `${changed ? `${first.score.toFixed(2)} → ` : ""}${now.score.toFixed(2)}`;
    element("fill").style.width = `${100 * now.score}%`;
  },

  /** Spans of one text, in the box's. A word that was changed is no longer hidden. */
  moved(spans, from, text = this.question.text) {
    const move = shifted(from, text);
    return spans.filter((span) => cut(from, span) === cut(text, move(span))).map(move);
  },

  async listTypes() {
    if (element("as-type").length) return;
    const { types } = await askFor("info");
    element("as-type").replaceChildren(...types.map(({ name }) => new Option(name, name)));
  },

  close() {
    this.question = null;
    element("inspector").hidden = true;
    this.origin?.closest(".el-event").removeAttribute("aria-current");
    this.origin?.focus();
    this.origin = null;
  },
};

element("sentence").addEventListener("input", ({ target: { value: text } }) => {
  const { question, word } = inspector;
  const moved = shifted(question.text, text)(question.at);
  const at = wholeWord(text, word, moved[0]) ?? moved;
  inspector.ask({ text, at, type: question.type, hide: inspector.moved(question.hide, question.text, text) }, 200);
});
element("answer").addEventListener("click", ({ target }) => {
  if (target.name !== "hide") return;
  target.ariaPressed = target.ariaPressed !== "true";
  const pressed = [...element("answer").querySelectorAll("[aria-pressed=true]")].map(({ value }) => value.split(":").map(Number));
  inspector.ask({ ...inspector.question, hide: inspector.moved(pressed, inspector.answered.text) });
});
element("as-type").addEventListener("change", ({ target }) => inspector.ask({ ...inspector.question, type: target.value }));
element("reset").addEventListener("click", () => {
  const question = { ...inspector.first ?? inspector.question };
  element("sentence").value = question.text;
  inspector.ask(question);
});
element("close").addEventListener("click", () => inspector.close());
addEventListener("keydown", ({ key }) => key === "Escape" && !element("inspector").hidden && inspector.close());
