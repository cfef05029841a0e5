// The draft and its bibliographies, and the editor that shows one of them at a time.

import { isDraft } from "./about.js";
import { call } from "./api.js";
import { $, button, failure, fill, h, loading, muted, notices } from "./dom.js";
import { upload } from "./files.js";
import { kept } from "./kept.js";
import { onPaint, repaint } from "./paint.js";
import { state } from "./state.js";

const FORMATS = {
  latex: "LaTeX",
  sweave: "Sweave",
  markdown: "Markdown",
  typst: "Typst",
  plain: "text",
  word: "Word",
  pdf: "PDF",
};
// Of the five million characters that a tab may store, other things need some.
const MOST_KEPT = 4_000_000;
const MAIN_FILE =
  /^[ \t]*\\documentclass(?!.*\{(subfiles|standalone)\})|^#include |\{\{< *include/m;

const box = $("draft");
const typed = (text) => ({ name: "", content: "", text, is_editable: true, isEdited: true });

/** A file is OpenFile's answer, with its `name`, its `content` in base 64, and `isEdited`. */
let draft = kept("draft", () => draft) ?? typed("");
let bibliographies = kept("bibliographies", () => bibliographies) ?? [];
let shown = draft;
let [opening, errors, remarks] = [0, [], []];
/** The format that the server last took typed text for. */
let guessed = "";

$("draft-format").value = kept("draft-format", () => $("draft-format").value) ?? "";
box.value = draft.text;

const files = () => [draft, ...bibliographies];
export const hasDraft = () => Boolean(draft.content || draft.text.trim());
export const hasFiles = () => hasDraft() || bibliographies.length > 0;

/** The files, as the server takes them. */
export function uploads() {
  const sent = ({ name, content, text, isEdited }) => ({
    name,
    content,
    // Half of a surrogate pair is not JSON that the server reads.
    text: isEdited ? text.replace(/\p{Surrogate}/gu, "\ufffd") : null,
  });
  const suffix = $("draft-format").value;
  return {
    draft: { ...sent(draft), name: draft.name || (suffix && `draft${suffix}`) },
    bibliographies: bibliographies.map(sent),
  };
}

/** What a result is computed from, for `isStale`. */
export const inputs = () => [
  state.corpus,
  $("draft-format").value,
  ...files().flatMap((it) => [it.name, it.content, it.text]),
];

export const differ = (one, other) =>
  one.length !== other.length || one.some((it, place) => it !== other[place]);

export function tellFormat(format) {
  if (!$("draft-format").value && !draft.name) guessed = format;
}

function show(file) {
  shown = file;
  box.value = file.text;
  box.setSelectionRange(0, 0);
  box.scrollTop = 0;
  repaint();
}

export function replaceDraft(text) {
  draft = typed(text);
  [guessed, errors, remarks] = ["", [], []];
  show(draft);
}

/** Among several drafts, the one that takes in the others. A .txt file may be a bibliography. */
function mainOf(opened) {
  const rank = (it) => 2 * MAIN_FILE.test(it.text) + !/\.(te?xt|pdf)$/i.test(it.name);
  return opened.filter((it) => it.format).sort((a, b) => rank(b) - rank(a))[0];
}

export async function openFiles(given, { areBibliographies = false } = {}) {
  const [opened, failed] = [[], []];
  const hasMarkup = given.some((it) => isDraft(it.name) && !/\.te?xt$/i.test(it.name));
  opening += 1;
  repaint();
  for (const file of given) {
    const isList = areBibliographies || (hasMarkup && /\.te?xt$/i.test(file.name));
    try {
      const sent = await upload(file);
      const read = await call("OpenFile", { ...sent, is_draft: !isList && isDraft(file.name) });
      opened.push({ ...sent, ...read });
    } catch ({ message }) {
      failed.push(message.includes(file.name) ? message : `${file.name}: ${message}`);
    }
  }
  const [main, added] = [mainOf(opened), opened.filter((it) => !it.format)];
  const others = opened.filter((it) => it.format && it !== main).map((it) => it.name);
  const names = new Set(added.map((it) => it.name));
  bibliographies = [...bibliographies.filter((it) => !names.has(it.name)), ...added];
  draft = main ?? draft;
  opening -= 1;
  errors = failed;
  remarks = others.length
    ? [`The page reads one draft at a time, so it did not open ${others.join(", ")}.`]
    : [];
  if (main || !files().includes(shown)) show(draft);
  repaint();
}

function close(file) {
  if (file.isEdited && !confirm(`Close ${file.name}, and lose your edits to it?`)) return;
  if (file === draft) replaceDraft("");
  bibliographies = bibliographies.filter((it) => it !== file);
  if (file === shown) show(draft);
  box.focus();
  repaint();
}

/** Selects a line of the editor, counted from 1, in the bibliography of that name or the draft. */
export function selectLine(line, name = "") {
  const file = bibliographies.find((it) => it.name === name) ?? draft;
  if (file !== shown) show(file);
  const lines = box.value.split("\n", line);
  const end = lines.join("\n").length;
  const start = end - lines.at(-1).length;
  // Lines wrap, so only another box of the same width can tell how far down this one is.
  $("draft-ruler").value = box.value.slice(0, start);
  const top = $("draft-ruler").scrollHeight;
  $("draft-ruler").value = "";
  box.focus({ preventScroll: true });
  box.setSelectionRange(start, end);
  box.scrollTop = top - box.clientHeight / 3;
  box.scrollIntoView({ block: "nearest" });
}

box.addEventListener("input", () => {
  Object.assign(shown, { text: box.value, isEdited: true });
  repaint();
});
$("draft-format").addEventListener("change", repaint);
for (const [opener, input, areBibliographies] of [
  ["open-draft", "draft-files", false],
  ["add-bibliography", "bibliography-files", true],
]) {
  $(opener).addEventListener("click", () => $(input).click());
  $(input).addEventListener("change", () => {
    openFiles([...$(input).files], { areBibliographies });
    $(input).value = "";
  });
}

function chip(file) {
  const name = file.name || "Your text";
  const kind = file === draft ? FORMATS[file.format] : "bibliography";
  const label = [name, kind && h("span", { class: "muted" }, ` ${kind}`)];
  return h(
    "span",
    { class: "chip" },
    button(label, () => show(file), { "aria-pressed": `${file === shown}`, "data-key": name }),
    file.name && button("×", () => close(file), { class: "remove", "aria-label": `Close ${name}` }),
  );
}

onPaint(() => {
  const size = files().reduce((sum, it) => sum + it.content.length + it.text.length, 0);
  box.readOnly = !shown.is_editable;
  $("format-choice").hidden = Boolean(draft.name);
  $("draft-format").options[0].text = guessed ? `Automatic: ${FORMATS[guessed]}` : "Automatic";
  fill($("open-files"), [draft, bibliographies, shown], () =>
    files().some((it) => it.name) ? files().map(chip) : null,
  );
  fill($("file-notes"), [opening, errors, remarks, shown, size > MOST_KEPT], () => [
    opening && loading("Reading"),
    errors.map((it) => failure(it)),
    notices(remarks),
    size > MOST_KEPT && notices(["These files are too large to be kept over a reload."]),
    !shown.is_editable &&
      muted(shown.text ? "This is its text. It cannot be edited here." : "It is not a text file."),
  ]);
});
