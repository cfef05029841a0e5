// A list for each topic, when the user's papers span several.

import { $, button, count, fill, h } from "./dom.js";
import { go, state } from "./state.js";

/** The best of each topic in turn, as one list whose groups are the topics. */
function bestOfEach(list) {
  const most = Math.ceil(Number(state.k) / list.topics.length);
  const groups = list.topics.map(({ name, seeds }) => ({ name, seeds, papers: [] }));
  const papers = new Map();
  for (let rank = 0; rank < most; rank++) {
    for (const [place, topic] of list.topics.entries()) {
      const paper = topic.papers.find((it) => !papers.has(it.id));
      if (!paper || papers.size === Number(state.k)) continue;
      papers.set(paper.id, paper);
      groups[place].papers.push(paper.id);
    }
  }
  const citations = list.topics.flatMap((it) => it.citations);
  return { ...list, papers: [...papers.values()], groups, citations, isByTopic: true };
}

const chosenTopic = (list) => list.topics[Number(state.topic) - 1];
let latest = {};

/** What to show of an answer. It stays the same object, which is how `fill` knows. */
export function shownList(list) {
  if (!list?.topics.length || state.topic === "one") return list;
  if (latest.list !== list || latest.topic !== state.topic) {
    const topic = chosenTopic(list);
    latest = { list, topic: state.topic, shown: topic ? { ...list, ...topic } : bestOfEach(list) };
  }
  return latest.shown;
}

export function offerTopics(list) {
  fill($("topics"), [list, state.topic], () => {
    if (!list?.topics.length) return null;
    const current = state.topic === "one" || chosenTopic(list) ? state.topic : "";
    const choice = (label, topic, title) =>
      button(label, () => go({ topic, paper: "" }), {
        "aria-pressed": `${topic === current}`,
        "data-key": `topic${topic}`,
        title,
      });
    return [
      h("span", {}, `Your papers span ${list.topics.length} topics:`),
      choice("Best of each", ""),
      list.topics.map(({ name, seeds }, place) =>
        choice(`${name} (${seeds.length})`, `${place + 1}`, `From ${count(seeds.length, "paper")}`),
      ),
      choice("One list", "one", "From all your papers together, which favours the largest topic"),
    ];
  });
}
