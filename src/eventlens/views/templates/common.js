"use strict";

const element = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A new element. Strings among its children are always text. */
function make(tag, properties = {}, ...children) {
  const { dataset, ...rest } = properties;
  const made = Object.assign(document.createElement(tag), rest);
  Object.assign(made.dataset, dataset);
  made.append(...children);
  return made;
}

/** What a search compares: no case, accents, curly quotes or odd spaces. */
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()
  .replace(/[‘’`ʼ]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ");

/** A test of folded text for having every word of a query. */
function finder(query) {
  const words = folded(query).split(" ").filter(Boolean);
  return (text) => words.every((word) => text.includes(word));
}

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}

/**
 * A view's state, kept in the address and nowhere else. So Back, Reload and a bookmark all work,
 * and the controls cannot disagree with the list: `draw` sets both from it.
 */
class Address {
  constructor(draw) {
    this.draw = draw;
    for (const name of ["popstate", "pageshow"]) addEventListener(name, () => draw());
  }

  get(name) {
    return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
  }

  /** Typing, and moving about, make no new step in the history. */
  set(changes, { step = true } = {}) {
    const state = new URLSearchParams(location.hash.slice(1));
    for (const [name, value] of Object.entries(changes)) {
      if (value) state.set(name, value);
      else state.delete(name);
    }
    history[step ? "pushState" : "replaceState"](null, "", `#${state}`);
    this.draw();
  }
}

/** Calls `draw` before and after printing. Until then `printing.now` is true, and lists show all. */
const printing = {
  now: false,
  redraw(draw) {
    for (const name of ["beforeprint", "afterprint"]) {
      addEventListener(name, () => {
        this.now = name === "beforeprint";
        draw();
      });
    }
  },
};

// What is folded away on the screen is printed too.
let unfolded = [];
printing.redraw(() => {
  if (printing.now) unfolded = [...document.querySelectorAll("details:not([open])")];
  for (const details of unfolded) details.open = printing.now;
});
