// The papers that the author has chosen for each gap, and those rejected for the whole draft.

import { call } from "./api.js";
import { asEntry } from "./entries.js";
import { kept } from "./kept.js";
import { repaint } from "./paint.js";
import { state } from "./state.js";

const NONE = [];
const before = kept("choices", () => ({ choices, rejected, corpus }));
/** Each has a gap's `ids`, by which it is known after an edit, and its `papers`. */
let choices = before?.choices ?? [];
export let rejected = before?.rejected ?? [];
/** The corpus that the papers' ids belong to. */
let corpus = before?.corpus ?? state.corpus;
/** The choices of the gaps that are on the page. */
let byGap = new Map();

export const chosenFor = (gap) => byGap.get(gap)?.papers ?? NONE;
export const isRejected = (paper) => rejected.some((it) => it.id === paper.id);
export const lostChoices = () => {
  const placed = new Set(byGap.values());
  return choices.filter((it) => it.papers.length && !placed.has(it));
};

export function choose(gap, papers) {
  if (!byGap.has(gap)) {
    byGap.set(gap, { ids: gap.ids });
    choices.push(byGap.get(gap));
  }
  byGap.get(gap).papers = papers;
  repaint();
}

export function clearChoices() {
  [choices, byGap] = [[], new Map()];
  repaint();
}

export function forgetLostChoices() {
  choices = [...byGap.values()];
  repaint();
}

/** Other gaps keep it if it was chosen for them. */
export function reject(paper, gap) {
  if (!isRejected(paper)) rejected = [...rejected, asEntry(paper)];
  choose(
    gap,
    chosenFor(gap).filter((it) => it.id !== paper.id),
  );
}

export function restore(paper) {
  rejected = rejected.filter((it) => it.id !== paper.id);
  repaint();
}

/** Gives each gap of a new reading the choice that was made for it in an earlier one. */
export function carryOver(gaps) {
  const byId = new Map(gaps.flatMap((gap) => gap.ids.map((id) => [id, gap])));
  choices = choices.filter((it) => it.papers.length);
  byGap = new Map();
  for (const choice of choices.toReversed()) {
    const gap = choice.ids.map((id) => byId.get(id)).find(Boolean);
    if (!gap || byGap.has(gap)) continue;
    choice.ids = gap.ids;
    byGap.set(gap, choice);
  }
}

/** Finds the papers again if the page has moved to another corpus. Gives how many it lacks. */
export async function followCorpus(signal) {
  const now = state.corpus;
  const papers = [...choices.flatMap((it) => it.papers), ...rejected];
  if (corpus === now || !papers.length) {
    corpus = now;
    return 0;
  }
  const bibliographies = [{ entries: papers.map(asEntry) }];
  const { entries } = await call("Resolve", { bibliographies }, { signal });
  const found = new Map(papers.map((it, place) => [it, entries[place].paper]));
  const lacking = choices.flatMap((it) => it.papers).filter((it) => !found.get(it)).length;
  for (const choice of choices) choice.papers = choice.papers.flatMap((it) => found.get(it) ?? []);
  rejected = rejected.map((it) => asEntry(found.get(it) ?? it));
  corpus = now;
  return lacking;
}
