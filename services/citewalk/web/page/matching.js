// What became of the entries that were given, and settling those in doubt.

import { call } from "./api.js";
import { $, button, count, failure, fill, h, loading, notices } from "./dom.js";
import { heading } from "./paper.js";
import { addSeeds, onPaint, repaint } from "./state.js";

const MOST_BYTES = 8 << 20;
const NOTHING = { matched: 0, open: [], notices: [], error: "", isLoading: false };

/** `open` has the entries that are ambiguous or not found. */
export let report = NOTHING;

function change(changes) {
  report = { ...report, ...changes };
  repaint();
}

export const forget = () => change(NOTHING);
export const nameOf = (match) => match.title || match.key || `line ${match.line}`;

/** `accept` takes the ids that matched. */
export async function match(readBibliographies, accept = addSeeds, options = {}) {
  change({ isLoading: true, error: "" });
  try {
    const found = await call("Resolve", { bibliographies: await readBibliographies() }, options);
    const ids = found.entries.filter((it) => it.id).map((it) => it.id);
    const open = [...report.open, ...found.entries.filter((it) => !it.id)];
    const distinct = new Map(open.map((it) => [JSON.stringify({ ...it.entry, line: 0 }), it]));
    change({
      matched: report.matched + ids.length,
      open: [...distinct.values()],
      notices: found.notices,
    });
    accept(ids);
  } catch (error) {
    change({ error: error.message });
  }
  change({ isLoading: false });
}

function asBibliography(file) {
  return new Promise((resolve, reject) => {
    if (!file.size) throw new Error(`${file.name} is empty.`);
    if (file.size > MOST_BYTES) throw new Error(`${file.name} is over 8 MiB. Split it.`);
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split(",").at(-1) });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

export const addFiles = (files) => match(() => Promise.all(files.map(asBibliography)));

function doubt(entry) {
  const others = () => report.open.filter((it) => it !== entry);
  function settle(paper) {
    change({ matched: report.matched + 1, open: others() });
    addSeeds([paper.id]);
  }
  const absent = () => change({ open: [...others(), { ...entry, status: "not_found" }] });
  return h(
    "fieldset",
    { class: "doubt" },
    h("legend", {}, "Which is ", h("q", {}, nameOf(entry)), "?"),
    entry.candidates.map((paper) =>
      button(heading(paper), () => settle(paper), { class: "paper" }),
    ),
    button("None of these", absent, { class: "link" }),
  );
}

onPaint(() =>
  fill($("matching"), [report], () => {
    const missing = report.open.filter((it) => it.status === "not_found");
    const total = report.matched + report.open.length;
    const tally = `Matched ${report.matched} of ${count(total, "entry", "entries")}. `;
    return [
      report.isLoading && loading("Matching"),
      report.error && failure(report.error),
      total && h("p", { role: "status" }, tally, button("Dismiss", forget, { class: "link" })),
      notices(report.notices),
      report.open.filter((it) => it.status === "ambiguous").map(doubt),
      missing.length &&
        h(
          "details",
          { open: missing.length <= 3 },
          h("summary", {}, `${missing.length} not in this corpus`),
          h(
            "ul",
            { class: "missing" },
            missing.map((it) => h("li", {}, nameOf(it))),
          ),
        ),
    ];
  }),
);
