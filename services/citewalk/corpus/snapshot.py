"""An open snapshot: memory-mapped arrays by name. docs/corpus.md describes them."""

import mmap
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from citewalk._native import Matrix, Strings
from citewalk.corpus.arrays import Numbers, grouped
from citewalk.corpus.manifest import Manifest
from citewalk.errors import CorpusError

EntityKind = Literal["authors", "venues", "keywords"]
ENTITY_KINDS: tuple[EntityKind, ...] = get_args(EntityKind)

UNDATED = 2**31 - 1
"""The day of a paper with no date and no year, which sorts after every real one."""
NO_YEAR = 0
BYLINE_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Entities:
    """Authors, venues or keywords, numbered in order of first appearance."""

    count: int
    names: Strings
    of_paper: Matrix
    papers: Matrix


class Snapshot:
    """Papers are numbered by day, then by id."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.id = folder.name
        self.folder = folder
        self.manifest = manifest
        # Everything is mapped now, so the snapshot outlives the removal of its folder.
        self._arrays = {
            name: _map(folder / name, entry.dtype) for name, entry in manifest.files.items()
        }

        self.days: NDArray[np.int32] = self.array("days")
        self.years: NDArray[np.int32] = self.array("years")
        self.retracted: NDArray[np.uint8] = self.array("retracted")
        self.size = len(self.days)
        self.ids = self.strings("ids")
        self.dois = self.strings("dois")
        self.titles = self.strings("titles")
        self.abstracts = self.strings("abstracts")
        self.references = self.matrix("references", self.size)
        self.citers = self.matrix("citers", self.size)
        self.links = self.matrix("links", self.size)
        self.entities = {kind: self._entities(kind) for kind in ENTITY_KINDS}
        # Authors in the order and with the repeats of the paper's own list.
        self._bylines = self.strings("bylines")

    @property
    def citation_count(self) -> int:
        return len(self.array("references.targets"))

    def array(self, name: str) -> NDArray[Any]:
        return self._arrays[f"{name}.bin"]

    def strings(self, name: str) -> Strings:
        return Strings(self.array(f"{name}.offsets"), self.array(f"{name}.text"))

    def matrix(self, name: str, columns: int) -> Matrix:
        return Matrix(self.array(f"{name}.offsets"), self.array(f"{name}.targets"), columns)

    def _entities(self, kind: EntityKind) -> Entities:
        count = len(self.array(f"{kind}.names.offsets")) - 1
        return Entities(
            count=count,
            names=self.strings(f"{kind}.names"),
            of_paper=self.matrix(f"{kind}.of_paper", count),
            papers=self.matrix(f"{kind}.papers", self.size),
        )

    def entity_names(self, kind: EntityKind, papers: Numbers) -> list[list[str]]:
        entities = self.entities[kind]
        positions, found = entities.of_paper.entries(papers)
        return grouped(positions, entities.names.take(found), len(papers))

    def bylines(self, papers: Numbers) -> list[list[str]]:
        return [line.split(BYLINE_SEPARATOR) if line else [] for line in self._bylines.take(papers)]


def _map(path: Path, dtype: str) -> NDArray[Any]:
    try:
        with path.open("rb") as file:
            if not path.stat().st_size:
                return np.empty(0, dtype)
            return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), dtype)
    except OSError as error:
        raise CorpusError(f"Cannot open {path}: {error.strerror}.") from None
