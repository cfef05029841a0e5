"""The figures of the naive Bayes paper's experiment."""

from itertools import combinations
from pathlib import Path
from statistics import NormalDist

import numpy as np
from msgspec import Struct

from citewalk.evaluation import exports
from citewalk.evaluation.measures import Estimate, estimates, means
from citewalk.evaluation.setting import Setting
from citewalk.evaluation.workload import write_lines
from citewalk.operations.messages.jobs import ROWS_FILE

K_VALUES = (1, 5, 10, 15, 20)
M_VALUES = (1, 5, 10, 20, 30, 50, 100, 200)
L_VALUES = (10, 20, 30, 50, 100, 200, 500, 1000)
SWEEP = [*((m, size) for size in (1000, 20) for m in M_VALUES), *((50, size) for size in L_VALUES)]
"""The m and l of Figures 1, 2 and 3."""


class BandSize(Struct, frozen=True):
    classes: int
    contexts: int


class Header(Struct, frozen=True):
    setting: Setting
    bands: dict[str, BandSize]


class ShardResult(Struct, frozen=True):
    band: str
    fold: int
    citing: list[str]
    cited: list[str]
    ranks: list[list[int]]
    """For each context: with the request's m and l, then with each of the sweep's. 0 is a miss."""
    seconds: list[list[float]]


class ZTest(Struct, frozen=True):
    """One-tailed, that the first band's error is the higher. It treats contexts as independent."""

    higher: str
    lower: str
    k: int
    z: float
    p: float


class SweepPoint(Struct, frozen=True):
    m: int
    l: int  # noqa: E741 (the paper's name)
    errors: list[float]
    """At each k."""


class Summary(Struct, frozen=True, kw_only=True):
    setting: Setting
    queries: int
    headline: list[str]
    bands: dict[str, BandSize]
    methods: dict[str, dict[str, float]]
    intervals: dict[str, dict[str, Estimate]]
    sweeps: dict[str, list[SweepPoint]]
    z_tests: list[ZTest]
    seconds: dict[str, dict[str, list[float]]]
    """By band, the median for each stage: the global one by m, and the local one by l."""


def write_results(
    folder: Path, header: Header, results: list[ShardResult], *, brief: bool
) -> Summary:
    missed, seconds = {}, {}
    for band in header.bands:
        ranks = np.concatenate([it.ranks for it in results if it.band == band])[..., None]
        missed[band] = (ranks == 0) | (ranks > np.array(K_VALUES))
        times = np.median(
            np.concatenate([it.seconds for it in results if it.band == band]), 0
        ).tolist()
        cut = 1 + len(M_VALUES)
        seconds[band] = {"words": times[:1], "global": times[1:cut], "local": times[cut:]}
    errors = estimates(
        {
            f"error@{k} {band}": misses[:, 0, place] * 1.0
            for band, misses in missed.items()
            for place, k in enumerate(K_VALUES)
        }
    )
    summary = Summary(
        setting=header.setting,
        queries=sum(map(len, missed.values())),
        headline=[f"error@10 {band}" for band in missed],
        bands=header.bands,
        methods=means({"naive-bayes": errors}),
        intervals={"naive-bayes": errors},
        sweeps={
            band: [
                SweepPoint(*it, row)
                for it, row in zip(SWEEP, misses.mean(0)[1:].tolist(), strict=True)
            ]
            for band, misses in missed.items()
        },
        z_tests=[_z_test(errors, pair, k) for pair in combinations(missed, 2) for k in K_VALUES],
        seconds=seconds,
    )
    exports.write_summary(folder, summary)
    if not brief:
        exports.write_estimates(folder, summary.intervals)
        write_lines(
            folder / ROWS_FILE,
            (
                {
                    "band": it.band,
                    "fold": it.fold,
                    "citing": a,
                    "cited": b,
                    "rank": ranks[0] or None,
                }
                for it in results
                for a, b, ranks in zip(it.citing, it.cited, it.ranks, strict=True)
            ),
        )
    return summary


def _z_test(errors: dict[str, Estimate], bands: tuple[str, str], k: int) -> ZTest:
    lower, higher = sorted(bands, key=lambda band: errors[f"error@{k} {band}"].mean)
    high, low = errors[f"error@{k} {higher}"], errors[f"error@{k} {lower}"]
    pooled = (high.mean * high.queries + low.mean * low.queries) / (high.queries + low.queries)
    spread = (pooled * (1 - pooled) * (1 / high.queries + 1 / low.queries)) ** 0.5
    z = (high.mean - low.mean) / spread if spread else 0.0
    return ZTest(higher, lower, k, z, NormalDist().cdf(-z))
