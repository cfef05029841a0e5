// The text about the user's work. A phrase is in the link. An abstract may be unpublished, so it
// stays in this tab.

import { call } from "./api.js";
import { $, fill, muted, notices, toast } from "./dom.js";
import { kept } from "./kept.js";
import { onPaint } from "./paint.js";
import { go, state } from "./state.js";
import { allSeeds, steering } from "./steering.js";

const MOST_IN_LINK = 200;
// One more than the server reads, so that it says when it has not read everything.
const MOST_SENT = 100_001;
const MOST_KEPT = 10;

const box = $("about");
const before = kept("about", () => ({ texts: [...texts].slice(-MOST_KEPT), typed: box.value }));
/** The longer texts by their keys, which Back may return to. */
const texts = new Map(before?.texts);

export const aboutText = () => state.about.trim() || texts.get(state.text) || "";
export const hasStart = () => Boolean(allSeeds().length || aboutText() || steering().topic);
export const isDraft = (name) =>
  $("draft-file")
    .accept.split(",")
    .some((it) => name.toLowerCase().endsWith(it));

let shown = aboutText();
box.value = shown || (before?.typed ?? "");

/** The changes to the state that make this the text. */
export function textChanges(given) {
  // Cut by code points, since half of a surrogate pair is not JSON that the server reads.
  const text = [...given.trim().slice(0, 2 * MOST_SENT)].slice(0, MOST_SENT).join("");
  if (text.length <= MOST_IN_LINK) return { about: text, text: "", paper: "" };
  const key = text === texts.get(state.text) ? state.text : Math.random().toString(36).slice(2);
  texts.set(key, text);
  return { about: "", text: key, paper: "" };
}

export const ask = (text) => go(textChanges(text));

/** An uploaded file's text and bibliographies. A file that is no draft is its own bibliography. */
export async function readDraft(file, { isText, isLibrary }) {
  if (isLibrary) return call("ReadDraft", { ...file, is_library: true });
  const draft =
    (isText || isDraft(file.name)) && (await call("ReadDraft", { ...file, is_text: isText }));
  if (isText && !draft.text) throw new Error(`${file.name} has no title, abstract or other prose.`);
  return draft.text || draft.bibliographies?.length ? draft : { bibliographies: [file] };
}

$("about-form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (box.value.trim() || aboutText()) {
    ask(box.value);
  } else {
    toast("Type a topic or paste an abstract first.");
    box.focus();
  }
});
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("about-form").requestSubmit();
});
$("about-clear").addEventListener("click", () => {
  ask("");
  box.focus();
});

onPaint(() => {
  const text = aboutText();
  if (text !== shown) box.value = text;
  shown = text;
  $("about-clear").hidden = !(text || state.text);
  fill($("about-note"), [state.text], () => {
    if (!state.text) return null;
    return text
      ? muted("This text is kept in this tab, and not in the link.")
      : notices(["This link was made with a long text, which links do not hold. Paste it again."]);
  });
});
