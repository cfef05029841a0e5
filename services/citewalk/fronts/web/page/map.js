// The map: a timeline with a lane for each subtopic.

import { $, fill, keyed, svg } from "./dom.js";
import { layOut } from "./layout.js";
import { byline, titleOf } from "./paper.js";
import { adjust, state } from "./state.js";
import { allSeeds } from "./steering.js";

const [LEAST_YEAR_WIDTH, AXIS_HEIGHT] = [36, 22];
const [MOST_SEEDS, LEAST_IN_LANE] = [50, 5];
const DIRECTIONS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] };

let drawn = { nodes: new Map(), links: [] };

/** A drawing of its own, so that it stays in sight above a tall map. */
function axis(bands, width) {
  // The busiest years have the first claim on room for a label.
  const labelled = [];
  for (const band of bands.toSorted((a, b) => b.end - b.start - (a.end - a.start))) {
    const isClear = labelled.every((it) => Math.abs(it.start - band.start) >= LEAST_YEAR_WIDTH);
    if (isClear && band.start + LEAST_YEAR_WIDTH <= width + 4) labelled.push(band);
  }
  return svg(
    "svg",
    { class: "axis", viewBox: `0 0 ${width} ${AXIS_HEIGHT}`, "aria-hidden": "true" },
    labelled.map(({ year, start }) => [
      svg("line", { class: "year", x1: start, x2: start, y1: 4, y2: AXIS_HEIGHT }),
      svg("text", { class: "year", x: start + 3, y: 14 }, year ? `${year}` : "n.d."),
    ]),
  );
}

function lane({ name, top, height }, place, width) {
  const most = Math.floor(width / 8.8);
  return svg(
    "g",
    { class: `lane group-${place}` },
    svg("rect", { y: top, width, height, rx: 6 }),
    svg("text", { x: 8, y: top + 17 }, name.length > most ? `${name.slice(0, most - 1)}…` : name),
  );
}

function linksOf(list, nodes) {
  const pairs = [
    ...list.papers.flatMap((it) => [...it.cites, ...it.cited_by].map((seed) => [it.id, seed])),
    ...list.citations.map((it) => [it.citing, it.cited]),
  ];
  return pairs
    .filter((ends) => ends.every((id) => nodes.has(id)))
    .map((ends) => {
      const [from, to] = ends.map((id) => nodes.get(id));
      const middle = (from.y + to.y) / 2 - (from.y === to.y ? 14 : 0);
      const d = `M${from.x} ${from.y}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${to.y}`;
      return { ends, element: svg("path", { d, class: to.isSeed ? "link to-seed" : "link" }) };
    });
}

function move(from, [across, down]) {
  const cost = ({ x, y }) => {
    const ahead = (x - from.x) * across + (y - from.y) * down;
    return ahead > 0 ? ahead + 3 * Math.abs((x - from.x) * down + (y - from.y) * across) : Infinity;
  };
  const next = [...drawn.nodes.values()].reduce(
    (best, it) => (cost(it) < cost(best) ? it : best),
    from,
  );
  keyed($("map"), next.paper.id).focus();
}

function mark(node) {
  const { paper, radius: r, flipped, isSeed } = node;
  const select = () => adjust({ paper: state.paper === paper.id ? "" : paper.id });
  function keydown(event) {
    if (DIRECTIONS[event.key]) move(node, DIRECTIONS[event.key]);
    else if (event.key === "Enter" || event.key === " ") select();
    else return;
    event.preventDefault();
  }
  const kind = isSeed ? "seed" : paper.links || !allSeeds().length ? "linked" : "unlinked";
  const [show, hide] = [() => highlight(paper.id), () => highlight()];
  return svg(
    "g",
    {
      class: `node ${kind} group-${node.lane}`,
      transform: `translate(${node.x} ${node.y})`,
      role: "button",
      "data-key": paper.id,
      tabindex: -1,
      click: select,
      keydown,
      mouseenter: show,
      mouseleave: hide,
      focus: show,
      blur: hide,
    },
    svg("title", {}, `${isSeed ? "Yours: " : ""}${titleOf(paper)}\n${byline(paper)}`),
    svg("circle", { class: "halo", r: Math.max(r + 4, 10) }),
    isSeed
      ? svg("path", { class: "dot", d: `M0 ${-r}L${r} 0 0 ${r} ${-r} 0Z` })
      : svg("circle", { class: "dot", r }),
    svg("text", { x: flipped ? -r - 3 : r + 3, y: 4, "text-anchor": flipped && "end" }, node.label),
  );
}

