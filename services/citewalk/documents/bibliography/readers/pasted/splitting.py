"""Divides a list of references into its references, where each may run over several lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from citewalk.documents.bibliography.readers.bylines import HAS_YEAR, REPEATED_AUTHORS, byline
from citewalk.documents.bibliography.readers.pasted.broken_lines import Item, as_wrapped
from citewalk.documents.bibliography.readers.pasted.joining import join_lines
from citewalk.documents.bibliography.readers.pasted.list_markers import (
    MARKER,
    find_markers,
    items_of_line,
)
from citewalk.documents.bibliography.readers.pasted.printed_lines import (
    Line,
    filled_lines,
    without_line_numbers,
    without_page_margins,
)
from citewalk.documents.bibliography.readers.pasted.reference_starts import find_starts

__all__ = ["MARKER", "join_lines", "split_references"]

LONGEST_UNBROKEN_LIST = 500_000
"""In a text of more characters, no line is divided."""

_SAMPLE_LINES = 1000
_LONGEST_REFERENCE = 1000
_SENTENCE_END = re.compile(
    r"(?:(?<=[^\W\d]{2}\.)|(?<=\d\.)|(?<=\)\.)|(?<=\d)) (?=[^\W\d]|[\u2014_])"
)


def split_references(lines: Sequence[str]) -> list[tuple[int, str]]:
    """The index of each reference's first line, and its text with any marker.

    Lines are joined only if the list as a whole shows that it was wrapped. Otherwise each line
    is an item, as in a list of titles or identifiers. `MARKER` matches every marker given.
    """
    filled = filled_lines(lines)
    is_worth_trying = len(filled) <= _SAMPLE_LINES or _wrapped_items(filled[:_SAMPLE_LINES])
    items = _wrapped_items(filled) if is_worth_trying else []
    if items:
        texts = [(item[0].number, join_lines([line.text for line in item])) for item in items]
    else:
        texts = list(_one_a_line(filled))
    return list(_with_repeated_authors(texts))


def _wrapped_items(filled: list[Line]) -> list[Item]:
    """The lines of each reference. Empty if the list is not wrapped."""
    if all(line.is_closed and HAS_YEAR.search(line.text) for line in filled):
        return []
    unnumbered = without_line_numbers(filled)
    for lines in [unnumbered, filled] if unnumbered is not filled else [filled]:
        items = _marked_items(lines) or _unmarked_items(without_page_margins(lines))
        if wrapped := as_wrapped(items):
            return wrapped
    return []


def _marked_items(lines: list[Line]) -> list[Item]:
    kept = without_page_margins(lines)
    markers = find_markers(kept)
    alone = find_markers(lines) if len(kept) < len(lines) else markers
    if len(alone) > 2 * len(markers) and len(alone) > len(lines) / 12:
        # The markers stand on lines of their own, as page numbers do.
        kept, markers = lines, alone
    bare = {place for place, end in markers.items() if end == len(kept[place].text)}
    if any(place + 1 in bare for place in bare):
        # They were copied as a column, apart from their references.
        texts = [
            it._replace(text=it.text[markers.get(place, 0) :]) for place, it in enumerate(kept)
        ]
        return _unmarked_items([line for line in texts if line.text])
    if not markers:
        return []
    items = _cut(_with_plain_markers(kept, markers), [*range(min(markers)), *markers])
    return [part for item in items for part in _at_lost_markers(item)]


def _at_lost_markers(item: Item) -> list[Item]:
    """Divides an item at a blank line, if a reference whose marker went astray starts there."""
    if len(item) < 3 or all(line.gap for line in item[1:]) or not any(it.gap for it in item[2:]):
        return [item]
    return _cut(item, [0, *(place for place in find_starts(item) if place > 1 and item[place].gap)])


def _unmarked_items(lines: list[Line]) -> list[Item]:
    starts = find_starts(lines)
    if not starts and any(line.gap or line.indent for line in lines[1:]):
        has_indents = any(line.indent > lines[0].indent for line in lines)
        starts = [
            place
            for place, line in enumerate(lines)
            if not place or (line.indent <= lines[0].indent if has_indents else line.gap)
        ]
    return _cut(lines, starts)


def _cut(lines: list[Line], starts: list[int]) -> list[Item]:
    return [lines[start:end] for start, end in pairwise([*starts, len(lines)])]


def _with_plain_markers(lines: list[Line], markers: dict[int, int]) -> list[Line]:
    """Writes as "[1]" the numbers that only their sequence shows to be markers, as in "1Small"."""
    lines = list(lines)
    for place, end in markers.items():
        marker, rest = lines[place].text[:end], lines[place].text[end:]
        if not MARKER.fullmatch(marker) or "\t" in marker:
            label = marker.strip("[](). \t")
            marker = f"[{label}] " if label[:1].isalnum() else f"{marker} "
        lines[place] = lines[place]._replace(text=(marker + rest).strip())
    return lines


def _one_a_line(lines: list[Line]) -> Iterator[tuple[int, str]]:
    markers = find_markers(lines[:_SAMPLE_LINES]) and find_markers(lines)
    with_text = {place: end for place, end in markers.items() if end < len(lines[place].text)}
    may_divide = sum(len(line.text) for line in lines) <= LONGEST_UNBROKEN_LIST
    for line in _with_plain_markers(lines, with_text if 2 * len(with_text) > len(lines) else {}):
        texts = [line.text]
        if may_divide and (len(lines) <= 3 or len(line.text) > _LONGEST_REFERENCE):
            texts = _references_of_line(line)
        for text in texts:
            is_prose = " " in text and not re.match(r"\d++\t", text)
            yield line.number, join_lines([text]) if is_prose else text


def _references_of_line(line: Line) -> list[str]:
    """The references of a list whose line breaks were lost in copying."""
    if len(texts := items_of_line(line.text)) > 1:
        parts = [line._replace(text=text) for text in texts]
        return [part.text for part in _with_plain_markers(parts, find_markers(parts))]
    sentences = [line._replace(text=text) for text in _SENTENCE_END.split(line.text) if text]
    starts = [place for place in find_starts(sentences, are_sentences=True) if place]
    texts = [" ".join(it.text for it in item) for item in _cut(sentences, [0, *starts])]
    return texts if byline(line.text).end else [line.text]


def _with_repeated_authors(texts: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Puts the authors of the reference above in place of the dash that stands for them."""
    above = ""
    for number, text in texts:
        start = marker.end() if (marker := MARKER.match(text)) else 0
        if not (dash := REPEATED_AUTHORS.match(text, start)):
            above = text[start:]
        elif authors := above[: byline(above).end].rstrip(", "):
            rest = text[dash.end() :]
            text = text[:start] + (authors.rstrip(".") if rest[0] == "." else authors) + rest
        yield number, text
