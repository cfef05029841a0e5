"""Adds the papers that citation chasing found to a project's records."""

import hashlib
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import msgspec
from msgspec.structs import asdict

from citewalk.corpus.lookup import require_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.operations.messages.recommend import Paper
from citewalk.project.records.adding import Records
from citewalk.project.records.record import ExportFile, Record
from citewalk.project.shown import CHASING


def add_chased(folder: Path, number: int, snapshot: Snapshot, papers: Sequence[Paper]) -> int:
    """Adds a round's papers, which are in the snapshot, and says how many were there already.

    The caller holds the project's lock.
    """
    numbers = require_papers(snapshot, [it.id for it in papers], "These papers are")
    found = [
        Record(**asdict(paper.as_entry()), method=CHASING, abstract=abstract)
        for paper, abstract in zip(papers, snapshot.abstracts.take(numbers), strict=True)
    ]
    file = ExportFile(
        name=f"{CHASING}, round {number}",
        sha256=hashlib.sha256(msgspec.json.encode(found)).hexdigest(),
        added=date.today().isoformat(),
    )
    records = Records(folder)
    earlier = {it.id for it in records.index.records}
    works = records.add(file, found)
    records.save()
    return sum(it in earlier for it in works)
