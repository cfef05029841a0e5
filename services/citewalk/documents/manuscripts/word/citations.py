"""Finds the citations that reference managers have put in a document, and their works."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from citewalk.core import limits
from citewalk.documents.manuscripts.word.content import Content, Field
from citewalk.documents.manuscripts.word.extraction import LINK
from citewalk.documents.manuscripts.word.field_codes import (
    Cited,
    FieldCodes,
    endnote_number,
    is_generated_list,
)
from citewalk.documents.manuscripts.word.package import DocumentError, Package
from citewalk.documents.manuscripts.word.works import Works

_SHOWN_CHARACTERS = 60
_BRACES = re.compile(r"\{[^{}\n]{4,2000}+\}")
_UNFORMATTED = re.compile(r"(?:(\d{4})[a-z]?|,) ?#(\d{1,9})(?!\w)")
# Google Docs keeps a citation as a link, and its data on the manager's server.
_LINKED_CITATION = re.compile(
    rf'{LINK}"?https://(?:www\.zotero\.org/google-docs/|paperpile\.com/c/)'
)


class Use(NamedTuple):
    """A field's citation of the work with this number."""

    field: Field
    work: int


@dataclass
class Citations:
    works: Works = field(default_factory=Works)
    uses: list[Use] = field(default_factory=list)
    markers: list[Field] = field(default_factory=list)
    """The rendered citations, also those without data."""
    generated_lists: list[Field] = field(default_factory=list)
    deleted: Works = field(default_factory=Works)
    """What deleted fields cited, which a generated list shows until it is refreshed."""
    problems: list[str] = field(default_factory=list)


def find_citations(package: Package, content: Content) -> Citations:
    found, codes = Citations(), FieldCodes(package)
    cited: list[tuple[Field, list[Cited]]] = []
    covered = count = 0
    for candidate in content.fields:
        code = codes.full_code(candidate.code)
        if _LINKED_CITATION.match(code):
            code = _transferred_code(content, candidate)
            if not code:
                found.markers.append(candidate)
        if is_generated_list(code):
            found.generated_lists.append(candidate)
        elif (works := codes.works(code, candidate.data, candidate.line)) is None:
            continue
        elif (count := count + max(len(works), 1)) > limits.DRAFT_CITATIONS:
            raise DocumentError(f"has over {limits.DRAFT_CITATIONS:,} citations. Split it up.")
        elif candidate.deleted:
            for entry in filter(None, (work.entry for work in works)):
                found.deleted.add(entry)
        # EndNote's inner field has only the data, which the outer one has been given.
        elif "EN.CITE.DATA" not in code[:30] or candidate.start < candidate.end:
            if works or candidate.start >= covered:
                cited.append((candidate, works))
            covered = max(covered, candidate.end)
    cited += _unformatted(content)
    cited.sort(key=lambda it: it[0].start)
    found.markers += [marker for marker, _ in cited]
    _number_works(found, cited, content.text)
    return found


def _transferred_code(content: Content, link: Field) -> str:
    """Zotero's "Switch word processors" puts each code in the text of a link."""
    is_code = content.text.startswith(("ITEM CSL_CITATION", "BIBL {"), link.start)
    return content.text[link.start : link.end] if is_code else ""


def _unformatted(content: Content) -> Iterator[tuple[Field, list[Cited]]]:
    """EndNote's temporary citations, such as `{Smith, 2001 #12; Li, 2003 #7}`."""
    for braces in _BRACES.finditer(content.text):
        if numbers := _UNFORMATTED.findall(braces[0]):
            index = bisect_right(content.paragraphs, braces.start(), key=lambda it: it.start) - 1
            works = [Cited(None, (), endnote_number(number, year)) for year, number in numbers]
            yield Field(*braces.span(), content.paragraphs[index].line, []), works


def _number_works(found: Citations, cited: list[tuple[Field, list[Cited]]], text: str) -> None:
    """Adds every work that has data first, since a field may rely on a later one's."""
    numbers = [
        [found.works.add(work.entry, work.ids) if work.entry else None for work in works]
        for _, works in cited
    ]
    by_record: dict[str, set[int]] = defaultdict(set)
    for (_, works), known in zip(cited, numbers, strict=True):
        for work, number in zip(works, known, strict=True):
            if work.number and number is not None:
                by_record[work.number].add(number)

    def looked_up(work: Cited) -> int | None:
        same = by_record.get(work.number, ())
        return next(iter(same)) if len(same) == 1 else found.works.number_of(work.ids)

    seen: set[tuple[int, int, int]] = set()
    for (marker, works), known in zip(cited, numbers, strict=True):
        known = [looked_up(it) if n is None else n for it, n in zip(works, known, strict=True)]
        for number in known:
            # A content control and the field in it may both hold the citation.
            if number is not None and (place := (marker.start, marker.end, number)) not in seen:
                seen.add(place)
                found.uses.append(Use(marker, number))
        if not known or None in known:
            shown = text[marker.start : min(marker.end, marker.start + _SHOWN_CHARACTERS)].split()
            found.problems.append(
                f"paragraph {marker.line}: {' '.join(['the citation', *shown])} has missing or "
                "broken data. Refresh it in the reference manager."
            )
