"use strict";

/** Brings the filters and pages of `results.html` to life. `changed` is given the cards that match. */
function browse(changed = () => {}) {
  const list = document.getElementById("events");
  const cards = [...list.children];
  const texts = cards.map((card) => card.querySelector(".el-sentence").textContent.toLowerCase());
  const [search, happened, shown, previous, next, clear] = ["search", "happened", "shown", "previous", "next", "clear"]
    .map((id) => document.getElementById(id));
  const size = Number(list.dataset.page);
  const chosen = { type: null, participant: null };
  let matches = cards;
  let page = 0;

  function show() {
    const first = page * size;
    const visible = new Set(matches.slice(first, first + size));
    for (const card of cards) {
      if (card.hidden === visible.has(card)) card.hidden = !card.hidden;
    }
    const number = (value) => value.toLocaleString("en");
    shown.textContent = matches.length
      ? `${number(first + 1)}–${number(first + visible.size)} of ${number(matches.length)}`
      : "No event matches.";
    previous.disabled = page === 0;
    next.disabled = first + size >= matches.length;
  }

  function filter() {
    const query = search.value.trim().toLowerCase();
    matches = cards.filter(({ dataset }, index) =>
      (chosen.type === null || dataset.type === chosen.type)
      && (chosen.participant === null || dataset.participants.split("\n").includes(chosen.participant))
      && (!happened.value || dataset.happened === happened.value)
      && texts[index].includes(query));
    for (const button of document.querySelectorAll(".counts button")) {
      button.setAttribute("aria-pressed", chosen[button.name] === button.value);
    }
    page = 0;
    show();
    changed(matches);
  }

  for (const button of document.querySelectorAll(".counts button")) {
    button.addEventListener("click", () => {
      chosen[button.name] = chosen[button.name] === button.value ? null : button.value;
      filter();
    });
  }
  search.addEventListener("input", filter);
  happened.addEventListener("change", filter);
  clear.addEventListener("click", () => {
    chosen.type = chosen.participant = null;
    search.value = happened.value = "";
    filter();
  });
  for (const [button, step] of [[previous, -1], [next, 1]]) {
    button.addEventListener("click", () => {
      page += step;
      show();
      search.scrollIntoView({ block: "nearest" });
    });
  }
  filter();
}
