// What became of the entries that were given, and settling those in doubt.

import { call } from "./api.js";
import { $, button, count, failure, fill, h, loading, notices } from "./dom.js";
import { kept } from "./kept.js";
import { onPaint, repaint } from "./paint.js";
import { heading } from "./paper.js";
import { addSeeds, state } from "./state.js";

const MOST_BYTES = 8 << 20;
const NOTHING = { matched: [], open: [], notices: [], error: "" };

const before = kept("matching", () => ({ hash: location.hash, report }));
/** `open` has the entries that are ambiguous or not found. */
export let report = before?.hash === location.hash ? before.report : NOTHING;
const pending = new Set();
let reportedCorpus = state.corpus;

function change(changes) {
  report = { ...report, ...changes };
  repaint();
}

export function forget() {
  pending.clear();
  change(NOTHING);
}

const nameOf = (match) => match.title || match.key || `line ${match.line}`;
const identity = ({ key, title, id, entry }) =>
  JSON.stringify([key, title, id, { ...entry, line: 0 }]);

export const idsOf = (found) => found.entries.map((it) => it.id).filter(Boolean);

/** Takes in what Resolve found. An entry that is given again counts once. */
export function record({ entries, notices }) {
  const matched = entries.filter((it) => it.id);
  const open = [...report.open, ...entries.filter((it) => !it.id)];
  reportedCorpus = state.corpus;
  change({
    matched: [...new Set([...report.matched, ...matched.map(identity)])],
    open: [...new Map(open.map((it) => [identity(it), it])).values()],
    notices,
  });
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

export async function addFiles(files) {
  pending.add(files);
  change({ error: "" });
  try {
    const bibliographies = await Promise.all(files.map(asBibliography));
    const found = await call("Resolve", { bibliographies });
    if (!pending.has(files)) return;
    record(found);
    addSeeds(idsOf(found));
  } catch (error) {
    if (pending.has(files)) change({ error: error.message });
  } finally {
    pending.delete(files);
  }
}

function doubt(entry) {
  const others = () => report.open.filter((it) => it !== entry);
  function settle(paper) {
    change({ matched: [...report.matched, identity(entry)], open: others() });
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

onPaint(() => {
  // What one corpus lacks says nothing of another, and its ids mean nothing there.
  if (reportedCorpus !== state.corpus) forget();
  reportedCorpus = state.corpus;
  fill($("matching"), [report, pending.size], () => {
    const missing = report.open.filter((it) => it.status === "not_found");
    const total = report.matched.length + report.open.length;
    const tally = `Matched ${report.matched.length} of ${count(total, "entry", "entries")}. `;
    return [
      pending.size && loading("Matching"),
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
  });
});
