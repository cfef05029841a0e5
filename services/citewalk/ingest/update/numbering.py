"""Numbers the papers, entities and words of a snapshot and of a built part together.

The numbers are those that an import of all the records would give.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import NONE, Mask, Numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build.columns import Digests
from citewalk.ingest.update.selection import NO_DIGESTS, positions_in

ABSENT = np.uint32(2**32 - 1)

Places = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Numbering:
    """Old and new numbers, in both directions. A thing without a counterpart has `ABSENT`."""

    in_base: Numbers
    in_part: Numbers
    of_base: Numbers
    of_part: Numbers

    @classmethod
    def interleaved(cls, kept: Mask, places: Places, added: Mask | None = None) -> "Numbering":
        """The base's kept items, and the part's added ones, each before the base's at its place."""
        part = np.arange(len(places)) if added is None else np.flatnonzero(added)
        base = np.flatnonzero(kept).astype(np.uint32)
        ahead = np.searchsorted(base, places[part].astype(np.uint32))
        in_base = np.insert(base, ahead, ABSENT)
        of_part = np.full(len(places), ABSENT)
        of_part[part] = ahead + np.arange(len(part))
        in_part, of_base = np.full(len(in_base), ABSENT), np.full(len(kept), ABSENT)
        in_part[of_part[part]] = part
        of_base[kept] = np.flatnonzero(in_base != ABSENT)
        return cls(in_base, in_part, of_base, of_part)

    def linking(self, base: Places, part: Places) -> "Numbering":
        """The same numbers, where each pair of items shares the number that one of them has."""
        linked = Numbering(*map(np.copy, (self.in_base, self.in_part, self.of_base, self.of_part)))
        new = np.minimum(self.of_base[base], self.of_part[part])
        linked.in_base[new], linked.in_part[new] = base, part
        linked.of_base[base] = linked.of_part[part] = new
        return linked

    def pick(self, base: NDArray[Any], part: NDArray[Any]) -> NDArray[Any]:
        """Values by new number, from the values of both sides."""
        if not len(base):
            return part[self.in_part]
        values = base.take(self.in_base, axis=0, mode="clip")
        values[self.of_part[self.of_part != ABSENT]] = part[self.of_part != ABSENT]
        return values


@dataclass(frozen=True)
class Union:
    """Named things that both sides may have, such as authors or words."""

    names: Numbering
    """Takes each from one side."""
    members: Numbering
    """Takes each from both."""


def every_string(store: ArrayStore, name: str) -> list[str]:
    return store.strings(name).take(np.arange(store.count(name), dtype=np.uint32))


def number_papers(base: Snapshot, part: Snapshot, selected: Mask) -> tuple[Numbering, Places]:
    """By day and then id. Also gives each of the part's papers its place among the base's."""
    starts, ends = (np.searchsorted(base.days, part.days, side=it) for it in ("left", "right"))
    spans = list(zip(starts.tolist(), ends.tolist(), strict=True))
    places = base.ids.places_of(None, every_string(part, "ids"), spans)
    return Numbering.interleaved(~selected, places), places


def number_sorted(base: ArrayStore, part: ArrayStore, name: str, kept: Mask) -> Union:
    """Of a sorted string column, the base's kept strings and all of the part's."""
    column, texts = base.strings(name), every_string(part, name)
    places = column.places_of(None, texts)
    inside = np.flatnonzero(places < len(kept))
    found = column.take(places[inside].astype(np.uint32))
    is_same = np.array([it == texts[at] for it, at in zip(found, inside, strict=True)], bool)
    shared = inside[is_same & kept[places[inside]]]
    added = np.ones(len(texts), bool)
    added[shared] = False
    names = Numbering.interleaved(kept, places, added)
    return Union(names, names.linking(places[shared], shared))


def first_columns(store: ArrayStore, name: str) -> Numbers:
    """Of a matrix without empty rows."""
    if f"{name}.offsets" not in store:
        return NONE
    return store.array(f"{name}.targets").take(store.array(f"{name}.offsets")[:-1].view(np.int64))


def first_unselected(base: Snapshot, name: str, selected: Mask) -> Numbers:
    """Each row's first paper that is not selected, or `ABSENT`."""
    first = first_columns(base, name).copy()
    rows = np.flatnonzero(selected[first])
    if len(rows):
        offsets, papers = base.array(f"{name}.offsets"), base.array(f"{name}.targets")
        at, ends = offsets[rows].astype(np.int64), offsets[rows + 1].astype(np.int64)
        while len(rows):
            at += 1
            first[rows] = np.where(at < ends, papers.take(at, mode="clip"), ABSENT)
            goes_on = (at < ends) & selected.take(first[rows], mode="clip")
            rows, at, ends = rows[goes_on], at[goes_on], ends[goes_on]
    return first


def number_entities(
    base: Snapshot, part: Snapshot, kind: str, papers: Numbering, places: Places
) -> tuple[Union, Numbers]:
    """By first paper, and among those of one paper as the side with that paper has them.

    That fails for an entity whose first paper is now a later one outside the part. Those papers
    are given too, and the numbering holds only if there are none.
    """
    selected, matrix = papers.of_base == ABSENT, f"{kind}.papers"
    first, remaining = first_columns(base, matrix), first_unselected(base, matrix, selected)
    first_in_part = first_columns(part, matrix)
    keys, own_keys = _keys(base, kind), _keys(part, kind)
    in_base = positions_in(keys, own_keys)
    in_part = pc.index_in(pa.array(keys[in_base]), pa.array(own_keys)).to_numpy()
    as_remaining = np.append(papers.of_base, ABSENT).take(remaining[in_base], mode="clip")
    part_leads = papers.of_part[first_in_part[in_part]] < as_remaining
    kept, added = remaining != ABSENT, np.ones(len(own_keys), bool)
    kept[in_base[part_leads]] = False
    added[in_part[~part_leads]] = False
    names = Numbering.interleaved(
        kept, np.searchsorted(first, places[first_in_part].astype(np.uint32)), added
    )
    return Union(names, names.linking(in_base, in_part)), remaining[kept & (remaining != first)]


def _keys(store: ArrayStore, kind: str) -> Digests:
    """What tells one entity from another: a dump's id, or else the name."""
    if f"source.{kind}" in store:
        return store.array(f"source.{kind}")
    has_any = f"{kind}.names.offsets" in store
    return store.strings(f"{kind}.names").digests() if has_any else NO_DIGESTS
