"""What a method is: typed parameters, a family, and a function that scores."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar, get_args

from msgspec import Struct

from citewalk._native import Matrix
from citewalk.corpus.arrays import Sparse, among
from citewalk.corpus.view import View
from citewalk.methods.query import Query

Family = Literal["walk", "neighbourhood", "metadata", "context", "fusion", "catalog"]
FAMILIES: tuple[Family, ...] = get_args(Family)
Needs = Literal["seeds", "text", "passage"]

MOST_DAMPING = 0.99


class Params(Struct, frozen=True, kw_only=True):
    """A method's parameters. Annotate each with `msgspec.Meta(ge=, le=, description=)`."""


P = TypeVar("P", bound=Params)


@dataclass(frozen=True)
class Method(Generic[P]):
    """A way to score papers for a query.

    `score` gives the papers of the view that score something, in any order, and may include the
    seeds. It leaves filters, versions, ties and reasons to its caller.
    """

    name: str
    family: Family
    """Decides which queue, and so which workers, serve it."""
    summary: str
    params: type[P]
    score: Callable[[View, Query, P], Sparse]
    needs: Needs = "seeds"
    """The part of a query that it cannot do without.

    `recommend` gives seeds and text about the work, and `cite` a passage.
    """
    uses_depth: bool = False
    """Whether, outside exact mode, only the first `Query.depth` papers can be trusted."""
    why_unusable: Callable[[View, Query, P], str | None] | None = None
    """Gives a reason to show in place of a list, if its scores would mean nothing."""
    score_together: Callable[[list[tuple[View, Query]], P], Iterator[Sparse]] | None = None
    """A faster way to score several queries, with the same results."""
    uses_text: bool = False
    """Whether it reads `Query.about`. Then it can do without seeds if there is text."""


def spread(vector: Sparse, *path: Matrix) -> Sparse:
    """The vector times each matrix in turn: the weighted count of paths to each end."""
    for matrix in path:
        vector = Sparse(*matrix.spread(vector))
    return vector


def added(first: Sparse, second: Sparse) -> Sparse:
    only_second = second.where(~among(second.numbers, first.numbers))
    return Sparse(first.numbers, first.values + second.at(first.numbers)).joined(only_second)
