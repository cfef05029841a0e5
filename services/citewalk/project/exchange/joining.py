"""Joins a project's records to its decisions."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import asdict, replace

from citewalk.core.entry import Entry
from citewalk.project.decisions import Decision
from citewalk.project.records.duplicates import RecordIndex
from citewalk.project.records.record import Record


class Joined(NamedTuple):
    inside: dict[str, Decision]
    """By the id of the record's work."""
    outside: list[Decision]
    """On papers that are none of the records."""


def join(index: RecordIndex, decisions: Sequence[Decision]) -> Joined:
    """If a work has two decisions, as after a later file merged two records, the later counts."""
    joined = Joined({}, [])
    for decision in decisions:
        if (work := index.find(as_record(decision.paper))) is None:
            joined.outside.append(decision)
            continue
        earlier = joined.inside.get(work, decision)
        note = "\n".join(dict.fromkeys(filter(None, (earlier.note, decision.note))))
        joined.inside[work] = replace(max(earlier, decision, key=lambda it: it.time), note=note)
    return joined


def as_record(paper: Entry) -> Record:
    return replace(Record(**asdict(paper)), title=paper.title or paper.text)
