"""What a method is: typed parameters, a family, and a function that scores."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar, get_args

from msgspec import Struct

from citewalk._native import Deadline, Matrix
from citewalk.corpus.arrays import Sparse, among

Family = Literal["walk", "neighbourhood", "metadata", "context", "fusion", "catalog"]
FAMILIES: tuple[Family, ...] = get_args(Family)

MOST_DAMPING = 0.99
LEAST_DEPTH = 50
"""Lists up to this long are computed alike, so a shorter one is the start of a longer one."""


class Params(Struct, frozen=True, kw_only=True):
    """Each field is annotated with `msgspec.Meta`, which gives its bounds and description."""


P = TypeVar("P", bound=Params)
Source = TypeVar("Source")
Asked = TypeVar("Asked")


@dataclass(frozen=True)
class CandidateFilter:
    """The engine's filters and count, for a method that scores only candidates of its choice."""

    keep: Callable[[Sparse], Sparse]
    count: int


@dataclass(frozen=True)
class Query:
    seeds: Sparse
    """Papers in the view in rising order, with weights whose mean is one."""
    exact: bool
    depth: int
    """How many of the best papers, seeds included, an approximation must get right."""
    deadline: Deadline
    wanted: CandidateFilter | None = None

    @property
    def restart(self) -> Sparse:
        """The seeds, with weights that sum to one."""
        return self.seeds.scaled(1 / len(self.seeds.numbers))


@dataclass(frozen=True)
class Method(Generic[Source, Asked, P]):
    """Scores a `Query` in a `View`, or a `Passage` in a `Library`.

    It gives the papers that score something, and may include the seeds.
    """

    name: str
    family: Family
    summary: str
    params: type[P]
    score: Callable[[Source, Asked, P], Sparse]
    uses_depth: bool = False
    """Whether, outside exact mode, only the first `Query.depth` papers can be trusted."""
    why_unusable: Callable[[Source, Asked, P], str | None] | None = None
    """Says why its scores would mean nothing to a person, if they would."""
    score_together: Callable[[list[tuple[Source, Asked]], P], Iterator[Sparse]] | None = None
    """Gives what `score` would for each, sooner."""


def spread(vector: Sparse, *path: Matrix) -> Sparse:
    """The vector times each matrix in turn: the weighted count of paths to each end."""
    for matrix in path:
        vector = Sparse(*matrix.spread(vector))
    return vector


def added(first: Sparse, second: Sparse) -> Sparse:
    only_second = second.where(~among(second.numbers, first.numbers))
    return Sparse(first.numbers, first.values + second.at(first.numbers)).joined(only_second)
