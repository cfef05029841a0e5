// Building a corpus from OpenAlex around papers that the server's corpus lacks.

import { call, overview } from "./api.js";
import { $, button, failure, fill, h, muted, notices, telling } from "./dom.js";
import { forget, match, report } from "./matching.js";
import { seedPapers } from "./seeds.js";
import { go, onPaint, repaint } from "./state.js";

const POLL_MS = 400;
let progress = { notices: [] };

function show(next) {
  progress = { notices: [], ...next };
  repaint();
}

async function harvest() {
  const known = seedPapers().map(({ id, title, authors, year, doi, arxiv, pmid }) => {
    return { id, title, authors: authors.slice(0, 20), year, doi, arxiv, pmid };
  });
  const entries = [...known, ...report.open.map((it) => it.entry)];
  show({ running: true, step: "Starting" });
  try {
    show(await call("StartHarvest", { entries }));
    while (progress.running) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      show(await call("GetHarvest"));
    }
  } catch (error) {
    show({ error: error.message });
  }
  const { corpus } = progress;
  if (corpus) {
    forget();
    const enter = (seed) => go({ corpus, seed, reject: [], pick: [], paper: "" });
    await match(() => [{ entries }], enter, { corpus });
  }
}

onPaint(() => {
  const isMissing = report.open.some((it) => it.status === "not_found");
  const isOffered = isMissing && overview.value?.can_harvest;
  const stop = telling(() => call("StopHarvest"));
  fill($("harvest"), [isOffered, JSON.stringify(progress)], () =>
    progress.running
      ? [
          h("p", { role: "status" }, progress.step),
          h("progress", { value: progress.share, "aria-label": "Harvest" }),
          button("Stop", stop, { "data-key": "stop" }),
        ]
      : [
          progress.error && failure(progress.error),
          notices(progress.notices),
          isOffered && [
            button("Harvest from OpenAlex", harvest, { class: "primary" }),
            muted(
              "Builds a corpus around all your papers. It sends their DOIs and titles to OpenAlex.",
            ),
          ],
        ],
  );
});
