// Handing back the draft and its bibliography with the chosen citations, or one citation to paste.

import { call } from "./api.js";
import { chosenFor } from "./choices.js";
import { $, button, count, failure, fill, h, loading, notices } from "./dom.js";
import { save } from "./files.js";
import { gaps, isStale, search } from "./gaps.js";
import { repaint } from "./paint.js";
import { bibtexCopier, copier, surname } from "./paper.js";

/** The latest request to apply the choices, with its `answer` or its `error`. */
let applied = null;

const chosenIds = () => gaps().map((gap) => chosenFor(gap).map((it) => it.id));
const bytesOf = (base64) => Uint8Array.from(atob(base64), (it) => it.charCodeAt(0));

async function apply() {
  const chosen = chosenIds();
  const it = { search, chosen: JSON.stringify(chosen) };
  applied = it;
  repaint();
  try {
    it.answer = await call("ApplyChoices", { ...search.sent, chosen });
  } catch (error) {
    it.error = error.message;
  }
  repaint();
  queueMicrotask(() => {
    $("applied").querySelector("button")?.focus({ preventScroll: true });
    $("applied").scrollIntoView({ block: "nearest" });
  });
}
$("apply").addEventListener("click", apply);

function authorAndYear(paper) {
  const [first, second] = paper.authors.map((it) => surname({ ...paper, authors: [it] }));
  const names =
    paper.authors.length > 2 ? `${first} et al.` : [first, second].filter(Boolean).join(" and ");
  return `(${[names || paper.title, paper.year].filter(Boolean).join(", ")})`;
}

export function citationCopiers(gap, paper) {
  const link = { class: "link" };
  if (!search.outline.has_syntax) {
    return [
      copier("Copy citation", paper, () => authorAndYear(paper), link),
      bibtexCopier(paper, link),
    ];
  }
  const copy = (part) => async () => {
    const asked = { ...search.sent, gap: gaps().indexOf(gap), paper: paper.id };
    return (await call("CopyCitation", asked, { corpus: search.corpus }))[part];
  };
  return [
    copier("Copy citation", paper, copy("citation"), link),
    copier("Copy BibTeX", paper, copy("bibtex"), link),
  ];
}

function downloads({ files, filled, added, notices: messages }) {
  const done = search.outline.format === "word" ? "Commented on" : "Filled";
  const download = ({ name, content, is_changed }) =>
    button(
      [`Download ${name}`, !is_changed && h("span", { class: "muted" }, " (nothing added)")],
      () => save(name, bytesOf(content)),
    );
  return [
    filled &&
      h(
        "p",
        { role: "status" },
        `${done} ${filled} of ${count(gaps().length, "gap")}, with ${count(added, "new entry", "new entries")}.`,
      ),
    notices(messages),
    h("div", { class: "row" }, files.map(download)),
  ];
}

export function paintApplied(isShown) {
  const chosen = chosenIds();
  const total = chosen.flat().length;
  if (
    applied &&
    (applied.search !== search || isStale() || applied.chosen !== JSON.stringify(chosen))
  ) {
    applied = null;
  }
  $("apply").hidden = $("applied").hidden = !(isShown && gaps().length) || isStale();
  $("apply").classList.toggle("primary", total > 0);
  $("apply").textContent = total
    ? `Get the draft with ${count(total, "citation")}`
    : "Get the draft";
  fill($("applied"), [applied, applied?.answer, applied?.error], () => {
    if (applied?.error) return failure(applied.error, apply);
    return applied && (applied.answer ? downloads(applied.answer) : loading("Writing"));
  });
}
