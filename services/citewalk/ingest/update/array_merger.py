"""Merges one array of a snapshot with the same array of a part, under new numbers."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citewalk import _native
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build.array_writer import ArrayWriter
from citewalk.ingest.update.numbering import ABSENT, Numbering

ITEMS_AT_ONCE = 1 << 18
"""Few enough to stay in the cache while they are written and hashed."""


@dataclass(frozen=True)
class ArrayMerger:
    """An array that one side lacks counts as having empty rows there."""

    base: Snapshot
    part: ArrayStore
    writer: ArrayWriter

    def with_part(self, arrays: dict[str, NDArray[Any]]) -> "ArrayMerger":
        return replace(self, part=ArrayStore(arrays))

    def values(self, name: str, rows: Numbering, width: int = 1) -> None:
        sides = (store.array(name).reshape(-1, width) for store in (self.base, self.part))
        self.writer.values(
            name, self.base.manifest.files[f"{name}.bin"].dtype, rows.pick(*sides).ravel()
        )

    def strings(self, name: str, rows: Numbering) -> None:
        with self.writer.open_rows(name) as column:
            for base, part in self._slices(name, "text", np.uint8, rows):
                column.append(*_native.merge_bytes(base, part)[:2])

    def matrix(
        self,
        name: str,
        rows: Numbering,
        columns: Numbering,
        *,
        items: str = "targets",
        rising: bool = True,
    ) -> None:
        """It may have `counts`. Unless `rising`, a row keeps its order and its repeats."""
        counted = f"{name}.counts"
        counts = [it.array(counted) if counted in it else None for it in (self.base, self.part)]
        with self.writer.open_rows(name, items, "<u4") as matrix, ExitStack() as stack:
            written = counted in self.base and stack.enter_context(self.writer.open(counted, "<f4"))
            for base, part in self._slices(name, items, np.uint32, rows):
                ends, targets, values = _native.merge_numbers(
                    (base, columns.of_base, counts[0]), (part, columns.of_part, counts[1]), rising
                )
                matrix.append(ends, targets)
                if written:
                    written.append(values)

    def _slices(
        self, name: str, items: str, dtype: type, rows: Numbering
    ) -> Iterator[list[tuple[NDArray[Any], NDArray[Any], Numbers]]]:
        sides = [
            (store.array(f"{name}.offsets"), store.array(f"{name}.{items}"), own)
            if f"{name}.offsets" in store
            else (np.zeros(1, np.uint64), np.empty(0, dtype), np.full(len(own), ABSENT))
            for store, own in ((self.base, rows.in_base), (self.part, rows.in_part))
        ]
        count = len(rows.in_base)
        step = max(1, ITEMS_AT_ONCE * count // max(1, count, sides[0][1].nbytes // 4))
        for start in range(0, count, step):
            yield [(offsets, values, own[start : start + step]) for offsets, values, own in sides]
