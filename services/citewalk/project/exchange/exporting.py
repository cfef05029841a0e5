"""Lists a project's records, and its other decided papers, with their decisions."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from citewalk.project.decisions import Decision
from citewalk.project.exchange.joining import as_record, join
from citewalk.project.exchange.labels import Labelled
from citewalk.project.records.duplicates import RecordIndex
from citewalk.project.records.record import Record, content_digest
from citewalk.project.records.storage import read_records, read_works

Abstracts = Callable[[Sequence[Decision]], Mapping[str, str]]
"""Gives papers' abstracts, by the ids of their decisions' events."""


def labelled_records(
    folder: Path, decisions: Sequence[Decision], wanted: Collection[str], abstracts: Abstracts
) -> list[Labelled]:
    """One for each work: the decided in the order of their times, and then the others."""
    files, records = read_records(folder)
    named = {it.name: it.database for it in files}
    works = {
        it.id: replace(it, database=named.get(it.file) or it.database)
        for it in read_works(folder)[0]
    }
    inside, outside = join(RecordIndex(records), decisions)
    outside = [it for it in outside if it.decision in wanted]
    known = abstracts(outside)
    decided = [(works[work], it) for work, it in inside.items() if it.decision in wanted]
    decided += [(_found_otherwise(it, known.get(it.event, "")), it) for it in outside]
    rows = [
        Labelled(
            record=record,
            decision=it.decision,
            note=it.note,
            source=it.source,
            time=it.time,
            columns=it.columns,
        )
        for record, it in sorted(decided, key=lambda pair: pair[1].time)
    ]
    if "undecided" in wanted:
        rows += [Labelled(record=it) for work, it in works.items() if work not in inside]
    return rows


def _found_otherwise(decision: Decision, abstract: str) -> Record:
    record = as_record(decision.paper)
    name = decision.id or record.id or (record.doi and f"doi:{record.doi}")
    name = name or f"record:{content_digest(record)}"
    return replace(record, id=name, abstract=abstract, method=decision.source or "unknown")
