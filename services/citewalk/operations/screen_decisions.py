"""The works that a request for screening names."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from citewalk._native import Deadline
from citewalk.core.entry import Bibliography
from citewalk.core.errors import NotFoundError
from citewalk.core.validation import some_of
from citewalk.corpus.arrays import Mask, Numbers, Sparse, numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.operations.messages.screen import ScreenRequest
from citewalk.operations.ranking.seeds import named_works

IDENTIFIERS_KEPT = 20_000
_NAMES_AT_ONCE = 500


@dataclass(frozen=True)
class Decisions:
    """Each work is the number of its published version. No work has two decisions."""

    included: Numbers
    excluded: Numbers
    skipped: Numbers
    order: Numbers
    """The works in the order of screening, each where it was first named."""
    is_record: Mask
    """For each paper of the corpus, whether it is one of the works to be screened."""
    has_pool: bool
    pool_names: list[str]
    notices: list[str]

    @classmethod
    def read(cls, snapshot: Snapshot, request: ScreenRequest, deadline: Deadline) -> "Decisions":
        notices: list[str] = []

        def works(names: list[str], files: list[Bibliography], called: str) -> Numbers:
            ids = _as_ids(snapshot, names, deadline)
            papers, more = named_works(snapshot, ids, files, called, deadline)
            notices.extend(more)
            return np.unique(snapshot.works[papers])

        included = works(request.included, request.included_bibliographies, "Included")
        excluded = works(request.excluded, request.excluded_bibliographies, "Excluded")
        skipped = works(request.skipped, request.skipped_bibliographies, "Skipped")
        if len(both := np.intersect1d(included, excluded)):
            notices.append(
                "Both included and excluded, perhaps in different versions, and taken as "
                f"included: {some_of(snapshot.ids.take(both))}."
            )
        excluded = np.setdiff1d(excluded, included)
        skipped = np.setdiff1d(skipped, np.append(included, excluded))

        found = _find(snapshot, request.order, deadline)
        if absent := [name for name, it in zip(request.order, found, strict=True) if it is None]:
            notices.append(
                "In the order of screening, but no identifier of a paper in the corpus, and left "
                f"out of the stopping test: {some_of(absent)}."
            )
        in_order = snapshot.works[numbers(it for it in found if it is not None)]
        order = numbers(dict.fromkeys(in_order.tolist()))

        is_record = np.zeros(snapshot.size, bool)
        if has_pool := bool(request.pool or request.pool_bibliographies):
            is_record[works(request.pool, request.pool_bibliographies, "In the pool")] = True
            if not is_record.any():
                raise NotFoundError(" ".join(["No paper of the pool was found.", *notices]))
        else:
            is_record[snapshot.works] = True
        return cls(included, excluded, skipped, order, is_record, has_pool, request.pool, notices)

    def is_open(self) -> Mask:
        """For each paper of the corpus, whether it is a record that may be listed."""
        is_open = self.is_record.copy()
        is_open[np.concatenate([self.included, self.excluded, self.skipped])] = False
        return is_open

    def as_listed(self, snapshot: Snapshot, ranked: Sparse, deadline: Deadline) -> Sparse:
        """The works in the versions that the pool's identifiers name, if any."""
        if not snapshot.versions.degrees(ranked.numbers).any():
            return ranked
        found = _find(snapshot, self.pool_names, deadline)
        named = numbers(it for it in found if it is not None)
        version_of = dict(zip(snapshot.works[named].tolist(), named.tolist(), strict=True))
        listed = numbers(version_of.get(it, it) for it in ranked.numbers.tolist())
        return Sparse(listed, ranked.values)


def _parts(names: list[str], deadline: Deadline) -> Iterator[list[str]]:
    """A request may have so many DOIs that finding them all takes longer than its deadline."""
    for start in range(0, len(names), _NAMES_AT_ONCE):
        deadline.check()
        yield names[start : start + _NAMES_AT_ONCE]


def _find(snapshot: Snapshot, names: list[str], deadline: Deadline) -> list[int | None]:
    parts = _parts(_as_ids(snapshot, names, deadline), deadline)
    return [paper for part in parts for paper in find_papers(snapshot, part)]


def _as_ids(snapshot: Snapshot, names: list[str], deadline: Deadline) -> list[str]:
    """With ids in place of the DOIs, URLs and the like that the corpus has."""
    id_of, order = _id_finder(snapshot), snapshot.array("ids.order")
    return [
        id_of(name) if paper is None and " " not in name else name
        for part in _parts(names, deadline)
        for name, paper in zip(part, snapshot.ids.find(order, part), strict=True)
    ]


@lru_cache(maxsize=2)
def _id_finder(snapshot: Snapshot) -> Callable[[str], str]:
    """Cached, since those are slow to find, and each request repeats the last one's decisions."""

    @lru_cache(maxsize=IDENTIFIERS_KEPT)
    def id_of(name: str) -> str:
        [paper] = find_papers(snapshot, [name])
        return name if paper is None else snapshot.ids.take(numbers([paper]))[0]

    return id_of