/** Shows one paper's citations, by default the selected one's. */
export function highlight(id = state.paper) {
  const near = new Set([id]);
  for (const { ends, element } of drawn.links) {
    if (element.classList.toggle("lit", ends.includes(id))) for (const end of ends) near.add(end);
  }
  for (const node of $("map").querySelectorAll(".node")) {
    node.classList.toggle("far", drawn.nodes.has(id) && !near.has(node.dataset.key));
    node.classList.toggle("current", node.dataset.key === id);
  }
}

/** Only where the map scrolls by itself. On a phone it would take the page away from the list. */
export function revealOnMap() {
  if ($("figure").scrollHeight <= $("figure").clientHeight) return;
  keyed($("map"), state.paper)?.scrollIntoView({ block: "nearest" });
}

/** A whole library would bury the results. */
function mostLinked(seeds, list) {
  if (seeds.length <= MOST_SEEDS) return seeds;
  const links = new Map(list.groups.flatMap((it) => it.seeds).map((id) => [id, 0.5]));
  for (const id of list.papers.flatMap((it) => [...it.cites, ...it.cited_by])) {
    links.set(id, (links.get(id) ?? 0) + 1);
  }
  const weight = (paper) => links.get(paper.id) ?? 0;
  const sorted = seeds.toSorted((one, other) => weight(other) - weight(one));
  // Each lane has its own first, or a small topic would show none.
  const firsts = list.groups.flatMap((group) => {
    const own = new Set(group.seeds);
    return sorted.filter((it) => own.has(it.id)).slice(0, LEAST_IN_LANE);
  });
  return [...new Set([...firsts, ...sorted])].slice(0, MOST_SEEDS);
}

export function drawMap(list, yours) {
  const seeds = mostLinked(yours, list);
  $("seeds-drawn").textContent =
    seeds.length < yours.length ? `the ${seeds.length} most linked of yours` : "yours";
  const width = $("map").clientWidth;
  if (!width) return;
  fill($("map"), [list, width, ...seeds], () => {
    const { bands, lanes, nodes, height } = layOut(
      list,
      seeds,
      width,
      getComputedStyle($("map")).font,
    );
    drawn = { nodes, links: linksOf(list, nodes) };
    const busy = drawn.links.filter((it) => it.element.matches(".to-seed")).length;
    $("map").style.setProperty("--link-opacity", Math.min(0.35, 1.3 / Math.sqrt(busy + 1)));
    const drawing = svg(
      "svg",
      {
        viewBox: `0 0 ${width} ${height}`,
        role: "group",
        "aria-label": "Map. Arrow keys move between papers.",
      },
      bands.map(({ start }) => svg("line", { class: "year", x1: start, x2: start, y2: height })),
      lanes.map((it, place) => lane(it, place, width)),
      drawn.links.map((it) => it.element),
      [...nodes.values()].map(mark),
    );
    return [axis(bands, width), drawing];
  });
  // The map is one stop for the Tab key.
  const stop = drawn.nodes.has(state.paper) ? state.paper : list.papers[0].id;
  for (const node of $("map").querySelectorAll(".node")) {
    node.tabIndex = node.dataset.key === stop ? 0 : -1;
    node.setAttribute("aria-pressed", `${node.dataset.key === state.paper}`);
  }
  highlight();
}
