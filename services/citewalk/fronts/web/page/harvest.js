// Building a corpus from OpenAlex around the user's papers, and continuing or extending it.

import { call, overview, Resource } from "./api.js";
import { $, button, count, dateOf, failure, fill, h, muted, telling } from "./dom.js";
import { change, enter, lookUp, matchAgain, portableRows, report, restore } from "./entries.js";
import { kept } from "./kept.js";
import { onPaint, repaint } from "./paint.js";
import { titleOf } from "./paper.js";
import { adjust, harvestName, link, state } from "./state.js";

const POLL_MS = 400;
const IDLE = { remarks: [] };

const saved = new Resource("DescribeHarvest");
const fetched = new Resource("Resolve");
/** The server runs one harvest at a time, which any tab may watch and stop. */
let progress = IDLE;
let [hasAsked, hasHeard, isWatching, isTakingUp] = [false, false, false, false];
let takenUp = null;
let pollNow = () => {};
/** The outside works that this tab's last run was to fetch. */
let works = [];

$("key").value = kept("openalex-key", () => $("key").value) ?? "";

const ask = (name, body) => call(name, body, { corpus: "" });
export const isHarvesting = () => Boolean(progress.running);

function show(next) {
  progress = { ...IDLE, ...next };
  repaint();
}

const fail = (error) => show({ name: harvestName(), error: error.message });

async function watch(hasRun = false) {
  if (isWatching) return;
  isWatching = true;
  try {
    let latest = await ask("GetHarvest");
    const hasEnded = hasRun || latest.running;
    hasHeard = true;
    while (latest.running) {
      show(latest);
      await new Promise((resolve) => {
        pollNow = resolve;
        setTimeout(resolve, POLL_MS);
      });
      latest = await ask("GetHarvest");
    }
    // The corpus may have grown, and it keeps its name.
    if (hasEnded) Resource.reloadAll();
    show(latest);
  } catch (error) {
    hasHeard = true;
    if (progress.running) fail(error);
    else repaint();
  } finally {
    isWatching = false;
  }
}

/** `outside` are works to fetch too, which do not become the user's papers. */
export async function start(outside = []) {
  show({ running: true, step: "Starting", name: harvestName() });
  try {
    // If another tab has begun one meanwhile, this one waits for it.
    if (!(await ask("GetHarvest")).running) {
      const rows = await portableRows();
      const files = [...new Set(rows.map((it) => it.file).filter(Boolean))];
      const begun = await ask("StartHarvest", {
        entries: rows.map((it) => it.entry),
        name: harvestName(),
        title: files.join(", ").slice(0, 200),
        works: outside,
        key: $("key").value,
      });
      if (!begun.name) throw new Error(begun.error);
      works = outside;
      change({ harvest: begun.name, isRestored: true, isDismissed: false });
      if (!state.corpus) adjust({ harvest: begun.name });
      show({ ...begun, running: true });
    }
    await watch(true);
  } catch (error) {
    fail(error);
  }
}

$("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  start();
});

const stop = telling(() => ask("StopHarvest").then(() => pollNow()));

/** Brings the entries up to date with the harvest, and moves to its corpus once it has one. */
async function takeUp(harvest) {
  [takenUp, isTakingUp] = [harvest, true];
  try {
    if (!report.isRestored) await restore(harvest);
    const isReady = harvest.snapshot && (progress.corpus === harvest.name || !harvest.stopped);
    await (isReady && !state.corpus ? enter(harvest) : matchAgain(harvest));
  } catch (error) {
    fail(error);
  }
  isTakingUp = false;
  repaint();
}

function running() {
  return [
    h("p", { role: "status" }, progress.step),
    h("progress", { value: progress.share, "aria-label": "Harvest" }),
    progress.name !== harvestName() && muted("Another tab began this harvest."),
    button("Stop", stop, { "data-key": "act" }),
  ];
}

function fetchedWorks() {
  const papers = fetched.value?.entries.map((it) => it.paper).filter(Boolean) ?? [];
  const item = (paper) => h("li", {}, h("a", { href: link({ paper: paper.id }) }, titleOf(paper)));
  return (
    fetched.value && [
      muted(`Fetched ${papers.length} of ${count(works.length, "much-cited work")}.`),
      h("ul", { class: "fetched" }, papers.map(item)),
    ]
  );
}

/** What to offer next: its label and note, and whether it is pressing. Null if there is nothing. */
function offer(harvest, stopped) {
  if (stopped) return { label: "Continue", isPressing: true };
  if (harvestName() && (!harvest || isTakingUp)) return null;
  const isMissing = report.rows.some((it) => it.status === "not_found" && !it.outcome);
  if (isMissing && !report.isDismissed) {
    const [label, note] = state.corpus
      ? ["Extend the harvest from OpenAlex", "Only what is new costs credits."]
      : ["Harvest from OpenAlex", "Builds a corpus around all your papers."];
    return { label, note: `${note} It sends their DOIs and titles to OpenAlex.`, isPressing: true };
  }
  const covered = new Set(harvest?.entries.map((it) => it.id));
  const added = state.corpus && state.seed.filter((it) => !covered.has(it)).length;
  return added ? { label: `Fetch around ${count(added, "added paper")}` } : null;
}

onPaint(() => {
  const [canHarvest, name] = [overview.value?.can_harvest, harvestName()];
  if (canHarvest && !hasAsked) {
    hasAsked = true;
    watch();
  }
  saved.want(hasHeard && name ? { name } : undefined);
  const harvest = saved.isLoading ? null : saved.value;
  if (harvest && harvest !== takenUp && !isTakingUp) takeUp(harvest);

  const last = progress.name === name ? progress : IDLE;
  fetched.want(works.length && state.corpus && last.corpus ? lookUp(works) : undefined);
  // While its description loads, the run's own error says the same.
  const stopped = !progress.running && (harvest ? harvest.stopped : saved.isLoading && last.error);
  const next = canHarvest && !progress.running && offer(harvest, stopped);
  $("key-form").hidden = !next?.isPressing;
  const inputs = [JSON.stringify([progress, name, stopped, next]), report.isDismissed, harvest];
  fill(
    $("harvest"),
    [...inputs, saved.error, fetched.value, fetched.value && location.hash],
    () => {
      if (progress.running) return running();
      const act = { class: next?.isPressing && "primary", "data-key": "act" };
      return [
        saved.error && !state.corpus && failure(saved.error, saved.retry),
        last.error && last.error !== stopped && failure(last.error),
        !report.isDismissed && [last.remarks.map((it) => muted(it)), fetchedWorks()],
        stopped &&
          h(
            "p",
            { class: "notice cut-short", role: "alert" },
            h(
              "b",
              {},
              "This harvest was cut short",
              harvest && ` on ${dateOf(harvest.time)}`,
              ". ",
            ),
            stopped,
          ),
        next && [button(next.label, () => start(), act), next.note && muted(next.note)],
      ];
    },
  );
});
