"""Selects the papers of a snapshot that an update has to build again.

They are the ones that it changes, and all whose arrays could differ as a result: papers that share
an identifier or a title with a selected one, and those whose references may now mean another work.
"""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import NONE, Mask, Numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build.columns import Digests
from citewalk.ingest.build.versions import MOST_VERSIONS

NO_DIGESTS: Digests = np.empty(0, np.uint64)


def positions_in(values: Digests, wanted: Digests) -> NDArray[np.intp]:
    """Where `values` has any of the wanted ones. A table of their low bits rules out most."""
    table = np.zeros(1 << 20, bool)
    table[wanted.view(np.uint32)[::2] & np.uint32(len(table) - 1)] = True
    likely = np.flatnonzero(table.take(values.view(np.uint32)[::2] & np.uint32(len(table) - 1)))
    is_wanted: Mask = np.asarray(pc.is_in(pa.array(values[likely]), pa.array(wanted)))
    return likely[is_wanted]


class DigestLists:
    """The digests of each paper's names, or of its keys."""

    def __init__(self, store: ArrayStore, name: str) -> None:
        self._offsets = store.array(f"source.{name}.offsets")
        self.digests: Digests = store.array(f"source.{name}.text").view(np.uint64)

    def owners(self, positions: NDArray[np.intp]) -> Numbers:
        at = positions.astype(np.uint64) * np.uint64(self.digests.itemsize)
        return (np.searchsorted(self._offsets, at, side="right") - 1).astype(np.uint32)

    def having(self, wanted: Digests) -> tuple[Digests, Numbers]:
        """Each wanted digest that a paper has, and that paper."""
        positions = positions_in(self.digests, wanted)
        return self.digests[positions], self.owners(positions)

    def of(self, papers: Numbers) -> tuple[Digests, Numbers]:
        """Each digest of these papers, and its paper."""
        starts, ends = (self._offsets[it].astype(np.intp) // 8 for it in (papers, papers + 1))
        lengths = ends - starts
        positions = (ends - np.cumsum(lengths)).repeat(lengths) + np.arange(lengths.sum())
        return self.digests[positions], papers.repeat(lengths)


def owner_counts(digests: Digests, papers: Numbers) -> NDArray[np.intp]:
    """For each pair, how many distinct papers the pairs give its digest to."""
    _, kinds = np.unique(digests, return_inverse=True)
    distinct = np.unique(kinds.astype(np.int64) << 32 | papers)
    return np.bincount(distinct >> 32)[kinds]


class Selection:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.names, self._keys = DigestLists(snapshot, "names"), DigestLists(snapshot, "keys")
        self.has: Mask = np.zeros(snapshot.size, bool)

    @property
    def papers(self) -> Numbers:
        return np.flatnonzero(self.has).astype(np.uint32)

    def add(self, papers: Numbers) -> bool:
        """Select the papers and those like them. Gives whether any is new."""
        is_any_new = False
        while len(papers := np.unique(papers[~self.has[papers]])):
            self.has[papers] = is_any_new = True
            digests = np.concatenate([self.names.of(papers)[0], self._keys.of(papers)[0]])
            names, owners = self.names.having(digests)
            further = [
                owners,
                self._keys.having(digests)[1],
                self.with_titles(self._snapshot.array("source.titles")[papers]),
                self.citing(np.unique(owners[owner_counts(names, owners) > 1])),
            ]
            papers = np.concatenate(further)
        return is_any_new

    def sharing(self, digests: Digests) -> Numbers:
        """The papers with any of these as a name or a key."""
        return np.concatenate([it.having(digests)[1] for it in (self.names, self._keys)])

    def with_titles(self, titles: Digests, built: Digests | None = None) -> Numbers:
        """Further papers with these titles, until a title has too many to be one work's.

        Where the selection has been built, it has to have that many there too.
        """
        every = self._snapshot.array("source.titles")
        papers = positions_in(every, titles)
        distinct, kinds = np.unique(every[papers], return_inverse=True)
        counts = np.bincount(kinds[self.has[papers]], minlength=len(distinct))
        if built is not None:
            built = np.sort(built)
            ends = np.searchsorted(built, distinct, side="right")
            counts = np.minimum(counts, ends - np.searchsorted(built, distinct))
        papers, kinds = papers[~self.has[papers]], kinds[~self.has[papers]]
        order = np.argsort(kinds, kind="stable")
        papers, kinds = papers[order], kinds[order]
        ahead = np.arange(len(kinds)) - np.searchsorted(kinds, kinds)
        return papers[counts[kinds] + ahead <= MOST_VERSIONS].astype(np.uint32)

    def citing(self, papers: Numbers) -> Numbers:
        return self._snapshot.citers.entries(papers)[1]

    def citing_outside(self, names: Digests) -> Numbers:
        """The papers that cite an outside work by one of these names."""
        if not self._snapshot.outside:
            return NONE
        works = positions_in(self._outside_names, names).astype(np.uint32)
        return self._snapshot.outside.papers.entries(works)[1]

    @cached_property
    def _outside_names(self) -> Digests:
        return self._snapshot.strings("outside.names").digests()

    def successors(self, part: Snapshot) -> tuple[Numbers, Numbers]:
        """The selected papers whose citations stay, and what each has become in the built part.

        Such a paper keeps its id and every name, and shares none of them before or after.
        """
        papers, own = self.papers, DigestLists(part, "names")
        found = part.ids.find(part.array("ids.order"), self._snapshot.ids.take(papers))
        successors = np.array([-1 if it is None else it for it in found], np.int64)
        names, owners = self.names.of(papers)
        places = np.searchsorted(papers, owners)
        new_names, new_owners = own.of(np.arange(part.size, dtype=np.uint32))
        is_sole = owner_counts(new_names, new_owners) == 1
        new_owner = dict(
            zip(new_names[is_sole].tolist(), new_owners[is_sole].tolist(), strict=True)
        )
        now = np.array([new_owner.get(name, -1) for name in names.tolist()], np.int64)
        successors[places[(now != successors[places]) | (owner_counts(names, owners) > 1)]] = -1
        return papers[successors >= 0], successors[successors >= 0].astype(np.uint32)
