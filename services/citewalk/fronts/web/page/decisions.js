// The list of the project's decisions, to filter and to change.

import { $, button, count, dateOf, failure, fill, h, keyed, loading, muted } from "./dom.js";
import { onPaint, repaint } from "./paint.js";
import { heading, titleOf } from "./paper.js";
import { allDecisions, project, QUIET_MS, update, VERDICTS } from "./project.js";
import { adjust, link, state } from "./state.js";

const PAGE = 50;
let most = PAGE;
/** The `key` of the row whose note is being edited, and the `text` so far. */
let editing = null;
let lastPress = Number.NEGATIVE_INFINITY;

$("decision-filter").addEventListener("change", ({ target }) => {
  most = PAGE;
  adjust({ decisions: target.value });
});
$("decision-search").addEventListener("input", () => {
  most = PAGE;
  repaint();
});

const change = ({ event }, decision, note) => update("ChangeDecision", { event, decision, note });

/** A row may leave the list, and a doubled press must not reach the one that takes its place. */
function press(row, decision) {
  const isDoubled = performance.now() - lastPress < QUIET_MS;
  lastPress = performance.now();
  if (!isDoubled && decision !== row.decision) change(row, decision);
}

function noteOf(row, key) {
  const attributes = { "data-key": `note:${key}` };
  function edit(next) {
    editing = next;
    repaint();
    setTimeout(() => keyed($("decision-list"), `note:${key}`)?.focus());
  }
  if (editing?.key !== key) {
    const begin = () => edit({ key, text: row.note });
    const label = row.note ? "Edit note" : "Add note";
    return h("p", {}, row.note, " ", button(label, begin, { class: "link", ...attributes }));
  }
  async function submit(event) {
    event.preventDefault();
    if (!(await change(row, row.decision, editing.text.trim()))) edit(null);
  }
  const input = ({ target }) => {
    editing.text = target.value;
  };
  return h(
    "form",
    { class: "row", submit },
    h("textarea", { rows: 2, "aria-label": "Note", input, ...attributes }, editing.text),
    h("button", { type: "submit" }, "Save note"),
    button("Cancel", () => edit(null), { class: "link" }),
  );
}

function item(row) {
  const key = row.id ?? row.paper.title;
  const choice = (decision, label) =>
    button(label, () => press(row, decision), {
      class: decision,
      "aria-pressed": `${decision === row.decision}`,
      "data-key": `${decision}:${key}`,
    });
  const origin = [row.source, dateOf(Date.parse(row.time) / 1000), !row.id && "not in the corpus"];
  return h(
    "li",
    {},
    h(
      "div",
      {},
      heading(row.paper),
      h("span", { class: "byline" }, origin.filter(Boolean).join(" · ")),
      noteOf(row, key),
    ),
    h(
      "fieldset",
      { class: "row", "aria-label": `Decision on ${titleOf(row.paper)}` },
      Object.entries(VERDICTS).map((it) => choice(...it)),
      button("×", () => press(row, "undecided"), {
        class: "remove",
        title: "Withdraw the decision, and screen it again",
        "aria-label": "Withdraw the decision",
      }),
    ),
  );
}

function list(rows) {
  if (rows.error) return failure(rows.error, rows.retry);
  if (!rows.value) return loading("Loading");
  const words = $("decision-search").value.toLowerCase().split(/\s+/);
  const matches = ({ decision, paper, note, source }) => {
    const text = [paper.title, paper.authors, paper.year, paper.doi, note, source].join(" ");
    const isKind = ["all", decision].includes(state.decisions);
    return isKind && words.every((it) => text.toLowerCase().includes(it));
  };
  const found = rows.value.filter(matches).reverse();
  if (!found.length) return muted(rows.value.length ? "None match." : "No decisions yet.");
  const more = () => {
    most += 4 * PAGE;
    repaint();
  };
  return [
    muted(`${count(found.length, "paper")}, the latest first.`),
    h("ol", {}, found.slice(0, most).map(item)),
    found.length > most && button("Show more", more),
  ];
}

onPaint(() => {
  if (state.tab !== "screen" || !project) return;
  const total = Object.values(project.counts).reduce((sum, it) => sum + it, 0);
  const view = (decisions, label) => {
    const isCurrent = !decisions === !state.decisions && "page";
    return h("a", { href: link({ decisions }), "aria-current": isCurrent }, label);
  };
  fill($("project-views"), [location.hash, total], () => [
    view("", "Next paper"),
    view("all", `Decisions (${total.toLocaleString("en")})`),
  ]);
  $("screening").hidden = Boolean(state.decisions);
  $("decisions").hidden = !state.decisions;
  if (!state.decisions) return;
  $("decision-filter").value = state.decisions;
  const rows = allDecisions();
  const inputs = [state.decisions, $("decision-search").value, most, editing];
  fill($("decision-list"), [rows.value, rows.error, ...inputs], () => list(rows));
});
