"""Divides a list of references into its references, where each may run over several lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from citewalk.documents.bibliography.readers.bylines import REPEATED_AUTHORS, byline
from citewalk.documents.bibliography.readers.line_breaks import continues_link, join_lines
from citewalk.documents.bibliography.readers.list_markers import MARKER, find_markers, items_of_line
from citewalk.documents.bibliography.readers.printed_lines import (
    Line,
    filled_lines,
    without_line_numbers,
    without_page_margins,
)
from citewalk.documents.bibliography.readers.unmarked import (
    HAS_YEAR,
    SHORT,
    find_starts,
    usual_width,
)

__all__ = ["MARKER", "join_lines", "split_references"]

Item = list[Line]

_SAMPLE_LINES = 1000
_LONGEST_REFERENCE = 1000
_LOCATION = re.compile(r"\d\s?[-\u2013]\s?\d|\d ?\(\d|\d[,:;] ?\w?\d|\bpp\. ?\d")
_IDENTIFIER = re.compile(r"(?:https?://(?:dx\.)?doi\.org/|doi: ?)?10\.\d{4,9}/\S++", re.IGNORECASE)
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
    unnumbered = without_line_numbers(filled)
    for lines in [unnumbered, filled] if unnumbered is not filled else [filled]:
        items = _marked_items(lines) or _unmarked_items(without_page_margins(lines))
        long_items = [item for item in items if len(item) > 1]
        if not long_items:
            continue
        width = usual_width([line for item in long_items for line in item[:-1]])
        if 2 * sum(_is_wrapped(item, width) for item in long_items) > len(long_items):
            return [part for item in items for part in _without_strays(item, width)]
    return []


def _marked_items(lines: list[Line]) -> list[Item]:
    kept = without_page_margins(lines)
    markers = find_markers(kept)
    if len(alone := find_markers(lines)) > 2 * len(markers) and len(alone) > len(lines) / 12:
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
    return _cut(_with_plain_markers(kept, markers), [*range(min(markers)), *markers])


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


def _is_wrapped(item: Item, width: float) -> bool:
    """Whether the lines are one reference or title, rather than several on a line each."""
    text = join_lines([line.text for line in item[:20]])
    marker = MARKER.match(text)
    names = byline(text[marker.end() :] if marker else text)
    breaks = list(pairwise(item))
    if not ((names.form or names.year_mark) and HAS_YEAR.search(text)):
        is_full = all(len(line.text) >= max(20, SHORT * width) for line in item[:-1])
        runs_on = sum(_runs_on(above, line) for above, line in breaks)
        is_titled = not text[marker.end() if marker else 0 :][:1].islower()
        return is_full and is_titled and 2 * runs_on >= len(breaks) and len(item[-1].text) < width
    if marker or item[0].is_open or item[1].indent > item[0].indent:
        return True
    if not HAS_YEAR.search(item[0].text):
        return not item[0].is_closed or len(item[0].text) >= SHORT * width
    if _LOCATION.search(item[0].text):
        return (
            not item[0].is_closed
            or continues_link(item[0].text.split()[-1], item[1].text.split()[0])
            and not _IDENTIFIER.match(item[1].text)
            and not item[0].text[-1].isalnum()
        )
    # The first line may be a whole reference, so the others must end one.
    rest = [line.text for line in item[1:] if not _IDENTIFIER.fullmatch(line.text)]
    is_broken = any(_runs_on(above, line) for above, line in breaks) or not item[0].is_closed
    return any(map(_LOCATION.search, rest)) or (is_broken and item[-1].text.endswith("."))


def _runs_on(above: Line, line: Line) -> bool:
    if _IDENTIFIER.match(above.text) or " " not in above.text:
        return False
    is_open = above.is_open and above.text[-1] not in ",;:"
    return is_open or (line.text[0].islower() and not above.is_closed and "/" not in line.text[:9])


def _without_strays(item: Item, width: float) -> list[Item]:
    """Parts a reference from the titles or identifiers that someone has added below it."""
    has_year = has_doi = False
    for place, (above, line) in enumerate(pairwise(item), 1):
        has_year = has_year or bool(HAS_YEAR.search(above.text))
        has_doi = has_doi or bool(_IDENTIFIER.search(above.text))
        if not (has_year and above.is_closed):
            continue
        if _IDENTIFIER.fullmatch(line.text):
            below = item[place + 1].text if place + 1 < len(item) else ""
            is_stray = line.text[0] == "1" and (has_doi or bool(_IDENTIFIER.fullmatch(below)))
            is_stray = is_stray or (has_doi and _IDENTIFIER.fullmatch(above.text) is not None)
        else:
            is_last = len(above.text) < SHORT * width and _LOCATION.search(above.text)
            is_stray = (
                bool(is_last and re.fullmatch(r"[^\d/.]++", line.text)) and line.text.count(" ") > 2
            )
            is_stray = is_stray and not item[-1].is_closed
        if is_stray:
            return [item[:place], *([it] for it in item[place:])]
    return [item]


def _one_a_line(lines: list[Line]) -> Iterator[tuple[int, str]]:
    markers = find_markers(lines[:_SAMPLE_LINES]) and find_markers(lines)
    with_text = {place: end for place, end in markers.items() if end < len(lines[place].text)}
    for line in _with_plain_markers(lines, with_text if 2 * len(with_text) > len(lines) else {}):
        texts = [line.text]
        if len(lines) <= 3 or len(line.text) > _LONGEST_REFERENCE:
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
