/** The list of `results.html`, with its filters and pages. `changed` is given the cards that match. */
class Listing {
  #cards = [];
  #filtered = null;
  #matches = [];

  constructor(changed = () => {}) {
    this.changed = changed;
    this.address = new Address(() => this.#draw());
    printing.redraw(() => this.#draw());
  }

  /** Takes up the list that is now in the page. */
  attach() {
    this.#filtered = null;
    this.#cards = [...element("events").children].map((card) => ({
      card,
      text: folded([...card.querySelectorAll(".el-sentence, .el-source")].map((part) => part.textContent).join(" ")),
      people: card.dataset.participants.split("\n"),
    }));
    const filter = (changes, step) => this.address.set({ ...changes, page: "" }, { step });
    for (const button of document.querySelectorAll(".counts button")) {
      button.addEventListener("click", () => filter({ [button.name]: button.ariaPressed === "true" ? "" : button.value }, true));
    }
    for (const id of ["search", "who", "happened"]) {
      element(id).addEventListener("input", ({ target }) => filter({ [id]: target.value }, id === "happened"));
    }
    element("clear").addEventListener("click", () => this.clear(true));
    for (const [id, step] of [["previous", -1], ["next", 1]]) {
      element(id).addEventListener("click", () => {
        this.address.set({ page: this.#page + step });
        element("search").scrollIntoView({ block: "nearest" });
      });
    }
    this.#draw();
  }

  clear(step) {
    this.address.set({ type: "", participant: "", search: "", who: "", happened: "", page: "" }, { step });
  }

  get #size() {
    return printing.now ? this.#cards.length : Number(element("events").dataset.page);
  }

  get #page() {
    return Math.max(0, Math.min(parseInt(this.address.get("page")) || 0, Math.ceil(this.#matches.length / this.#size) - 1));
  }

  #draw() {
    if (!element("events")) return;
    const filters = ["type", "participant", "search", "who", "happened"].map((name) => this.address.get(name));
    if (JSON.stringify(filters) !== this.#filtered) this.#filter(...filters);
    this.#filtered = JSON.stringify(filters);
    for (const id of ["search", "who", "happened"]) element(id).value = this.address.get(id);
    const first = this.#page * this.#size;
    const visible = new Set(this.#matches.slice(first, first + this.#size));
    for (const { card } of this.#cards) {
      if (card.hidden === visible.has(card)) card.hidden = !card.hidden;
    }
    const number = (value) => value.toLocaleString("en");
    element("shown").textContent = visible.size
      ? `${number(first + 1)}–${number(first + visible.size)} of ${number(this.#matches.length)}`
      : "No event matches.";
    element("previous").disabled = first === 0;
    element("next").disabled = first + this.#size >= this.#matches.length;
  }

  /** A count beside a type or a participant is what choosing it would show. */
  #filter(type, participant, search, who, happened) {
    const [hasWords, hasPerson] = [search, who].map(finder);
    const found = this.#cards.filter(({ card, text, people }) =>
      hasWords(text) && (!who || people.map(folded).some(hasPerson)) && (!happened || card.dataset.happened === happened));
    const ofType = ({ card }) => !type || card.dataset.type === type;
    const ofParticipant = ({ people }) => !participant || people.includes(participant);
    this.#matches = found.filter(ofType).filter(ofParticipant).map(({ card }) => card);
    const counts = {
      type: tally(found.filter(ofParticipant).map(({ card }) => card.dataset.type)),
      participant: tally(found.filter(ofType).flatMap(({ people }) => people)),
    };
    for (const list of document.querySelectorAll(".counts")) {
      const own = [...list.querySelectorAll("button")].map((button) => [button, counts[button.name].get(button.value) ?? 0]);
      const most = Math.max(1, ...own.map(([, count]) => count));
      for (const [button, count] of own) {
        button.ariaPressed = { type, participant }[button.name] === button.value;
        button.hidden = !count && button.ariaPressed !== "true";
        button.lastElementChild.textContent = count.toLocaleString("en");
        button.style.setProperty("--share", `${100 * count / most}%`);
      }
    }
    this.changed(this.#matches);
  }
}
