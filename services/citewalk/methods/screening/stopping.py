"""When screening may stop: the hypergeometric test of Callaghan and Müller-Hansen (2020).

"Statistical stopping criteria for automated screening in systematic reviews", Systematic Reviews 9,
https://doi.org/10.1186/s13643-020-01521-4. The last records read are taken as a random sample of
those that were unread before them, which is cautious if the ranking is better than chance. Testing
after every record is not corrected for: docs/benchmarks.md says how often the promise held.
"""

import math
from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from citewalk.corpus.arrays import Floats, Mask, evenly_spaced

RUNS_TESTED = 100
"""So many of the shortest runs, and as many over all lengths. Testing fewer only adds caution."""


def p_value(relevant: Mask, found: int, unread: int, recall: float) -> float:
    """The p-value of the hypothesis that recall is below the target: the least of any last run.

    `relevant` has the decisions in the order of screening. `found` counts the included records,
    with any that were known beforehand.
    """
    # The fewest relevant records among the unread that would put recall below the target.
    missed = math.floor(found / recall + 1e-9) + 1 - found
    if missed > unread:
        return 0.0
    # Of the runs with equally many relevant records, the longest has the least p-value.
    lengths = np.append(np.flatnonzero(relevant[::-1]), len(relevant))
    every = np.arange(len(lengths), dtype=np.uint32)
    hits = np.union1d(every[:RUNS_TESTED], evenly_spaced(every[::-1], RUNS_TESTED)).astype(int)
    length, wanted, left = lengths[hits, None], hits[:, None] + missed, np.arange(missed)
    # A run would have had more hits if fewer than `missed` of the relevant records had been left.
    ways = _log_choose(unread, left) + _log_choose(length, wanted - left)
    more_hits = np.exp(ways - _log_choose(unread + length, wanted)).sum(axis=1)
    return max(1 - float(more_hits.max()), 0.0)


def more_needed(relevant: Mask, found: int, unread: int, recall: float, level: float) -> int:
    """How many more irrelevant records in a row would bring the p-value below the level."""

    def is_enough(more: int) -> bool:
        longer = np.append(relevant, np.zeros(more, bool))
        return p_value(longer, found, unread - more, recall) < level

    return bisect_left(range(unread), True, key=is_enough)


def _log_choose(total: NDArray[np.intp] | int, chosen: NDArray[np.intp]) -> Floats:
    """The logarithm of the binomial coefficient, which is -inf if more are chosen than exist."""
    ways: Floats = gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)
    return ways
