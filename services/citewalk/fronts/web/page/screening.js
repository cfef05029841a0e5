// One paper at a time, and the keys that decide on it.

import { $, count, failure, fill, h, muted, notices, toast } from "./dom.js";
import { onPaint } from "./paint.js";
import { publication, sources, titleOf } from "./paper.js";
import { decide, isBusy, project, QUIET_MS, reading, update, VERDICTS } from "./project.js";
import { link, state } from "./state.js";

const MOST_AUTHORS = 12;
const WORD = /([\p{L}\p{M}\p{N}]+)/u;
const KEYS = { i: "include", e: "exclude", m: "maybe", u: "undo" };

/** What the card shows, and when it or the last press came. */
let [painted, quietSince] = [null, 0];
/** Notes by their papers' ids, so that one comes back with its paper after an undo. */
const notes = new Map();

const isShowing = () => state.tab === "screen" && !state.decisions && Boolean(project);

function isDeliberate() {
  const isQuiet = performance.now() - quietSince >= QUIET_MS;
  quietSince = performance.now();
  return isQuiet && !isBusy() && painted === reading;
}

for (const decision of Object.keys(VERDICTS)) {
  $(decision).addEventListener("click", () => {
    if (!reading || !isDeliberate()) return;
    const note = $("note").value.trim() || null;
    decide([reading.paper.id], decision, { note, source: "screening" });
  });
}

$("undo").addEventListener("click", async () => {
  const { last } = project;
  if (!last || isBusy()) return;
  if (last.count > 1 && !confirm(`Take back all ${count(last.count, "decision")}?`)) return;
  const failed = await update("UndoDecision", { command: last.command }, { isKeeping: false });
  if (!failed) toast(`Undone. ${describeStep(last)}`);
});

$("note").addEventListener("input", () => notes.set(painted?.paper.id, $("note").value));

// A held Enter would click a button again and again.
$("screen").addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
});

addEventListener("keydown", (event) => {
  if (!isShowing() || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = event.key.toLowerCase();
  if (event.target === $("note")) {
    if (key === "enter" || key === "escape") $("card").focus({ preventScroll: true });
  } else if (!event.repeat && !event.target.closest("input, select, textarea, dialog")) {
    if (key === "n") $("note").focus();
    else if (Object.hasOwn(KEYS, key)) $(KEYS[key]).click();
    else return;
    event.preventDefault();
  }
});

function marked(text, words) {
  const wanted = new Set(words.map((it) => it.toLowerCase()));
  return text.split(WORD).map((it) => (wanted.has(it.toLowerCase()) ? h("mark", {}, it) : it));
}

function card({ paper, abstract }) {
  const { authors, matched_words: words } = paper;
  const names = authors.slice(0, MOST_AUTHORS).join(authors.join().includes(", ") ? "; " : ", ");
  const where = [paper.year, paper.venue, publication(paper)].filter(Boolean).join(" · ");
  return [
    h(
      "h2",
      {},
      paper.retracted && h("b", { class: "retracted" }, "Retracted"),
      marked(titleOf(paper), words),
    ),
    muted(names, authors.length > MOST_AUTHORS && " and others", names && where && " · ", where),
    sources(paper),
    h("p", { class: "why muted" }, h("b", {}, "Why it is next: "), paper.reasons.join("; ")),
    abstract
      ? h("p", { id: "card-abstract" }, marked(abstract, words))
      : muted("There is no abstract for it."),
    notices(project.hints),
  ];
}

function ending() {
  if (project.problem) return failure(project.problem);
  const { include = 0, maybe } = project.counts;
  const list = (decisions, text) => h("a", { href: link({ decisions }) }, text);
  return [
    h("h2", {}, project.remaining ? "Nothing more to suggest" : "Nothing is left to screen"),
    h(
      "p",
      {},
      ["You included ", list("include", count(include, "paper")), ". "],
      maybe && ["Still to settle: ", list("maybe", `${count(maybe, "paper")} marked maybe`), ". "],
      "You can now download the decisions and the report, or add another export.",
    ),
  ];
}

function describeStep(step) {
  if (step.count > 1) return `${count(step.count, "decision")} made together`;
  return `${VERDICTS[step.decision] ?? "Undecided"}: ${step.title}`;
}

onPaint(() => {
  if (!isShowing()) {
    painted = null;
    return;
  }
  const { last } = project;
  fill($("card"), [reading, reading ?? project], () => (reading ? card(reading) : ending()));
  $("verdicts").hidden = !reading;
  $("undo").disabled = !last;
  $("last-step").textContent = last ? describeStep(last) : "";
  if (painted === reading) return;
  [painted, quietSince] = [reading, performance.now()];
  $("note").value = notes.get(reading?.paper.id) ?? "";
  $("announcement").textContent = reading
    ? `Next paper: ${titleOf(reading.paper)}`
    : $("card").firstChild.textContent;
  if ($("card").getBoundingClientRect().top < 0) scrollTo(0, 0);
});
