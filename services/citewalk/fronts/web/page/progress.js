// How far the screening has come: the counts, the curve and the advice on stopping.

import { $, count, fill, h, muted, svg } from "./dom.js";
import { onPaint } from "./paint.js";
import { project, VERDICTS } from "./project.js";

const [WIDTH, HEIGHT] = [280, 150];
const [LEFT, RIGHT, TOP, BOTTOM] = [30, WIDTH - 4, 20, HEIGHT - 22];

const number = (value) => value.toLocaleString("en");

function curve({ screened, found_at: foundAt }) {
  const [across, up] = [Math.max(screened, 10), Math.max(foundAt.length, 5)];
  const x = (read) => LEFT + ((RIGHT - LEFT) * read) / across;
  const y = (found) => BOTTOM - ((BOTTOM - TOP) * found) / up;
  const steps = foundAt.map((read, before) => `H${x(read - 1)}L${x(read)} ${y(before + 1)}`);
  const label = (text, left, top, anchor) =>
    svg("text", { x: left, y: top, "text-anchor": anchor }, text);
  const since = screened - (foundAt.at(-1) ?? 0);
  return h(
    "figure",
    {},
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Included against read" },
      svg("path", { class: "axis", d: `M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}` }),
      svg("path", { class: "curve", d: `M${LEFT} ${BOTTOM}${steps.join("")}H${x(screened)}` }),
      label("included", LEFT, 10, "start"),
      label(number(up), LEFT - 5, TOP + 5, "end"),
      label("0", LEFT - 5, BOTTOM + 4, "end"),
      label(`${number(across)} read`, RIGHT, HEIGHT - 6, "end"),
    ),
    h(
      "figcaption",
      {},
      `You included ${number(foundAt.length)} of the ${count(screened, "paper")} screened`,
      foundAt.length && since > 1 ? `, and none of the last ${number(since)}.` : ".",
    ),
  );
}

function progress() {
  const { name, topic, counts, remaining, stopping, screened } = project;
  const figure = (label, value, kind) =>
    h("div", { class: kind }, h("dt", {}, label), h("dd", {}, number(value ?? 0)));
  return [
    h("h2", {}, name),
    topic && h("p", { class: "topic muted" }, topic),
    h(
      "dl",
      {},
      Object.entries(VERDICTS).map(([kind, label]) => figure(label, counts[kind], kind)),
      figure("Left", remaining),
    ),
    screened ? curve(project) : muted("A curve of included against read grows here as you screen."),
    stopping &&
      h("p", { id: "stopping", class: stopping.can_stop ? "notice" : "muted" }, stopping.message),
  ];
}

onPaint(() => project && fill($("progress"), [project], progress));
