"""What a source hands to the builder, and what the builder reports back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import pyarrow as pa
from msgspec import Struct

EXAMPLES_KEPT = 1000

PAPER_SCHEMA = pa.schema(
    {
        "line": pa.int64(),
        "id": pa.string(),
        "title": pa.string(),
        "year": pa.int32(),
        "date": pa.date32(),
        "authors": pa.list_(pa.string()),
        "venue": pa.string(),
        "keywords": pa.list_(pa.string()),
        "references": pa.list_(pa.string()),
        "doi": pa.string(),
        "abstract": pa.string(),
        "body": pa.string(),
        "retracted": pa.bool_(),
    }
)

Progress = Callable[[str, float | None], None]
"""Told what is going on, and what share of that step is done if it is known."""


def no_progress(step: str, share: float | None) -> None:
    return None


class Skipped(Struct):
    """How many things of one kind were left out, and the first of them."""

    count: int = 0
    examples: list[str] = []

    def add(self, count: int, examples: Iterable[str]) -> None:
        self.count += count
        self.examples = [*self.examples, *examples][:EXAMPLES_KEPT]


@dataclass(frozen=True)
class Batch:
    """Some records from one file."""

    file: str
    papers: pa.Table
    broken: Skipped = field(default_factory=Skipped)


class ImportReport(Struct, kw_only=True):
    snapshot: str
    papers: int
    citations: int
    authors: int
    venues: int
    keywords: int
    undated_papers: int
    skipped: dict[str, Skipped]
