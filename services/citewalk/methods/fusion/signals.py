"""Helpers for signals: cheap scores that propose a learned ranker's candidates and features."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citewalk import _native
from citewalk.corpus.arrays import NONE, Floats, Numbers, Sparse
from citewalk.methods.fusion.model import Columns
from citewalk.methods.query import CandidateFilter


def best(signal: Sparse, count: int, skipped: Numbers = NONE) -> Sparse:
    return Sparse(*_native.top(signal, count, skipped))


def powered(signal: Sparse, power: float) -> Sparse:
    return Sparse(signal.numbers, signal.values**power)


def relative(signal: Sparse) -> Sparse:
    return signal.scaled(1 / (signal.values.max(initial=0) or 1))


def ratio(part: NDArray[Any], whole: NDArray[Any] | float) -> Floats:
    shares: Floats = part / np.maximum(whole, 1e-12)
    return shares


def propose(
    signals: Mapping[str, Sparse],
    quotas: Mapping[str, int],
    skipped: Numbers,
    candidates: CandidateFilter | None,
) -> list[Numbers]:
    """Each signal's best papers, and as many again that pass the request's filters."""
    proposed = [best(signals[name], quota, skipped).numbers for name, quota in quotas.items()]
    if candidates:
        for name, quota in quotas.items():
            more = max(quota, candidates.count * quota // max(quotas.values()))
            proposed.append(best(candidates.keep(signals[name]), more, skipped).numbers)
    return proposed


def distinct(proposed: Iterable[Numbers]) -> Numbers:
    return np.unique(np.concatenate(list(proposed)))


def signal_columns(signals: Mapping[str, Sparse], papers: Numbers, skipped: Numbers) -> Columns:
    """Three features for each signal: its value, and that over its best and its tenth best.

    Those are taken over all papers, so that a score does not depend on the other candidates.
    """
    columns: Columns = {}
    for name, signal in signals.items():
        values, leaders = signal.at(papers), best(signal, 10, skipped).values
        columns[name] = values
        columns[f"{name}/best"] = ratio(values, leaders.max(initial=0))
        columns[f"{name}/tenth"] = ratio(values, leaders[-1] if len(leaders) else 0)
    return columns
