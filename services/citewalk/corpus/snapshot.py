"""An open snapshot: one immutable version of a corpus, as memory-mapped arrays."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from citewalk._native import Matrix, Strings
from citewalk.corpus.array_store import ArrayStore, map_arrays
from citewalk.corpus.arrays import Numbers, grouped, numbers
from citewalk.corpus.manifest import Manifest
from citewalk.corpus.text.index import TextIndex
from citewalk.corpus.text.texts import Texts
from citewalk.corpus.title_index import TitleIndex
from citewalk.corpus.vectors import Vectors

EntityKind = Literal["authors", "venues", "keywords"]
ENTITY_KINDS: tuple[EntityKind, ...] = get_args(EntityKind)

UNDATED = 2**31 - 1
"""The day of a paper with no date and no year, which sorts after every real one."""
NO_YEAR = 0
NO_COUNT = -1
BYLINE_SEPARATOR = "\x1f"
TEXT_DETAILS = ("type", "volume", "issue", "pages", "publisher", "open_access_url")


@dataclass(frozen=True)
class Entities:
    """Authors, venues, keywords or outside works, numbered in order of first appearance."""

    count: int
    names: Strings
    of_paper: Matrix
    papers: Matrix


class Snapshot(ArrayStore):
    """A whole corpus, with papers numbered by day and then by id. Methods read it by a `View`."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        super().__init__(map_arrays(folder, manifest.files))
        self.id = folder.name
        self.folder = folder
        self.manifest = manifest
        self.days: NDArray[np.int32] = self.array("days")
        self.years: NDArray[np.int32] = self.array("years")
        self.retracted: NDArray[np.uint8] = self.array("retracted")
        self.size = len(self.days)
        self.ids = self.strings("ids")
        self.dois = self.strings("dois")
        self.arxiv_ids = self.strings("arxiv_ids")
        self.pmids = self.strings("pmids")
        # Sorted, and each of "arxiv:ID", "pmid:ID", "doi:DOI" or a merged record's id.
        self.aliases = self.strings("aliases")
        self.title_index = TitleIndex(self, self.size)
        # Each paper's published version, which is mostly itself.
        self.works: Numbers = self.array("works")
        self.versions = self.matrix("versions", self.size)
        self.has_versions = bool(len(self.array("versions.targets")))
        self.titles = self.strings("titles")
        self.abstracts = self.strings("abstracts")
        self.references = self.matrix("references", self.size)
        self.citers = self.matrix("citers", self.size)
        self.links = self.matrix("links", self.size)
        self.entities = {kind: self._entities(kind) for kind in ENTITY_KINDS}
        # Works that are cited but are not in the corpus. Not every snapshot lists them.
        self.outside = self._entities("outside") if "outside.names.offsets" in self else None
        self.text = TextIndex(Texts(self), self)
        self.vectors = Vectors(self, manifest) if "vectors.values" in self else None
        # A link once for each context, and at least once.
        self.mentions = (
            self.matrix("mentions", self.size) if "mentions.offsets" in self else self.links
        )
        # Authors in the order and with the repeats of the paper's own list.
        self._bylines = self.strings("bylines")
        self._details = {
            name: self.strings(f"details.{name}")
            for name in TEXT_DETAILS
            if f"details.{name}.offsets" in self
        }

    @property
    def citation_count(self) -> int:
        return len(self.array("references.targets"))

    @property
    def notices(self) -> list[str]:
        """Notices for every answer from it, such as that its harvest was cut short."""
        if "notices.offsets" not in self:
            return []
        return self.strings("notices").take(numbers(range(self.count("notices"))))

    def _entities(self, kind: str) -> Entities:
        count = self.count(f"{kind}.names")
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

    def details(self, papers: Numbers) -> list[dict[str, Any]]:
        """Each paper's publication details by name, less those that no paper has."""
        columns: dict[str, list[Any]] = {
            name: column.take(papers) for name, column in self._details.items()
        }
        if "details.worldwide_citations" in self:
            counts = self.array("details.worldwide_citations")[papers].tolist()
            columns["worldwide_citations"] = [it if it > NO_COUNT else None for it in counts]
        return [
            {name: column[place] for name, column in columns.items()}
            for place in range(len(papers))
        ]

    def with_versions(self, papers: Numbers) -> Numbers:
        return np.union1d(papers, self.versions.entries(papers)[1])

    def bylines(self, papers: Numbers) -> list[list[str]]:
        return [line.split(BYLINE_SEPARATOR) if line else [] for line in self._bylines.take(papers)]
