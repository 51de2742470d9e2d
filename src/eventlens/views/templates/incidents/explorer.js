const PAGE = 50;
const SUGGESTED = 300;

/**
 * Brings `explorer.html` to life: filters, charts, the table, and the panel of evidence.
 * `evidenceOf` gives a row's `evidence.html` as a fragment, at once or in a promise.
 */
class Explorer {
  rows = [];
  matches = [];
  #filtered = null; // The filters that `matches` and the charts were made for.
  #opened = null; // The row whose evidence is in the panel.
  #form = element("filters");
  #body = element("table").tBodies[0];
  #columns = [...element("table").tHead.rows[0].cells];

  constructor(evidenceOf, { drawn = () => {}, label = () => [] } = {}) {
    Object.assign(this, { evidenceOf, drawn, label });
    this.address = new Address(() => this.draw());
    printing.redraw(() => this.draw());
    this.#form.addEventListener("submit", (event) => event.preventDefault());
    this.#form.addEventListener("input", ({ target }) => this.filter({ [target.name]: target.value }, target.type !== "search"));
    element("clear").addEventListener("click", () => this.filter(Object.fromEntries(this.#controls.map(({ name }) => [name, ""]))));
    for (const [id, step] of [["previous", -1], ["next", 1]]) {
      element(id).addEventListener("click", () => this.address.set({ page: this.#page + step, row: "" }));
    }
    this.#body.addEventListener("click", ({ target }) => {
      const cell = target.closest("td");
      if (cell) this.go(cell.parentNode.dataset.id, cell.dataset.cell, true);
    });
    this.#body.addEventListener("keydown", (event) => this.#move(event));
    element("close").addEventListener("click", () => this.close());
    addEventListener("keydown", ({ key, target }) => key === "Escape" && !target.closest("dialog") && this.close());
  }

  /** The newest come first. `heir` is the id of the row that takes the current one's place. */
  setRows(rows, heir) {
    for (const row of rows) {
      row.folded ??= {
        all: folded(`${Object.values(row.cells).join(" ")} ${row.text}`),
        place: folded(row.cells.place),
        who: folded(row.people.join(" ")),
        days: row.day && daysOf(row.day),
      };
    }
    this.rows = rows.toSorted((a, b) => (b.day ?? "").localeCompare(a.day ?? "") || a.id.localeCompare(b.id));
    this.#filtered = null;
    if (heir) this.address.set({ row: heir }, { step: false });
    else this.draw();
  }

  /** The row that the panel, or the keyboard, is at. */
  get current() {
    return this.matches.find((row) => row.id === this.address.get("row"));
  }

  get cell() {
    return this.address.get("cell") || "type";
  }

  filter(changes, step = true) {
    this.address.set({ ...changes, page: "", row: "", open: "" }, { step });
  }

  go(row, cell = this.cell, open = Boolean(this.address.get("open"))) {
    const page = Math.floor(this.matches.findIndex(({ id }) => id === row) / PAGE);
    this.address.set({ row, cell, page: Math.max(page, 0), open: open ? "1" : "" }, { step: open && !this.address.get("open") });
    this.focus();
  }

  close() {
    if (!element("panel").hidden) this.go(this.address.get("row"), this.cell, false);
  }

  focus() {
    this.#body.querySelector('[tabindex="0"]')?.focus();
  }

  draw() {
    const filters = JSON.stringify(this.#controls.map(({ name }) => this.address.get(name)));
    if (filters !== this.#filtered) this.#filter();
    this.#filtered = filters;
    for (const control of this.#controls) control.value = this.address.get(control.name);
    this.#drawTable();
    this.#drawPanel();
    this.drawn();
  }

  get #controls() {
    return [...this.#form.elements].filter((control) => control.name);
  }

  get #page() {
    const last = Math.max(0, Math.ceil(this.matches.length / PAGE) - 1);
    return Math.min(last, Math.max(0, parseInt(this.address.get("page")) || 0));
  }

  #filter() {
    const { search, type, place, who, from, to, happened, review } = Object.fromEntries(
      this.#controls.map(({ name }) => [name, this.address.get(name)]),
    );
    const [hasWords, hasPlace, hasPerson] = [search, place, who].map(finder);
    const ofAnyType = this.rows.filter(({ folded: own, doubtful, state }) =>
      hasWords(own.all) && hasPlace(own.place) && hasPerson(own.who)
      && (!from || own.days?.[1] >= from) && (!to || own.days?.[0] <= to)
      && (!happened || doubtful === (happened === "no"))
      && (review === undefined || review === "all" || (review ? state === review : state !== "rejected")));
    this.matches = type ? ofAnyType.filter((row) => row.cells.type === type) : ofAnyType;

    const types = tally(ofAnyType.map((row) => row.cells.type));
    if (type && !types.has(type)) types.set(type, 0);
    this.#form.elements.type.replaceChildren(
      new Option("All types", ""),
      ...[...types].map(([name, count]) => new Option(`${name} (${count})`, name)),
    );
    const suggest = (id, names) => element(id).replaceChildren(
      ...[...tally(names.filter(Boolean)).keys()].slice(0, SUGGESTED).map((name) => new Option(name)),
    );
    suggest("places", this.matches.map((row) => row.cells.place));
    suggest("people", this.matches.flatMap((row) => row.people));
    const whole = counted(this.rows.length, "incident");
    element("count").textContent = this.matches.length === this.rows.length ? whole : `${this.matches.length.toLocaleString("en")} of ${whole}`;
    drawTimeline(this.matches, (first, last) => this.filter({ from: first, to: last }));
    drawMap(this.matches, (name) => this.filter({ place: name }));
  }

  #drawTable() {
    const first = printing.now ? 0 : this.#page * PAGE;
    const shown = printing.now ? this.matches : this.matches.slice(first, first + PAGE);
    const [current, hadFocus] = [this.current, this.#body.contains(document.activeElement)];
    const entry = shown.includes(current) ? current : shown[0]; // The table is one stop for Tab.
    this.#body.replaceChildren(...shown.map((row) => make(
      "tr",
      { dataset: { id: row.id, state: row.state ?? "" }, className: row.doubtful ? "doubtful" : "", ariaSelected: row === current },
      ...this.#columns.map(({ dataset: { cell }, textContent }) => make(
        "td",
        { dataset: { cell, heading: textContent }, dir: "auto", tabIndex: row === entry && cell === this.cell ? 0 : -1 },
        row.cells[cell],
        ...cell === "date" && !row.cells.date && row.day ? [make("small", {}, `reported ${row.day}`)] : [],
        ...cell === "type" && row.doubtful ? [make("small", {}, "not stated as fact")] : [],
        ...cell === "type" ? this.label(row) : [],
      )),
    )));
    if (hadFocus) this.focus();
    element("shown").textContent = shown.length ? `${first + 1}–${first + shown.length} of ${this.matches.length.toLocaleString("en")}` : "No incident matches.";
    element("previous").disabled = first === 0;
    element("next").disabled = first + PAGE >= this.matches.length;
  }

  async #drawPanel() {
    const [row, holder] = [this.address.get("open") ? this.current : undefined, element("evidence")];
    element("panel").hidden = !row;
    if (!row) return;
    const heading = this.#columns.find(({ dataset }) => dataset.cell === this.cell)?.textContent;
    element("panel-title").textContent = `${heading}: ${row.cells[this.cell] || "unknown"}`;
    if (row !== this.#opened) {
      this.#opened = row;
      holder.replaceChildren();
      const evidence = await this.evidenceOf(row);
      if (row !== this.#opened) return;
      holder.replaceChildren(evidence);
    }
    const parts = [...holder.querySelectorAll(".evidence")];
    for (const part of parts) part.hidden = part.dataset.cell !== this.cell;
    const shown = parts.filter((part) => !part.hidden);
    const named = new Set(shown.map((part) => part.dataset.mention).filter(Boolean));
    for (const mention of holder.querySelectorAll(".mention")) mention.hidden = named.size > 0 && !named.has(mention.dataset.number);
    element("unknown").hidden = Boolean(row.cells[this.cell]);
  }

  #move(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const cell = event.target.closest("td");
    const [down, across] = { ArrowDown: [1, 0], j: [1, 0], ArrowUp: [-1, 0], k: [-1, 0], ArrowRight: [0, 1], ArrowLeft: [0, -1] }[event.key] ?? [];
    const at = this.matches.findIndex(({ id }) => id === cell.parentNode.dataset.id);
    if (event.key === "Enter" || event.key === " ") this.go(this.matches[at].id, cell.dataset.cell, true);
    else if (down === undefined) return;
    else this.go((this.matches[at + down] ?? this.matches[at]).id, (this.#columns[cell.cellIndex + across] ?? cell).dataset.cell);
    event.preventDefault();
  }
}
