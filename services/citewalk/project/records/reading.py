"""Reads a database export with the bibliography readers, keeping abstracts and keywords."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citewalk.core import limits
from citewalk.core.entry import Bibliography, Entry
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.problems import problem_notices
from citewalk.documents.bibliography.readers.decisions import Decision
from citewalk.documents.bibliography.readers.extras import EntryWithExtras, Extras, with_extras
from citewalk.documents.bibliography.readers.formats import items_in
from citewalk.documents.bibliography.readers.markup import plain_text
from citewalk.documents.bibliography.readers.records import (
    MISSING_VALUES,
    Problem,
    UnreadableError,
)
from citewalk.documents.bibliography.readers.screening import Notice, Screened, within_row_limit
from citewalk.project.records.record import Record

_NO_ABSTRACT = re.compile(r"\W*+(?:no abstract(?: is)?(?: available)?|abstract|-)?\W*+", re.I)
_BLOCK_TAG = re.compile(r"</?(?:jats:)?(?:p|br|h[1-6]|sec|title|div)(?: [^<>]{0,200}+)?/?>", re.I)
_MEETING_ABSTRACT = re.compile(r"(?:conference|meeting|congress)[ -]?abstract|^abst$", re.I)
_ERRATUM = re.compile(r"\berratum\b|retraction of publication|^correction\b", re.I)
_DATABASES = {
    "Embase": "embase",
    "MEDLINE": "medline",
    "PubMed": r"pubmed|^nlm$",
    "Scopus": "scopus",
    "Web of Science": r"web of science|^wos\b",
    "PsycINFO": "psycinfo",
}
_NAME_CHARACTERS = 100


class Row(NamedTuple):
    """A record, with what its file says of its screening."""

    record: Record
    decision: Decision
    extras: Extras


class Export(NamedTuple):
    rows: list[Row]
    unread: int
    notices: list[str]


def read_export(content: bytes, name: str) -> Export:
    """Every record, whatever its label. Raises InvalidInputError if there is none."""
    rows: list[Row] = []
    problems: list[str] = []
    remarks: list[str] = []
    try:
        with with_extras():
            for item in within_row_limit(items_in(content, name, None)):
                found = item.read() if isinstance(item, Screened) else item
                if isinstance(found, Notice):
                    remarks.append(found.text)
                elif isinstance(found, Problem):
                    problems.append(str(found))
                elif row := _row(found, item.decision if isinstance(item, Screened) else None):
                    rows.append(row)
                else:
                    cause = "it has no title, abstract or identifier"
                    problems.append(str(Problem(found.line, cause, found.key)))
    except UnreadableError as error:
        raise InvalidInputError(f"{name} {error}") from None
    notices = problem_notices([Bibliography(name=name, problems=remarks + problems)])
    if not rows:
        raise InvalidInputError(" ".join([f"{name} has no records.", *notices[:1]]))
    return Export(rows, len(problems), notices)


def _row(entry: Entry, decision: Decision | None) -> Row | None:
    extras, types = Extras(), [""]
    if isinstance(entry, EntryWithExtras):
        extras, types = entry.extras, [it[: limits.FIELD_CHARACTERS] for it in entry.stated_types]
    fields = {name: getattr(entry, name) for name in Entry.__struct_fields__}
    fields["title"] = entry.title or entry.text
    if any(map(_ERRATUM.search, types)):
        fields["type"] = "erratum"
    record = Record(
        **fields,
        abstract=tidy_abstract(extras.abstract),
        keywords=list(dict.fromkeys(_keywords(extras)))[: limits.RECORD_KEYWORDS],
        database=_database(extras.database),
        is_meeting_abstract=any(map(_MEETING_ABSTRACT.search, types)),
    )
    is_known = record.id or record.doi or record.arxiv or record.pmid
    is_usable = is_known or record.title or record.abstract
    return Row(record, decision or "undecided", extras) if is_usable else None


def tidy_abstract(text: str) -> str:
    """On one line and without markup. Empty for "[No abstract available]" and the like."""
    longest = limits.ABSTRACT_CHARACTERS
    text = plain_text(_BLOCK_TAG.sub(" ", text[: 2 * longest]), longest).strip()
    return "" if text in MISSING_VALUES or _NO_ABSTRACT.fullmatch(text) else text


def _keywords(extras: Extras) -> Iterator[str]:
    for value in extras.keywords:
        # ASReview has written a list as Python prints it.
        is_list = value.startswith("['") and value.endswith("']")
        words = value[2:-2].split("', '") if is_list else re.split("[;\n]", value)
        for word in words[: limits.RECORD_KEYWORDS]:
            word = plain_text(word.replace("*", ""), 2 * _NAME_CHARACTERS).strip(" ./")
            if word and word not in MISSING_VALUES and word != "[]":
                yield word


def _database(name: str) -> str:
    """One name for "Ovid MEDLINE(R) ALL <1946 to ...>" and the like."""
    name = plain_text(name, _NAME_CHARACTERS)
    known = (it for it, pattern in _DATABASES.items() if re.search(pattern, name, re.IGNORECASE))
    return next(known, "" if name in MISSING_VALUES else name.partition(" <")[0])
