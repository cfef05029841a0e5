// Lenses, methods, filters and the export, above the results.

import { call, overview } from "./api.js";
import { $, button, fill, h, telling } from "./dom.js";
import { ownKeys } from "./entries.js";
import { save } from "./files.js";
import { onPaint } from "./paint.js";
import { adjust, go, state } from "./state.js";
import { allSeeds } from "./steering.js";

const LENSES = {
  best: ["Best", "The most relevant, by every signal together."],
  "non-obvious": ["Non-obvious", "Relevant, but with few or no citation links to your papers."],
  recent: ["Recent", "From the corpus's last three years."],
  foundational: ["Foundational", "Earlier work that yours builds on."],
  surprising: ["Surprising", "Close in authors, venues and keywords, ignoring citations."],
};
const NEED_PAPERS = ["non-obvious", "surprising"];
const SUFFIXES = { bibtex: "bib", ris: "ris", "csl-json": "json", csv: "csv" };

const allMethods = () => ({ ...overview.value?.methods, ...overview.value?.text_methods });

export const isLens = (view) => Object.hasOwn(LENSES, view);
export const viewName = (view) => (isLens(view) ? LENSES[view][0] : view);
export const viewSummary = (view) => (isLens(view) ? LENSES[view][1] : (allMethods()[view] ?? ""));

for (const name of ["versus", "from", "to", "k", "order"]) {
  const field = $(name);
  // A number field also takes "2e3" and "02000".
  const value = () => `${field.valueAsNumber || field.value}`;
  field.addEventListener("change", () => field.reportValidity() && go({ [name]: value() }));
}
$("method").addEventListener("change", () => go({ view: $("method").value || "best" }));
$("unpick").addEventListener("click", () => {
  adjust({ pick: [] });
  $("export").focus();
});

let listed = [];

async function download() {
  const format = $("format").value;
  const { text } = await call("Export", {
    papers: state.pick.length ? state.pick : listed,
    format,
    abstracts: $("abstracts").checked,
    bibliographies: ownKeys(),
  });
  save(`citewalk.${SUFFIXES[format]}`, text);
}
$("export").addEventListener("click", telling(download));

export function offerExport(ids) {
  listed = ids;
  const chosen = state.pick.length;
  $("export").textContent = chosen ? `Export ${chosen} chosen` : `Export all ${ids.length}`;
  $("unpick").hidden = !chosen;
  $("list-tools").hidden = !(chosen || ids.length);
}

function lens(name) {
  const disabled = NEED_PAPERS.includes(name) && !allSeeds().length;
  const attributes = {
    disabled,
    "aria-pressed": `${state.view === name}`,
    title: disabled ? "Add a paper of yours to use this lens." : viewSummary(name),
    "data-key": name,
  };
  return button(viewName(name), () => go({ view: name }), attributes);
}

function options(label, views) {
  const option = (it) => h("option", { value: it, title: viewSummary(it) }, viewName(it));
  return h("optgroup", { label }, views.map(option));
}

onPaint(() => {
  const [lenses, methods] = [Object.keys(LENSES), Object.keys(allMethods())];
  fill($("lenses"), [state.view, !allSeeds().length], () => lenses.map(lens));
  fill($("method"), [overview.value], () => [
    h("option", { value: "" }, "by lens"),
    options("Methods", methods),
  ]);
  fill($("versus"), [overview.value], () => [
    h("option", { value: "" }, "nothing"),
    options("Lenses", lenses),
    options("Methods", methods),
  ]);
  $("method").value = isLens(state.view) ? "" : state.view;
  for (const name of ["versus", "from", "to", "k", "order"]) {
    // A year that is being typed is not in the state yet.
    if (!$(name).matches("input:focus")) $(name).value = state[name];
  }
  $("order").hidden = Boolean(state.versus);
});
