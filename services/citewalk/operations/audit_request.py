"""Builds the request for an audit from a manuscript or a bibliography."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from citewalk.core import limits
from citewalk.core.entry import Bibliography
from citewalk.core.validation import parse, plain
from citewalk.documents.bibliography.readers.content import read_start
from citewalk.documents.manuscripts import Manuscript
from citewalk.documents.manuscripts.cited_keys import has_exact_keys
from citewalk.documents.manuscripts.manuscript import Marker
from citewalk.documents.manuscripts.usage import CitationsAndEntries, citations_and_entries
from citewalk.documents.references import bibliographies_in, manuscript_or_list
from citewalk.operations.messages.audit import (
    GAP,
    AuditRequest,
    DraftCitation,
    DraftMarker,
    DraftParagraph,
)


def audit_request(
    source: Path | Manuscript | Bibliography,
    bibliographies: Sequence[Path | Bibliography],
    fields: Mapping[str, Any],
    name: str = "",
) -> AuditRequest:
    """`bibliographies` follow the draft's own. `name` is for a manuscript that has no file."""
    read = manuscript_or_list(source) if isinstance(source, Path) else source
    if isinstance(read, Bibliography):
        more = (bibliographies_in(it) if isinstance(it, Path) else [it] for it in bibliographies)
        found: dict[str, Any] = {"bibliographies": [read, *chain.from_iterable(more)]}
    else:
        found = _of_manuscript(read, list(map(_unread, bibliographies)), name)
    given = {name: value for name, value in fields.items() if value is not None}
    return parse(plain(found | given), AuditRequest)


def lacks_bibliography(request: AuditRequest) -> bool:
    """Whether references go unchecked because a file is missing or could not be read."""
    is_unread = any(it.problems and not it.entries for it in request.bibliographies)
    if request.has_all_entries or not is_unread:
        return False
    keys = {entry.key.casefold() for it in request.bibliographies for entry in it.entries}
    cited = {it.key.casefold() for it in request.citations} - {GAP}
    return bool(cited - keys - {"*"}) if keys else bool(cited or not request.paragraphs)


def _unread(file: Path | Bibliography) -> Bibliography:
    """Entries would have lost what links them, such as `crossref`."""
    if isinstance(file, Bibliography):
        return file
    return Bibliography(name=str(file), content=read_start(file, limits.BIBLIOGRAPHY_BYTES + 1))


def _of_manuscript(
    manuscript: Manuscript, given: Sequence[Bibliography], name: str
) -> dict[str, Any]:
    usage = citations_and_entries(manuscript, given)
    cited = [(it.key, it.span) for it in usage.citations]
    cited += [(GAP, it.span) for it in manuscript.gaps]
    return {
        "bibliographies": usage.bibliographies,
        "title": manuscript.title,
        "abstract": manuscript.abstract,
        "paragraphs": list(_paragraphs(manuscript, usage, name)),
        "citations": [
            DraftCitation(key=key, file=str(span.file or name), line=span.line)
            for key, span in cited
        ],
        "has_all_citations": usage.has_all_citations,
        "has_all_entries": usage.has_all_entries,
        "has_exact_keys": has_exact_keys(manuscript),
    }


def _paragraphs(
    manuscript: Manuscript, usage: CitationsAndEntries, name: str
) -> Iterator[DraftParagraph]:
    entries = (entry for it in usage.bibliographies for entry in it.entries)
    places: dict[str, int] = {}
    for place, entry in enumerate(entries):
        places.setdefault(entry.key, place)
    places = {key.casefold(): place for key, place in reversed(places.items())} | places
    places = {alias: places[key] for alias, key in usage.aliases.items() if key in places} | places
    heading = ""
    for it in manuscript.paragraphs:
        if it.level:
            heading = it.text[: limits.HEADING_CHARACTERS]
        elif it.part == "body":
            file = str(it.span.file or name)
            markers = [_marker(marker, places) for marker in it.markers]
            yield DraftParagraph(
                text=it.text, file=file, line=it.span.line, markers=markers, heading=heading
            )


def _marker(marker: Marker, places: Mapping[str, int]) -> DraftMarker:
    keyed = (places.get(key, places.get(key.casefold())) for key in marker.keys)
    entries = dict.fromkeys([*marker.entries, *(it for it in keyed if it is not None)])
    return DraftMarker(offset=marker.offset, entries=list(entries), line=marker.line)
