const POLL = 1000;

/** The page's one copy of the project. Everything that shows it listens for `change`. */
const project = Object.assign(new EventTarget(), {
  status: null,
  rows: new Map(),
  revision: 0,
  queue: Promise.resolve(),
  lastStep: null, // The last that this tab has shown, which is the one that Undo means.

  /** One thing at a time, so that quick keys take effect in order, each on what the last one left. */
  inTurn(action) {
    const result = this.queue.then(action);
    this.queue = result.catch(() => {});
    return result;
  },

  async refresh() {
    this.status = await askFor("project/status");
    this.lastStep = this.status.last_step;
    if (this.status.revision !== this.revision) {
      const { revision, is_whole: isWhole, removed, changed } = await askFor(`project/rows?since=${this.revision}`);
      if (isWhole) this.rows.clear();
      for (const id of removed) this.rows.delete(id);
      for (const row of changed) this.rows.set(row.id, row);
      this.revision = revision;
      if (isWhole || removed.length || changed.length) this.dispatchEvent(new Event("rows"));
    }
    this.dispatchEvent(new Event("change"));
  },

  /** Takes a step, and then shows its effect. After a refusal too, the page shows what is now so. */
  async take(step) {
    try {
      const { last_step: last } = await askFor("project/steps", step);
      say(step.step === "undo" ? "Undone." : `Saved: ${last[1]}.`);
    } finally {
      await this.refresh().catch(() => {});
    }
  },

  async watch() {
    await this.inTurn(() => this.refresh()).then(() => tell("offline", ""), (error) => tell("offline", error.message));
    setTimeout(() => this.watch(), POLL);
  },
});

let fading;
function say(message) {
  tell("said", message);
  clearTimeout(fading);
  fading = setTimeout(() => tell("said", ""), 4000);
}

/** Runs a person's action in its turn, and shows its failure. */
function attempt(action) {
  return project.inTurn(action).then(() => tell("problem", ""), (error) => tell("problem", error.message));
}

/** Fills a list with the project's types, if they have changed, and keeps its choice. */
function listTypes(select, chosen = select.value) {
  const names = Object.keys(project.status.types);
  if (names.join("\n") !== [...select.options].map(({ value }) => value).join("\n")) {
    select.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  select.value = names.includes(chosen) ? chosen : names[0];
}

function quoted(sentence, [start, end]) {
  const letters = points(sentence);
  const part = (...range) => letters.slice(...range).join("");
  return [part(0, start), make("mark", {}, part(start, end)), part(end)];
}
