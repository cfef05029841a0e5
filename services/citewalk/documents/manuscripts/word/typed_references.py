"""Reads the paragraphs of a list of references into entries."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.bylines import REPEATED_AUTHORS
from citewalk.documents.bibliography.readers.identifiers import doi_in
from citewalk.documents.bibliography.readers.pasted.splitting import join_lines, split_references
from citewalk.documents.bibliography.readers.references import entry_from_line
from citewalk.documents.manuscripts.word.content import LINE_BREAK, Field
from citewalk.documents.manuscripts.word.outline import Item
from citewalk.documents.manuscripts.word.package import DocumentError
from citewalk.documents.manuscripts.word.reference_shapes import (
    YEAR,
    is_reference,
    may_be_reference,
    starts_with_author,
    without_marker,
)

_DOI_LINK = re.compile(r'HYPERLINK\s++"?(https?://(?:dx\.)?doi\.org/[^\s"]++)')
_ONLY_NUMBER = re.compile(r"\[?(\d{1,4})[\].)]?")
_ONLY_LINK = re.compile(r"(?i:(?:available|retrieved)[ a-z]{0,12}:? ?|doi:? ?)?(?:http|10\.)\S++")
_AUTHORS = re.compile(rf".{{2,300}}?(?=\.? \(?{YEAR}|(?<!\b\w)\. |\. [\u201c\"])")
_ENDED = re.compile(r"[.\d)\]]$|https?://\S++$")


class TypedReference(NamedTuple):
    """A paragraph or several of the list. `entry` is None if the text is no reference."""

    item: Item
    entry: Entry | None


def typed_references(items: Sequence[Item], fields: Sequence[Field]) -> Iterator[TypedReference]:
    links = [(it.start, found[1]) for it in fields if (found := _DOI_LINK.match(it.code))]
    lists = (
        list(it) for is_list, it in groupby(items, lambda it: it.role == "reference") if is_list
    )
    count, authors = 0, ""
    for listed in lists:
        number = 0
        for item, text in _divided(listed):
            if (count := count + 1) > limits.ENTRIES:
                raise DocumentError(f"has over {limits.ENTRIES:,} references. Split it up.")
            if same := REPEATED_AUTHORS.match(text):
                text = authors + text[same.end() :]
            key, text = without_marker(text)
            if item.paragraph.format.numbered and not key:
                number += 1
                key = str(number)
            if not (item.generated or may_be_reference(text)):
                yield TypedReference(item, None)
                continue
            authors = found[0] if (found := _AUTHORS.match(text)) else ""
            entry = entry_from_line(item.paragraph.line, text, key=key)
            if not entry.doi and LINE_BREAK not in item.paragraph.text:
                entry = replace(entry, doi=_linked_doi(item, links))
            yield TypedReference(item, entry)


def _divided(items: list[Item]) -> Iterator[tuple[Item, str]]:
    """Each reference's first paragraph and its text. A paragraph is usually one reference."""
    lines = [
        (item, line)
        for item in items
        for line in _lines(item.paragraph.text[item.skip :], item.paragraph.format.numbered)
    ]
    if _is_pasted_from_print(lines):
        for first, text in split_references([line for _, line in lines]):
            yield lines[first][0], text
        return
    references: list[tuple[Item, list[str]]] = []
    for item, line in lines:
        if number := _ONLY_NUMBER.fullmatch(line):
            references.append((item, [f"[{number[1]}]"]))  # The first cell of a table's row.
        elif references and _runs_on(references[-1], item, line):
            references[-1][1].append(line)
        else:
            references.append((item, [line]))
    for item, parts in references:
        yield item, join_lines(parts)


def _lines(text: str, numbered: bool) -> list[str]:
    lines = [line.strip() for line in text.split(LINE_BREAK) if line.strip()]
    return [join_lines(lines)] if numbered and lines else lines


def _is_pasted_from_print(lines: list[tuple[Item, str]]) -> bool:
    """Whether the lines are short, and many stop in the middle of a reference."""
    if any(item.generated or item.paragraph.format.numbered for item, _ in lines):
        return False
    unended = sum(not _ENDED.search(line[-200:]) and not is_reference(line) for _, line in lines)
    is_short = all(len(line) < 160 and item.paragraph.place == "body" for item, line in lines)
    return is_short and len(lines) > 3 and 3 * unended > len(lines)


def _runs_on(previous: tuple[Item, list[str]], item: Item, line: str) -> bool:
    first, parts = previous
    if len(parts) == 1 and _ONLY_NUMBER.fullmatch(parts[0]):
        return True
    if without_marker(line)[0] or item.paragraph.format.numbered:
        return False
    if _ONLY_LINK.fullmatch(line):
        # A DOI in a paragraph of its own may be another work's.
        return not doi_in(line) or (first is item and not doi_in(parts[-1]))
    is_whole = bool(_ENDED.search(parts[-1][-200:]))
    if first is item:
        is_dated = re.search(YEAR, " ".join(parts[:20]))
        return not (is_dated and (is_reference(line) or (is_whole and starts_with_author(line))))
    return not is_whole and not item.generated and not may_be_reference(line) and len(line) < 160


def _linked_doi(item: Item, links: list[tuple[int, str]]) -> str:
    """The DOI behind a link such as "[CrossRef]"."""
    index = bisect_left(links, item.paragraph.start, key=lambda it: it[0])
    is_inside = index < len(links) and links[index][0] < item.paragraph.end
    return doi_in(links[index][1]) if is_inside else ""
