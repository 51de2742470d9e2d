const teaching = {
  question: null,
  skipped: [],
  shownFor: null, // What the question on the page was asked for.

  get type() {
    return element("taught-type").value;
  },

  get sampled() {
    return Boolean(explorer.address.get("sampled"));
  },

  /** A question stays until it is answered, unless there was none and new documents may have one. */
  follow() {
    if (explorer.address.get("view") !== "teach" || !project.status) return;
    listTypes(element("taught-type"), explorer.address.get("teach"));
    element("sampling").value = explorer.address.get("sampled");
    const wanted = JSON.stringify([this.type, this.sampled, project.lastStep, this.skipped.length, this.question ? 0 : project.revision]);
    if (wanted === this.shownFor) return;
    this.shownFor = wanted;
    attempt(() => this.ask());
  },

  async ask() {
    const { type, sampled } = this;
    const { question, taught, found, precision } = await askFor("project/question", { type, sampled, skipped: this.skipped.slice(-500) });
    this.question = question && { ...question, type, sampled };
    element("definition").textContent = project.status.types[type];
    element("asked").textContent = question ? `Is the marked word an event of the type ${type}?` : "There is nothing to ask about this type.";
    element("question").replaceChildren(...question ? quoted(question.sentence, question.within) : []);
    // A score would sway the answers that are to measure it.
    element("asked-from").textContent = question ? `${question.selection.document}${sampled ? "" : ` · score ${question.score.toFixed(2)}`}` : "";
    element("answers").hidden = !question;
    element("answers").lastElementChild.hidden = sampled;
    element("standing").textContent = `${counted(taught, "verdict")} so far. ${counted(found, "word")} now count as ${type}.`;
    const percent = (share) => `${Math.round(100 * share)}%`;
    element("precision").textContent = precision.checked
      ? `Precision: ${precision.right} of a random ${precision.checked} are right, so between ${percent(precision.low)} and ${percent(precision.high)} of all (95% interval).`
      : "Precision is not measured yet. Choose “Measure” above; those answers do not teach.";
  },

  /** An answer is to the question that was on the page when its key was pressed. */
  answer(reply) {
    const { question } = this;
    this.question = null;
    if (!question) return;
    const { selection, type, sampled } = question;
    if (reply === "skip") this.skipped.push(selection);
    else attempt(() => project.take({ step: "answer", selection, type, sampled, holds: reply === "yes" }).catch((error) => {
      this.question = question;
      throw error;
    }));
    if (reply === "skip") this.follow();
  },
};

element("taught-type").addEventListener("change", ({ target }) => explorer.address.set({ teach: target.value }));
element("sampling").addEventListener("change", ({ target }) => explorer.address.set({ sampled: target.value }));
for (const button of element("answers").children) button.addEventListener("click", () => teaching.answer(button.value));
for (const name of ["change", "view"]) project.addEventListener(name, () => teaching.follow());
