// Where each paper goes on the map: across by year, and down by subtopic.

import { surname } from "./paper.js";

const [TITLE, ROW, MARGIN, GAP] = [24, 22, 8, 3];
const MOST_SEEDS_NAMED = 16;
const LEAST_WIDTH_FOR_NAMES = 480;

const ruler = document.createElement("canvas").getContext("2d");

/** A year is as wide as its papers need, so a few old ones do not squeeze the rest. */
function bandsOf(papers, width) {
  const counts = new Map();
  for (const { year } of papers) counts.set(year ?? 0, (counts.get(year ?? 0) ?? 0) + 1);
  const weight = (year) => counts.get(year) ** 0.75;
  const years = [...counts.keys()].sort((one, other) => one - other);
  const unit = (width - 2 * MARGIN) / years.reduce((sum, year) => sum + weight(year), 0);
  let end = MARGIN;
  return new Map(
    years.map((year) => {
      const start = end;
      end += unit * weight(year);
      return [year, { year, start, end }];
    }),
  );
}

/** In the first row with room within its year, with its label on whichever side fits. */
function place(node, band, rows, width) {
  const text = node.label ? ruler.measureText(node.label).width + GAP : 0;
  const inset = Math.min(node.radius + 2, (band.end - band.start) / 2);
  for (let row = 0; ; row++) {
    rows[row] ??= [];
    for (let x = band.start + inset; x <= band.end - inset + 0.01; x += 4) {
      const flipped = x + node.radius + text > width;
      const span = [
        x - node.radius - GAP - (flipped ? text : 0),
        x + node.radius + GAP + (flipped ? 0 : text),
      ];
      if (rows[row].every(([start, end]) => end <= span[0] || span[1] <= start)) {
        rows[row].push(span);
        return { ...node, x, row, flipped };
      }
    }
  }
}

export function layOut(list, seeds, width, font) {
  ruler.font = font;
  const hasNames = width >= LEAST_WIDTH_FOR_NAMES;
  const most = Math.max(1, ...list.papers.map((it) => it.citations));
  const name = (paper) => surname(paper).slice(0, 16);
  const unplaced = new Map([
    ...seeds.map((paper) => {
      const label = hasNames && seeds.length <= MOST_SEEDS_NAMED ? name(paper) : "";
      return [paper.id, { paper, label, radius: label ? 6 : 4.5, isSeed: true }];
    }),
    ...list.papers.map((paper, at) => {
      const label = hasNames ? `${at + 1} ${name(paper)}` : `${at + 1}`;
      return [paper.id, { paper, label, radius: 4 + 5 * Math.sqrt(paper.citations / most) }];
    }),
  ]);
  const bands = bandsOf([...seeds, ...list.papers], width);
  const placed = new Set(list.groups.flatMap((it) => it.seeds));
  const rest = {
    name: "Your other papers",
    papers: [],
    seeds: seeds.map((it) => it.id).filter((it) => !placed.has(it)),
  };

  const [lanes, nodes] = [[], new Map()];
  let top = 0;
  for (const group of rest.seeds.length ? [...list.groups, rest] : list.groups) {
    const rows = [];
    const members = [...group.seeds, ...group.papers].map((id) => unplaced.get(id)).filter(Boolean);
    for (const node of members) {
      const at = place(node, bands.get(node.paper.year ?? 0), rows, width);
      nodes.set(node.paper.id, {
        ...at,
        y: top + TITLE + ROW * (at.row + 0.5),
        lane: lanes.length,
      });
    }
    const height = TITLE + ROW * rows.length + MARGIN;
    lanes.push({ name: group.name, top, height });
    top += height + GAP;
  }
  return { bands: [...bands.values()], lanes, nodes, height: top };
}
