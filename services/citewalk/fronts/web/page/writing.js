// Citations for the places that a text marks.

import { overview, Resource } from "./api.js";
import { $, count, failure, fill, h, loading, muted, notices, telling } from "./dom.js";
import { kept } from "./kept.js";
import { onPaint } from "./paint.js";
import { bibtexCopier, copier, heading, quotes, sources } from "./paper.js";
import { state } from "./state.js";

const citations = new Resource("CiteText");
const MOST_BYTES = 8 << 20;
const before = kept("writing", () => ({ typed: $("draft").value, text }));
let text = before?.text ?? "";
$("draft").value = before?.typed ?? "";

export const addDraft = telling(async (file) => {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is over 8 MiB.`);
  const content = await file.text();
  if (content.startsWith("%PDF") || content.includes("\0")) {
    throw new Error(`${file.name} is not plain text. Paste its words instead.`);
  }
  if (/\.(bib|ris|nbib|csv|json)$/i.test(file.name)) {
    throw new Error("Drop a bibliography on Explore.");
  }
  $("draft").value = content;
});

$("draft-form").addEventListener("submit", (event) => {
  event.preventDefault();
  text = $("draft").value;
  citations.retry();
});
$("draft").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("draft-form").requestSubmit();
});
$("example-draft").addEventListener("click", () => {
  $("draft").value = overview.value.corpus.text;
  $("draft-form").requestSubmit();
});

function chance({ confidence }) {
  if (confidence == null) return null;
  const percent = Math.round(100 * confidence);
  const title = "The chance that an author would cite this paper here";
  const label = `${percent < 1 ? "under 1" : Math.min(percent, 99)}% likely`;
  return h("b", { class: "tag confidence", title }, label);
}

function suggestion(paper) {
  const isMarkdown = () => /\[@|^#{1,3} \w/m.test(text) && !text.includes("\\cite");
  const citation = ({ keys: [key] }) => (isMarkdown() ? `[@${key}]` : `\\cite{${key}}`);
  return h(
    "li",
    {},
    heading(paper),
    h("span", { class: "why" }, chance(paper), paper.reasons.join("; ")),
    quotes(paper),
    h(
      "div",
      { class: "row" },
      copier("Copy citation", paper, citation),
      bibtexCopier(paper),
      sources(paper),
    ),
  );
}

function placeholder({ context, line, papers, weak, notices: messages }) {
  const [before, after] = context.split("[?]");
  return h(
    "section",
    { class: weak ? "placeholder weak" : "placeholder" },
    h(
      "h3",
      {},
      weak && h("b", { class: "tag unlinked" }, "weak match"),
      line && h("span", { class: "muted" }, `Line ${line}: `),
      before,
      " ",
      h("mark", {}, "[?]"),
      after,
    ),
    notices(messages),
    h("ol", {}, papers.map(suggestion)),
  );
}

onPaint(() => {
  if (state.tab !== "write") return;
  const found = citations.want(text.trim() ? { text, seeds: state.seed } : undefined).value;
  $("example-draft").disabled = !overview.value?.corpus.text;
  $("known").textContent = state.seed.length
    ? `Your ${count(state.seed.length, "paper in Explore counts", "papers in Explore count")} as already cited.`
    : "";
  fill($("suggestions"), citations.version, () => {
    if (citations.isLoading) return loading("Finding sources");
    if (citations.error) return failure(citations.error, citations.retry);
    if (!found) return muted("Suggestions appear here, each with its evidence.");
    return [notices(found.notices), found.placeholders.map(placeholder)];
  });
});
