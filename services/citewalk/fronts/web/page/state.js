// What the URL holds. It is all after the "#", so it reaches no server's log.

import { repaint } from "./paint.js";

const DEFAULTS = {
  tab: "explore",
  corpus: "",
  // A harvest that was begun, and whose corpus the page does not answer from yet.
  harvest: "",
  // A short text about the work. A longer one stays in the tab, and `text` is its key.
  about: "",
  text: "",
  // A topic's number, "one" for a single list, or nothing for the best of each.
  topic: "",
  view: "best",
  versus: "",
  from: "",
  to: "",
  k: "40",
  order: "topic",
  paper: "",
  // Under Screen: "all" or one kind, for the list of decisions.
  decisions: "",
  seed: [],
  reject: [],
  pick: [],
};
const YEAR = /^[1-9]\d{0,3}$/;
// What the controls can show. Anything else in an edited URL gives way to the default.
const ALLOWED = {
  tab: /^(screen|write|evaluate)$/,
  decisions: /^(all|include|exclude|maybe)$/,
  from: YEAR,
  to: YEAR,
  k: /^(20|80|160)$/,
  order: /^rank$/,
  topic: /^([1-9]|one)$/,
};

export const state = {};

function read() {
  const params = new URLSearchParams(location.hash.slice(1));
  for (const [name, usual] of Object.entries(DEFAULTS)) {
    const given = params.getAll(name).filter((it) => (ALLOWED[name] ?? /./).test(it));
    const value = Array.isArray(usual) ? [...new Set(given)] : (given.at(-1) ?? usual);
    // An unchanged list stays the same object, which is how `fill` knows.
    if (JSON.stringify(value) !== JSON.stringify(state[name])) state[name] = value;
  }
  repaint();
}

export function link(changes) {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...state, ...changes })) {
    if (value !== DEFAULTS[name]) for (const item of [value].flat()) params.append(name, item);
  }
  return `#${params}`;
}

/** A change that Back undoes. */
export function go(given) {
  // Other papers have other topics.
  const changes = given.seed && state.topic !== "one" ? { topic: "", ...given } : given;
  if (link(changes) !== link({})) history.pushState(null, "", link(changes));
  read();
}

/** A change too small for the history. */
export function adjust(changes) {
  history.replaceState(null, "", link(changes));
  read();
}

export const harvestName = () => state.corpus || state.harvest;

export const without = (list, id) => list.filter((it) => it !== id);

export function addSeeds(ids) {
  const reject = state.reject.filter((it) => !ids.includes(it));
  if (ids.length) go({ seed: [...new Set([...state.seed, ...ids])], reject, paper: "" });
}

addEventListener("hashchange", read);
read();
