// Citations for the places that a text marks.

import { overview, Resource } from "./api.js";
import { $, count, failure, fill, h, loading, muted, notices } from "./dom.js";
import { bibtexCopier, copier, heading, sources } from "./paper.js";
import { onPaint, state } from "./state.js";

const citations = new Resource("CiteText");
let text = sessionStorage.getItem("draft") ?? "";
$("draft").value = text;

$("draft-form").addEventListener("submit", (event) => {
  event.preventDefault();
  text = $("draft").value;
  // Storage holds a few megabytes, and a longer draft is only not restored.
  sessionStorage.setItem("draft", text.length < 1e6 ? text : "");
  citations.retry();
});
$("draft").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("draft-form").requestSubmit();
});
$("example-draft").addEventListener("click", () => {
  $("draft").value = overview.value.corpus.text;
  $("draft-form").requestSubmit();
});

function suggestion(paper) {
  const citation = ({ keys: [key] }) => (text.includes("[@") ? `[@${key}]` : `\\cite{${key}}`);
  return h(
    "li",
    {},
    heading(paper),
    h("span", { class: "why" }, paper.reasons.join("; ")),
    paper.cited_as.map((it) =>
      h("blockquote", {}, h("span", { class: "muted" }, "Cited elsewhere as: "), it.sentence),
    ),
    h(
      "div",
      { class: "row" },
      copier("Copy citation", paper, citation),
      bibtexCopier(paper),
      sources(paper),
    ),
  );
}

function placeholder({ context, line, papers, notices: messages }) {
  const [before, after] = context.split("[?]");
  return h(
    "section",
    { class: "placeholder" },
    h(
      "h3",
      {},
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
    ? `Your ${count(state.seed.length, "paper")} in Explore count as already cited.`
    : "";
  fill($("suggestions"), citations.version, () => {
    if (citations.isLoading) return loading("Finding sources");
    if (citations.error) return failure(citations.error, citations.retry);
    if (!found) return muted("Suggestions appear here, each with its evidence.");
    return [notices(found.notices), found.placeholders.map(placeholder)];
  });
});
