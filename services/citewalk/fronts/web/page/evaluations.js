// Evaluations: submit, watch, cancel, and open the report.

import { call, overview, token } from "./api.js";
import { $, button, failure, fill, h, loading, muted, telling, toast } from "./dom.js";
import { onPaint, repaint } from "./paint.js";
import { state } from "./state.js";

const POLL_MS = 1000;
const USUAL_METHODS = ["fusion", "paperrank", "cf", "context-fusion", "bm25"];
const KINDS = {
  evaluation: "From references",
  context_evaluation: "From sentences",
  cross_validation: "Cross-validation",
  recommendations: "Bulk recommendations",
};

let [jobs, error, polling] = [null, "", null];

// Jobs run on the server's own corpus, whichever the page explores.
const ask = (name, body) => call(name, body, { corpus: "" });
const isActive = (job) => job.state === "queued" || job.state === "running";

async function refresh() {
  try {
    [jobs, error] = [(await ask("ListJobs")).jobs, ""];
  } catch (cause) {
    error = cause.message;
  }
  clearTimeout(polling);
  const wait = jobs?.some(isActive) ? POLL_MS : 10 * POLL_MS;
  polling = setTimeout(() => {
    polling = null;
    repaint();
  }, wait);
  repaint();
}

const act = telling(async (name, body) => {
  await ask(name, body);
  await refresh();
});

$("job-kind").addEventListener("change", repaint);
$("job-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const kind = $("job-kind").value;
  const methods = [...$("job-methods").querySelectorAll(":checked")].map((it) => it.value);
  const work = { methods, sample: $("job-sample").valueAsNumber };
  if (kind === "evaluation") work.min_references = $("job-least").valueAsNumber;
  if (methods.length) act("CreateJob", { [kind]: work });
  else toast("Tick at least one method.");
});

function open(job, name) {
  for (const [field, value] of Object.entries({ id: job.id, name, token: token() })) {
    $("file-form").elements.namedItem(field).value = value;
  }
  $("file-form").submit();
}

function progressOf(job) {
  if (job.state === "queued") return muted("Waiting for a bulk worker");
  if (job.state !== "running") return null;
  const done = `${job.shards_done} of ${job.shards} parts`;
  return h(
    "p",
    { class: "row" },
    h("progress", { value: job.shards_done, max: job.shards, "aria-label": done }),
    done,
  );
}

function row(job) {
  const { id } = job;
  const has = (name) => job.files.some((it) => it.name === name);
  const action = (label, click, kind) =>
    button(label, click, { class: kind, "data-key": label + id });
  const remove = () => confirm("Delete this job and its files?") && act("DeleteJob", { id });
  return h(
    "li",
    {},
    h(
      "p",
      {},
      h("b", {}, KINDS[job.kind]),
      " ",
      h("b", { class: `tag ${job.state}` }, job.state),
      " ",
      h("span", { class: "muted" }, `${new Date(job.create_time).toLocaleString()} · ${id}`),
    ),
    progressOf(job),
    job.error && h("p", { class: "error" }, job.error),
    h(
      "div",
      { class: "row" },
      has("report.html") && action("Open report", () => open(job, "report.html"), "primary"),
      ["report.json", "rows.jsonl"]
        .filter(has)
        .map((name) => action(`Save ${name}`, () => open(job, name))),
      isActive(job) ? action("Cancel", () => act("CancelJob", { id })) : action("Delete", remove),
    ),
  );
}

function choice([name, summary]) {
  const box = h("input", { type: "checkbox", value: name, checked: USUAL_METHODS.includes(name) });
  return h("label", { title: summary }, box, name);
}

onPaint(() => {
  if (state.tab !== "evaluate" || !overview.value) return;
  if (polling === null) {
    polling = 0;
    refresh();
  }
  const { methods, context_methods, corpus } = overview.value;
  const fromReferences = $("job-kind").value === "evaluation";
  $("job-kind").options[1].disabled = !(corpus.has_contexts || state.corpus);
  $("job-least-label").hidden = !fromReferences;
  fill($("job-methods"), [fromReferences], () =>
    Object.entries(fromReferences ? methods : context_methods).map(choice),
  );
  fill($("jobs"), [JSON.stringify(jobs), error], () => [
    error && failure(error, refresh),
    !jobs && !error && loading("Loading"),
    jobs && (jobs.length ? h("ol", {}, jobs.map(row)) : muted("No evaluations yet.")),
  ]);
});
