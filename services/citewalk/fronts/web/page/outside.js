// Much-cited works that the corpus lacks.

import { overview } from "./api.js";
import { $, button, count, h, muted } from "./dom.js";
import { isHarvesting, start } from "./harvest.js";
import { webLink } from "./paper.js";
import { state } from "./state.js";

let isOpen = false;

function item({ id, url, citing_seeds, citing_results }) {
  const citers = [
    citing_seeds && `${citing_seeds} of your papers`,
    citing_results && count(citing_results, "result"),
  ];
  return h(
    "li",
    {},
    webLink(id, url) || id,
    h("span", { class: "byline" }, `cited by ${citers.filter(Boolean).join(" and ")}`),
  );
}

export function outsideWorks({ outside }) {
  const toggle = (event) => {
    isOpen = event.target.open;
  };
  const fetchThem = () => {
    start(outside.map((it) => it.id));
    $("harvest").scrollIntoView({ block: "nearest" });
  };
  return (
    outside.length &&
    h(
      "details",
      { id: "outside", open: isOpen, toggle },
      h(
        "summary",
        { "data-key": "outside" },
        `Worth fetching: ${count(outside.length, "much-cited work")} that this corpus lacks`,
      ),
      h("ul", {}, outside.map(item)),
      overview.value?.can_harvest && [
        button("Fetch from OpenAlex", fetchThem, { disabled: isHarvesting() }),
        !state.corpus &&
          muted("Builds a corpus around these and your papers, whose DOIs and titles it sends."),
      ],
    )
  );
}
