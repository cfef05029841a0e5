"""An evaluation's figures, as report.json gives them."""

from itertools import combinations

import numpy as np
from msgspec import Struct

from citewalk.corpus.snapshot import ENTITY_KINDS
from citewalk.evaluation.measures import (
    Estimate,
    PairedTest,
    estimates,
    means,
    paired_tests,
    time_figures,
    typical,
)
from citewalk.evaluation.seeds.results import Results
from citewalk.evaluation.seeds.slices import ALL, LOOSE, UNLINKED, Slice
from citewalk.evaluation.setting import Setting

MOST_PROJ_DEGREE = 15
"""Hidden papers with more links than this are counted with those that have this many."""
TESTED_MEASURES = ("recall@10", "recall@10 delta=0")


class ProjDegrees(Struct, frozen=True):
    """Lists by proj-degree, from zero."""

    hidden_papers: list[int]
    recall_at_10: dict[str, list[float | None]]


class Correlation(Struct, frozen=True):
    first: str
    second: str
    spearman: float


class Summary(Struct, frozen=True, kw_only=True):
    """All but `seconds` is the same in every run of one request on one snapshot."""

    setting: Setting
    queries: int
    headline: tuple[str, ...] = ("recall@10", "recall@50", "mrr", "recall@10 delta=0")
    methods: dict[str, dict[str, float]]
    intervals: dict[str, dict[str, Estimate]]
    paired_tests: dict[str, list[PairedTest]]
    proj_degrees: ProjDegrees
    loosely_connected: dict[str, float]
    """The share of hidden papers with delta up to 2, and of those, the shares with metadata in
    common with a seed."""
    differences: dict[str, dict[str, dict[str, int]]]
    """By slice: found in the first method's top 10 and not the second's, or all on the diagonal."""
    rank_correlations: dict[str, list[Correlation]]
    median_citations: dict[str, float | None]
    seconds: dict[str, dict[str, float]]


def slice_key(part: Slice) -> str:
    return part.suffix.strip() or "all"


def summarise(setting: Setting, results: Results) -> Summary:
    methods = results.methods
    intervals = {method: estimates(results.measures[method]) for method in methods}
    return Summary(
        setting=setting,
        queries=len(results.facts),
        methods=means(intervals),
        intervals=intervals,
        paired_tests={
            measure: paired_tests({method: results.measures[method][measure] for method in methods})
            for measure in TESTED_MEASURES
        },
        proj_degrees=_proj_degrees(results),
        loosely_connected=_loosely_connected(results),
        differences={slice_key(part): _differences(results, part) for part in (LOOSE, ALL)},
        rank_correlations={
            slice_key(part): _correlations(results, part) for part in (UNLINKED, ALL)
        },
        median_citations={
            it: typical(row.median_citations for row in results.outcomes[it]) for it in methods
        },
        seconds={method: time_figures(results.seconds(method)) for method in methods},
    )


def _proj_degrees(results: Results) -> ProjDegrees:
    degrees = results.proj_degrees.clip(max=MOST_PROJ_DEGREE)
    counts = np.bincount(degrees).tolist()
    recall = {}
    for method in results.methods:
        found = np.bincount(degrees, results.answers(method).rank <= 10).tolist()
        recall[method] = [hits / n if n else None for hits, n in zip(found, counts, strict=True)]
    return ProjDegrees(counts, recall)


def _loosely_connected(results: Results) -> dict[str, float]:
    loose = [paper for paper in results.hidden if paper.delta <= LOOSE.most]
    shares = {"of hidden papers": len(loose) / len(results.hidden)}
    if loose:
        shares |= {
            kind: sum(kind in it.shares for it in loose) / len(loose) for kind in ENTITY_KINDS
        }
    return shares


def _differences(results: Results, part: Slice) -> dict[str, dict[str, int]]:
    found = {method: results.answers(method, part).rank <= 10 for method in results.methods}
    return {
        first: {
            second: int((hits if first == second else hits & ~other).sum())
            for second, other in found.items()
        }
        for first, hits in found.items()
    }


def _correlations(results: Results, part: Slice) -> list[Correlation]:
    """Highest first. Unranked papers tie for last, and a method that ties them all is left out."""
    order = {}
    for method in results.methods:
        _, group, sizes = np.unique(
            results.answers(method, part).rank, return_inverse=True, return_counts=True
        )
        if len(sizes) > 1:
            order[method] = (np.cumsum(sizes) - sizes / 2)[group]
    pairs = [
        # Rounded, since the last bits depend on the processor's vector instructions.
        Correlation(first, second, round(float(np.corrcoef(order[first], order[second])[0, 1]), 9))
        for first, second in combinations(order, 2)
    ]
    return sorted(pairs, key=lambda pair: -pair.spearman)
