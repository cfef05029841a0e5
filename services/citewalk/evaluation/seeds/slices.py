"""Slices by delta, a paper's number of links to the seeds."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from citewalk.corpus.arrays import Mask

DELTA_GROUPS = 7
"""Deltas 0 to 5 are told apart, as in the paper's Table 4, and the rest are one group."""


@dataclass(frozen=True)
class Slice:
    """Only papers whose delta is in this range are ranked, and looked for."""

    least: int
    most: int

    @property
    def suffix(self) -> str:
        if self == ALL:
            return ""
        return f" delta={self.most}" if self.least == self.most else f" delta<={self.most}"

    @property
    def title(self) -> str:
        if self == ALL:
            return "all papers"
        return f"δ = {self.most}" if self.least == self.most else f"δ ≤ {self.most}"

    def holds(self, groups: NDArray[Any]) -> Mask:
        return (groups >= self.least) & (groups <= self.most)


ALL = Slice(0, DELTA_GROUPS - 1)
UNLINKED = Slice(0, 0)
LOOSE = Slice(0, 2)

EACH_DELTA = [Slice(delta, delta) for delta in range(DELTA_GROUPS - 1)]
LOW_DELTA = [UNLINKED, Slice(0, 1), LOOSE]
RELEVANCE_SLICES = [ALL, UNLINKED, Slice(0, 4)]
