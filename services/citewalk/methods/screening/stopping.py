"""When screening may stop: the hypergeometric test of Callaghan and Müller-Hansen (2020).

"Statistical stopping criteria for automated screening in systematic reviews", Systematic Reviews 9,
https://doi.org/10.1186/s13643-020-01521-4. The last records read are taken as a random sample of
those that were unread before them. That is cautious as long as the ranking is no worse than chance.
"""

import math
from bisect import bisect_left

import numpy as np

from citewalk.corpus.arrays import Floats, Mask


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
    log_factorials = np.append(0, np.log(np.arange(1, unread + len(relevant) + 1)).cumsum())

    def log_choose(total: np.ndarray | int, chosen: np.ndarray | int) -> Floats:
        ways: Floats = log_factorials[total] - log_factorials[chosen]
        return ways - log_factorials[total - chosen]

    least = 1.0
    for hits, length in enumerate(lengths.tolist()):
        # A run has at most `hits` of the relevant records if at least `missed` of them are unread.
        wanted, total = hits + missed, unread + length
        left = np.arange(missed, min(wanted, unread) + 1)
        ways = log_choose(unread, left) + log_choose(length, wanted - left)
        least = min(least, float(np.exp(ways - log_choose(total, wanted)).sum()))
    return least


def more_needed(relevant: Mask, found: int, unread: int, recall: float, level: float) -> int:
    """How many more irrelevant records in a row would bring the p-value below the level."""

    def is_enough(more: int) -> bool:
        longer = np.append(relevant, np.zeros(more, bool))
        return p_value(longer, found, unread - more, recall) < level

    return bisect_left(range(unread), True, key=is_enough)
