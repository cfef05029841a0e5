"""Reads back the records that a snapshot keeps."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from citewalk.corpus.arrays import Numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build import record_blocks
from citewalk.ingest.build.line_counts import LineCounts
from citewalk.ingest.build.record_blocks import RecordBlocks
from citewalk.ingest.build.records import Batch
from citewalk.ingest.build.removed import read_removed
from citewalk.ingest.contexts import read_contexts
from citewalk.ingest.files import BLOCK_CHARACTERS
from citewalk.ingest.native import read_kept_papers


def is_stored_by_paper(snapshot: Snapshot) -> bool:
    return f"{record_blocks.NAME}.sizes" in snapshot


def last_updated(snapshot: Snapshot) -> date | None:
    """The day on which OpenAlex last changed one of its papers, if it knows."""
    day = int(snapshot.array("source.updated").max()) if "source.updated" in snapshot else 0
    return date(1970, 1, 1) + timedelta(day) if day else None


def stored_records(snapshot: Snapshot, papers: Numbers | None = None) -> Iterator[Batch]:
    """All its records, or those of some papers, and its lists of removed works."""
    if is_stored_by_paper(snapshot):
        blocks = RecordBlocks(snapshot)
        texts: Iterable[bytes]
        if papers is None:
            texts = (text[:-1] for text in blocks.texts(range(len(blocks.starts) - 1)))
        else:
            texts = blocks.of_papers(papers)
        records = read_kept_papers(Path("the corpus"), _line_blocks(texts))
    else:
        records = chain(
            read_kept_papers(snapshot.folder / "source.papers.bin"),
            read_contexts(snapshot.folder / "source.contexts.bin"),
        )
    return (replace(it, line_counts=LineCounts()) for it in chain(records, read_removed(snapshot)))


def _line_blocks(texts: Iterable[bytes]) -> Iterator[pa.Table]:
    lines: list[bytes] = []
    before = size = 0
    for text in chain(texts, [b""]):
        lines += text.splitlines()
        size += len(text)
        if lines and (size >= BLOCK_CHARACTERS or not text):
            places = np.arange(before, before := before + len(lines)) + 1
            yield pa.table({"line": places, "raw": pa.array(lines, pa.binary())})
            lines, size = [], 0
