// Building a corpus from OpenAlex around papers that the server's corpus lacks.

import { call, overview } from "./api.js";
import { $, button, failure, fill, h, muted, notices, telling } from "./dom.js";
import { kept } from "./kept.js";
import { forget, idsOf, record, report } from "./matching.js";
import { onPaint, repaint } from "./paint.js";
import { lookUp } from "./seeds.js";
import { go, state } from "./state.js";

const POLL_MS = 400;
let progress = { notices: [] };
let hasLooked = false;
// The server has one harvest, which any tab may watch and stop. The tab that began it has the
// entries that it is for, and only that tab enters it.
let sought = kept("harvest", () => sought);

function show(next) {
  progress = { notices: [], ...next };
  repaint();
}

const unmatched = () => report.open.map((it) => it.entry);

async function allYours() {
  const found = state.seed.length ? (await call("Resolve", lookUp(state.seed))).entries : [];
  const known = found.filter((it) => it.paper);
  return [
    ...known.map(({ paper: { id, title, authors, year, doi, arxiv, pmid } }) => {
      return { id, title, authors: authors.slice(0, 20), year, doi, arxiv, pmid };
    }),
    ...unmatched(),
  ];
}

/** With the papers that the user has by now, even if the tally was dismissed meanwhile. */
async function enter(corpus) {
  const bibliographies = [
    { entries: [...(await allYours()), ...(report.open.length ? [] : sought)] },
  ];
  const found = await call("Resolve", { bibliographies }, { corpus });
  const stale = corpus === state.corpus ? {} : { reject: [], pick: [], paper: "" };
  forget();
  go({ corpus, seed: idsOf(found), ...stale });
  record(found);
  // A harvest that has grown keeps its name.
  overview.retry();
}

async function watch() {
  try {
    let latest = await call("GetHarvest");
    while (latest.running) {
      show(latest);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      latest = await call("GetHarvest");
    }
    if (sought && latest.corpus) await enter(latest.corpus);
    show(sought ? latest : {});
    sought = null;
  } catch (error) {
    if (sought || progress.running) show({ error: error.message });
  }
}

async function start() {
  show({ running: true, step: "Starting" });
  try {
    // If another tab has begun one meanwhile, this one waits for it.
    if (!(await call("GetHarvest")).running) {
      const entries = unmatched();
      await call("StartHarvest", { entries: await allYours() });
      sought = entries;
    }
    await watch();
  } catch (error) {
    show({ error: error.message });
  }
}

const stop = telling(() => call("StopHarvest"));

onPaint(() => {
  const canHarvest = overview.value?.can_harvest;
  if (canHarvest && !hasLooked) {
    hasLooked = true;
    watch();
  }
  const isOffered = canHarvest && report.open.some((it) => it.status === "not_found");
  // Its outcome is shown for as long as the tally that it explains.
  const hasTally = Boolean(report.open.length || report.matched.length);
  fill($("harvest"), [isOffered, sought, hasTally, JSON.stringify(progress)], () =>
    progress.running
      ? [
          h("p", { role: "status" }, progress.step),
          h("progress", { value: progress.share, "aria-label": "Harvest" }),
          !sought && progress.share !== undefined && muted("Another tab began this harvest."),
          button("Stop", stop, { "data-key": "stop" }),
        ]
      : [
          hasTally && [progress.error && failure(progress.error), notices(progress.notices)],
          isOffered && [
            button("Harvest from OpenAlex", start, { class: "primary" }),
            muted(
              "Builds a corpus around all your papers. It sends their DOIs and titles to OpenAlex.",
            ),
          ],
        ],
  );
});
