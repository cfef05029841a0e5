// What the URL holds. It is all after the "#", so it reaches no server's log.

const DEFAULTS = {
  tab: "explore",
  corpus: "",
  view: "best",
  versus: "",
  from: "",
  to: "",
  k: "40",
  order: "topic",
  paper: "",
  seed: [],
  reject: [],
  pick: [],
};

export const state = {};
const painters = [];
let isDue = false;

function read() {
  const params = new URLSearchParams(location.hash.slice(1));
  for (const [name, usual] of Object.entries(DEFAULTS)) {
    const value = Array.isArray(usual) ? [...new Set(params.getAll(name))] : params.get(name);
    // An unchanged list stays the same object, which is how `fill` knows.
    if (JSON.stringify(value) !== JSON.stringify(state[name])) state[name] = value ?? usual;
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
export function go(changes) {
  history.pushState(null, "", link(changes));
  read();
}

/** A change too small for the history. */
export function adjust(changes) {
  history.replaceState(null, "", link(changes));
  read();
}

export const without = (list, id) => list.filter((it) => it !== id);

export function addSeeds(ids) {
  const reject = state.reject.filter((it) => !ids.includes(it));
  if (ids.length) go({ seed: [...new Set([...state.seed, ...ids])], reject, paper: "" });
}

export function onPaint(painter, { first = false } = {}) {
  if (first) painters.unshift(painter);
  else painters.push(painter);
}

export function repaint() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    for (const paint of painters) paint();
  });
}

addEventListener("hashchange", read);
read();
