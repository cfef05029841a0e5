"""Checks that a work on OpenAlex is a record's, and takes from it what the record lacks."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from citewalk.documents.bibliography.matching import contradicts, has_title_of
from citewalk.ingest.harvest.works import summarise
from citewalk.ingest.values import text_of_index
from citewalk.project.records.reading import tidy_abstract
from citewalk.project.records.record import Record
from citewalk.project.records.sameness import evidence
from citewalk.project.records.storage import Fetched
from citewalk.text.work_types import work_type

Json = dict[str, Any]


def answer_by_identifier(asking: Fetched, record: Record, work: Json | None) -> Fetched:
    """A supplement's DOI, or a wrong one, must not bring in another work's abstract."""
    if work is None or contradicts(record, _described(work)):
        return asking
    if record.is_meeting_abstract and not has_title_of(record, _described(work)):
        return asking
    return _answer(asking, record, work)


def answer_by_title(asking: Fetched, record: Record, works: list[Json]) -> Fetched:
    """The one work that would be merged with the record, if there is just one."""
    same = [it for it in works if evidence(record, _described(it))]
    # OpenAlex's expansion corpus has second records of many works.
    same = [it for it in same if not it.get("is_xpac")] or same
    return _answer(asking, record, same[0]) if len(same) == 1 else asking


def _answer(asking: Fetched, record: Record, work: Json) -> Fetched:
    summary = summarise(work)
    return replace(
        asking,
        openalex=summary.id,
        references=summary.references,
        retracted=work.get("is_retracted") is True,
        abstract="" if record.abstract else _abstract(work),
    )


def _abstract(work: Json) -> str:
    with suppress(msgspec.ValidationError):
        index = msgspec.convert(work.get("abstract_inverted_index"), dict[str, list[int]])
        return tidy_abstract(text_of_index(index) or "")
    return ""


def _described(work: Json) -> Record:
    def text(*path: str) -> str:
        value: object = work
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    return replace(
        Record(**asdict(summarise(work).as_entry())),
        venue=text("primary_location", "source", "display_name"),
        volume=text("biblio", "volume"),
        issue=text("biblio", "issue"),
        pages=text("biblio", "first_page"),
        type=work_type(text("type")[:100]) or "",
        abstract=_abstract(work),
    )
