// The ways to name papers: search as you type, paste, choose or drop a file, or take the example.

import { ask as askAbout, isDraft } from "./about.js";
import { overview, Resource } from "./api.js";
import { $, button, failure, fill, h, loading, muted } from "./dom.js";
import { openFiles } from "./draft.js";
import { addFiles, addText } from "./entries.js";
import { isPdf, pdfsIn } from "./files.js";
import { onPaint, repaint } from "./paint.js";
import { heading } from "./paper.js";
import { project } from "./project.js";
import { addRecords } from "./records.js";
import { addSeeds, go, state } from "./state.js";

const PAUSE_MS = 140;
const IDENTIFIER = /10\.\d{4,9}\/|\b\d{4}\.\d{4,5}\b|[a-z-]\/\d{7}\b/;

const input = $("find");
const search = new Resource("Search");
let query = "";
let active = 0;
let typing;
// Enter may come before the search has answered.
let isEntered = false;

function ask(text) {
  clearTimeout(typing);
  query = text.trim().slice(0, 2000);
  active = 0;
  isEntered = false;
  repaint();
}

function clear() {
  input.value = "";
  ask("");
}

function choose(paper) {
  addSeeds([paper.id]);
  clear();
}

function submit(text) {
  addText(text);
  clear();
}

input.addEventListener("input", () => {
  isEntered = false;
  clearTimeout(typing);
  typing = setTimeout(() => ask(input.value), PAUSE_MS);
});
input.addEventListener("focus", () => ask(input.value));
input.addEventListener("blur", () => ask(""));
input.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain").trim();
  if (text.includes("\n") || IDENTIFIER.test(text)) {
    event.preventDefault();
    submit(text);
  }
});
input.addEventListener("keydown", (event) => {
  const papers = search.value?.papers ?? [];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && papers.length) {
    event.preventDefault();
    active = (active + step + papers.length) % papers.length;
    repaint();
  } else if (event.key === "Escape") {
    clear();
  } else if (event.key === "Enter" && !event.isComposing && input.value.trim()) {
    if (IDENTIFIER.test(input.value)) {
      submit(input.value);
    } else {
      if (query !== input.value.trim()) ask(input.value);
      isEntered = true;
      repaint();
    }
  }
});
// A click on the list must not close it first.
$("found").addEventListener("mousedown", (event) => event.preventDefault());

$("choose-file").addEventListener("click", () => $("file").click());
$("file").addEventListener("change", () => {
  addFiles([...$("file").files]);
  $("file").value = "";
});
$("choose-folder").addEventListener("click", () => $("folder").click());
$("folder").addEventListener("change", () => {
  addFiles([...$("folder").files].filter(isPdf), { isFolder: true });
  $("folder").value = "";
});
$("choose-draft").addEventListener("click", () => $("draft-file").click());
$("draft-file").addEventListener("change", () => {
  addFiles([...$("draft-file").files], { isText: true });
  $("draft-file").value = "";
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", async (event) => {
  const files = [...event.dataTransfer.files];
  if (!files.length) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (state.tab === "write") {
    openFiles(files);
  } else if (state.tab === "screen" && project) {
    addRecords(files);
  } else {
    if (state.tab !== "explore") go({ tab: "explore" });
    const entries = [...event.dataTransfer.items].map((it) => it.webkitGetAsEntry());
    if (entries.some((it) => it?.isDirectory)) {
      const found = await Promise.all(entries.filter(Boolean).map(pdfsIn));
      return addFiles(found.flat(), { isFolder: true });
    }
    const isText = event.target.id === "about" && files.every((it) => isDraft(it.name));
    addFiles(files, { isText });
  }
});
$("example").addEventListener("click", () => {
  addSeeds(overview.value.corpus.seeds);
  input.focus();
});

function option(paper, place) {
  const attributes = {
    id: `found-${place}`,
    role: "option",
    "aria-selected": `${place === active}`,
  };
  return h("div", { ...attributes, click: () => choose(paper) }, heading(paper));
}

onPaint(() => {
  const papers = search.want(query ? { query, k: 8 } : undefined).value?.papers ?? [];
  if (isEntered && !search.isLoading) {
    if (papers.length) choose(papers[active]);
    else submit(input.value);
  }
  $("example").disabled = !overview.value;
  $("found").hidden = !query;
  input.setAttribute("aria-expanded", `${Boolean(query)}`);
  input.setAttribute("aria-activedescendant", papers.length ? `found-${active}` : "");
  fill($("found"), [...search.version, active], () => {
    if (search.error) return failure(search.error);
    if (papers.length) return papers.map(option);
    if (search.isLoading) return loading("Searching");
    const asTopic = () => {
      askAbout(input.value);
      clear();
    };
    return muted(
      "No title here has these words. Press Enter to add it as a reference, or ",
      button("use it as your topic", asTopic, { class: "link" }),
      ".",
    );
  });
  $(`found-${active}`)?.scrollIntoView({ block: "nearest" });
});
