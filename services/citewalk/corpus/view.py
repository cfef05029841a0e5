"""A snapshot as it stood on some day. A view copies nothing."""

import math
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np

from citewalk._native import Budget, Matrix
from citewalk.core.errors import InvalidInputError
from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.snapshot import UNDATED, Entities, EntityKind, Snapshot


@dataclass(frozen=True)
class View:
    """The papers numbered below `end`, less `left_out`, and the citations among them."""

    snapshot: Snapshot
    end: int
    left_out: int | None = None
    budget: Budget | None = None
    """Bounds what each step reads through this view's matrices."""

    @classmethod
    def present(cls, snapshot: Snapshot) -> "View":
        return cls(snapshot, snapshot.size)

    @classmethod
    def as_of(cls, snapshot: Snapshot, paper: int) -> "View":
        """What the paper's authors could have known: nothing later, and not the paper itself."""
        day = snapshot.days[paper]
        if day == UNDATED:
            [paper_id] = snapshot.ids.take(numbers([paper]))
            raise InvalidInputError(
                f"{paper_id!r} has no date or year, so there is no view as of it. "
                "Name a dated paper."
            )
        return cls(snapshot, int(np.searchsorted(snapshot.days, day, side="right")), paper)

    def with_budget(self, budget: Budget) -> "View":
        return View(self.snapshot, self.end, self.left_out, budget)

    @property
    def prefix(self) -> tuple[int, int | None]:
        return self.end, self.left_out

    def __contains__(self, paper: int) -> bool:
        return paper < self.end and paper != self.left_out

    def papers(self) -> Numbers:
        everything = np.arange(self.end, dtype=np.uint32)
        return everything if self.left_out is None else everything[everything != self.left_out]

    @cached_property
    def day(self) -> int:
        """Its today: the day of the paper that it is as of, or when citing all but stopped.

        The very last paper would not do, since a few always carry a future or mistyped date.
        """
        days = self.snapshot.days[: self.end]
        last = int(np.searchsorted(days, np.int32(UNDATED))) - 1
        cited_so_far = self.snapshot.array("references.offsets")[1 : last + 2]
        if self.left_out is None and last >= 0 and cited_so_far[-1]:
            nearly_all = np.uint64(math.ceil(int(cited_so_far[-1]) * 0.999))
            last = min(last, int(np.searchsorted(cited_so_far, nearly_all)))
        return int(days[last]) if last >= 0 else 0

    @property
    def year(self) -> int:
        return int(np.datetime64(self.day, "D").astype("datetime64[Y]").astype(int)) + 1970

    def citers_until(self, years_ago: float) -> Matrix:
        """Only the citations that were made by then."""
        last = np.int32(self.day - round(years_ago * 365.25))
        end = int(np.searchsorted(self.snapshot.days[: self.end], last, side="right"))
        return self.citers.within(columns=(end, self.left_out))

    def span_of_years(self, first: int, last: int) -> tuple[int, int]:
        """The first number, and one past the last, of the papers whose day is in these years."""
        days = [(day - date(1970, 1, 1)).days for day in (date(first, 1, 1), date(last, 12, 31))]
        bounds = np.array([days[0], days[1] + 1], np.int32)
        start, end = np.searchsorted(self.snapshot.days[: self.end], bounds).tolist()
        return start, end

    @cached_property
    def references(self) -> Matrix:
        return self.restrict(self.snapshot.references)

    @cached_property
    def citers(self) -> Matrix:
        return self.restrict(self.snapshot.citers)

    @cached_property
    def links(self) -> Matrix:
        """Citations in either direction. Two papers that cite each other share one link."""
        return self.restrict(self.snapshot.links)

    def restrict(self, between_papers: Matrix) -> Matrix:
        return between_papers.within(rows=self.prefix, columns=self.prefix, budget=self.budget)

    def entities(self, kind: EntityKind) -> Entities:
        return self._restrict_entities(self.snapshot.entities[kind])

    @cached_property
    def outside(self) -> Entities | None:
        """The works that its papers cite but that are not in the corpus, if any are known."""
        return self.snapshot.outside and self._restrict_entities(self.snapshot.outside)

    def _restrict_entities(self, whole: Entities) -> Entities:
        return Entities(
            whole.count,
            whole.names,
            of_paper=whole.of_paper.within(rows=self.prefix, budget=self.budget),
            papers=whole.papers.within(columns=self.prefix, budget=self.budget),
        )

    def author_venues(self, rows: Literal["of_author", "of_venue"]) -> tuple[Matrix, Numbers]:
        """The first paper of each author in each venue, labelled with the other of the two."""
        matrix = self.snapshot.matrix(f"stints.{rows}", self.snapshot.size)
        return matrix.within(columns=self.prefix), self.snapshot.array(f"stints.{rows}.labels")
