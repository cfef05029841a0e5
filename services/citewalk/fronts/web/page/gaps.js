// Finding a draft's gaps, and asking for their suggestions a batch at a time.

import { call } from "./api.js";
import { carryOver, followCorpus, rejected } from "./choices.js";
import { count } from "./dom.js";
import { differ, inputs, tellFormat, uploads } from "./draft.js";
import { repaint } from "./paint.js";
import { state } from "./state.js";

const [FIRST_SHOWN, MORE_SHOWN, MOST_PAPERS] = [3, 5, 1000];
const NO_WORDS = "There are no words around this gap. Write the claim that needs a source.";
const MOST_SPARE = 5;
const [FIRST_BATCH, MOST_BATCH, BATCH_MS] = [4, 100, 1000];
const [TRIES, BUSY_MS] = [6, 250];

/**
 * The latest search, or null. `outline` is FindGaps' answer, and `sent` the files that it is of.
 * Each of its gaps gains `found`, which is Cite's answer for it, and `shown`, a number of papers.
 */
export let search = null;

const question = () => [...inputs(), state.seed.join(), state.reject.join()];
export const isStale = () => Boolean(search) && differ(search.question, question());
export const gaps = () => search?.outline?.gaps ?? [];
export const waiting = () => gaps().filter((it) => !it.found);

/** Waits, for longer each time, while the server says that it is busy. */
async function patiently(name, body, options, tried = 0) {
  try {
    return await call(name, body, options);
  } catch (error) {
    if (error.status !== 429 || tried === TRIES || !/Slow down|shortly/.test(error.message)) {
      throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, BUSY_MS * 2 ** tried));
    return patiently(name, body, options, tried + 1);
  }
}

/** Rejected papers are hidden here and not by the server, so that one can be brought back. */
async function suggest({ outline, corpus }, some, k, signal) {
  const placeholders = some.map((it) => it.placeholder);
  const answer = await patiently(
    "Cite",
    { ...outline.request, placeholders, k },
    { signal, corpus },
  );
  for (const [place, gap] of some.entries()) {
    Object.assign(gap, { found: answer.placeholders[place], asked: k });
    gap.shown ??= FIRST_SHOWN;
  }
  // The outline has the tally of all the references, and not only of those that were sent.
  return answer.notices.filter((it) => !it.startsWith("Matched "));
}

async function read(it, signal) {
  const asked = { ...it.sent, seeds: state.seed, exclude: state.reject };
  const lacking = await followCorpus(signal);
  const outline = await patiently("FindGaps", asked, { signal });
  signal.throwIfAborted();
  if (lacking) outline.notices.push(`This corpus lacks ${count(lacking, "paper")} that you chose.`);
  // The server would refuse a batch that had only gaps without words.
  for (const gap of outline.gaps.filter((each) => !each.has_words)) {
    Object.assign(gap, { found: { papers: [], notices: [NO_WORDS] }, shown: 0 });
  }
  it.outline = outline;
  tellFormat(outline.format);
  carryOver(outline.gaps);
}

/** Begins the search, or goes on from where it was stopped or failed. */
export async function resume() {
  const [it, running] = [search, new AbortController()];
  Object.assign(it, { running, error: "" });
  repaint();
  try {
    if (!it.outline) await read(it, running.signal);
    let size = FIRST_BATCH;
    while (it === search && waiting().length) {
      repaint();
      const began = performance.now();
      const k = FIRST_SHOWN + Math.min(rejected.length, MOST_SPARE);
      it.notices = await suggest(it, waiting().slice(0, size), k, running.signal);
      const fitting = Math.round((size * BATCH_MS) / (performance.now() - began));
      // Part of a batch's time is the same for any size, so batches never shrink.
      size = Math.min(Math.max(size, fitting, 4 * FIRST_BATCH), 4 * size, MOST_BATCH);
    }
  } catch (error) {
    if (!running.signal.aborted) it.error = error.message;
  }
  if (it.running === running) it.running = null;
  repaint();
}

export const stop = () => search?.running?.abort();

export function findGaps() {
  stop();
  search = { question: question(), sent: uploads(), corpus: state.corpus, notices: [] };
  return resume();
}

export const mayHaveMore = ({ found, asked }) =>
  found.papers.length === asked && asked < MOST_PAPERS;

/** Shows more papers for one gap, or with 0 only makes up for those that were rejected. */
export async function showMore(gap, more = MORE_SHOWN) {
  gap.shown += more;
  const k = Math.min(gap.shown + rejected.length, MOST_PAPERS);
  if (k <= gap.asked || !mayHaveMore(gap)) return repaint();
  gap.isLoading = true;
  repaint();
  try {
    await suggest(search, [gap], k);
  } finally {
    gap.isLoading = false;
    repaint();
  }
}
