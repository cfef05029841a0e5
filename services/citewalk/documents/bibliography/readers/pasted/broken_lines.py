"""Tells lines that were broken for lack of room from lines that each hold an item."""

import re
from collections.abc import Sequence
from itertools import pairwise

from citewalk.documents.bibliography.readers.bylines import HAS_YEAR, REPEATED_AUTHORS, byline
from citewalk.documents.bibliography.readers.pasted.joining import join_lines
from citewalk.documents.bibliography.readers.pasted.list_markers import MARKER
from citewalk.documents.bibliography.readers.pasted.printed_lines import (
    LOCATION,
    SHORT,
    Line,
    usual_width,
)
from citewalk.text.identifiers import find_doi

Item = list[Line]

_MOST_LINES = 14
_DOI = re.compile(r"(?:https?://(?:dx\.)?doi\.org/|doi: ?)?10\.\d{4,9}/\S++", re.IGNORECASE)
_LINK = re.compile(r"https?://|www\.|doi[: ]|10\.\d{4,9}/|arxiv:|pmid", re.IGNORECASE)
_BROKEN_LINK = re.compile(r"(?:https?:|doi:|10\.\d{4})\S*[-/_]$|doi:$|doi\.$", re.IGNORECASE)
_DATE = re.compile(r"(?:\(|[,.;] )\d{4}[a-z]?(?:[),.;]|$)")


def as_wrapped(items: Sequence[Item]) -> list[Item]:
    """The items if most of those with several lines show that they were wrapped, or else none."""
    long_items = [item for item in items if len(item) > 1]
    if not long_items:
        return []
    width = usual_width([line for item in long_items for line in item[:-1]])
    verdicts = [_is_wrapped(item, width) for item in long_items]
    # Only a link is on the second line, but it is so throughout.
    is_habit = verdicts.count(None) >= max(3, 0.75 * len(items))
    if verdicts.count(True) + is_habit <= verdicts.count(False):
        return []
    return [part for item in items for part in _without_strays(item, width)]


def is_reference(text: str) -> bool:
    """Whether it starts with people's names and has a date, as a formatted reference does."""
    names = byline(text[marker.end() :] if (marker := MARKER.match(text)) else text)
    return bool(names.form and (names.year_mark or _DATE.search(text)))


def _is_wrapped(item: Item, width: float) -> bool | None:
    """Whether the lines are one reference or title. None if a reference has a link below it."""
    text = join_lines([line.text for line in item[:_MOST_LINES]])
    start = marker.end() if (marker := MARKER.match(text)) else 0
    names = byline(text[start:])
    has_date = names.year_mark or _DATE.search(text) or LOCATION.search(text)
    if not ((names.end or REPEATED_AUTHORS.match(text, start)) and has_date):
        return _is_wrapped_title(item, width, text[start:])
    if marker or item[1].indent > item[0].indent:
        return True
    first, rest = item[0], [line.text for line in item[1:] if not _LINK.match(line.text)]
    if len(item) > _MOST_LINES or any(map(_is_whole_reference, rest)):
        return False
    if _BROKEN_LINK.search(first.text[-200:]) or (first.is_open and first.text[-1] != ","):
        return True
    if not rest:
        return None if len(item) == 2 else False
    if HAS_YEAR.search(first.text) and LOCATION.search(first.text):
        return len(rest) == 1 and first.is_open and item[-1].is_closed
    if any(map(LOCATION.search, rest)):
        return True
    is_broken = any(not line.is_closed for line in item[:-1])
    return _is_even(item) and is_broken and item[-1].is_closed


def _is_even(item: Item) -> bool:
    """Whether no line is so long that the first would have had room for more."""
    return all(len(line.text) <= 1.25 * len(item[0].text) for line in item[1:])


def _is_whole_reference(text: str) -> bool:
    names = byline(text)
    is_cited = HAS_YEAR.search(text) and LOCATION.search(text) and len(text.split()) > 9
    return bool(is_cited and names.form and (names.year_mark or names.form != "Henry Small"))


def _is_wrapped_title(item: Item, width: float, text: str) -> bool:
    """Whether full lines break off in mid-phrase. A list in lower case cannot show that."""
    if text[:1].islower() or len(item) > _MOST_LINES:
        return False
    is_full = all(len(line.text) >= max(20, SHORT * width) for line in item[:-1])
    if item[1].indent > item[0].indent or MARKER.match(item[0].text):
        return is_full and (not item[0].is_closed or bool(HAS_YEAR.search(text)))
    is_shorter = len(item[-1].text) < SHORT * width or item[-1].is_closed
    return (
        is_full
        and is_shorter
        and _is_even(item)
        and all(_runs_on(*pair) for pair in pairwise(item))
    )


def _runs_on(above: Line, line: Line) -> bool:
    if " " not in above.text or _LINK.match(line.text):
        return False
    return (
        above.text[-1] not in ",;:"
        if above.is_open
        else not above.is_closed and line.text[0].islower()
    )


def _without_strays(item: Item, width: float) -> list[Item]:
    """Parts a reference from the titles or DOIs that someone has added below it."""
    has_year = False
    for place, (above, line) in enumerate(pairwise(item), 1):
        has_year = has_year or bool(HAS_YEAR.search(above.text))
        if not (has_year and above.is_closed):
            continue
        if _DOI.fullmatch(line.text):
            own = find_doi(join_lines([it.text for it in item[max(0, place - 4) : place]]))
            below = item[place + 1].text if place + 1 < len(item) else ""
            other = own or (find_doi(below) if _DOI.fullmatch(below) else None)
            # Some styles print a DOI twice, and the second may be broken.
            is_stray = bool(other and not other.startswith(find_doi(line.text) or ""))
        else:
            is_finished = len(above.text) < SHORT * width and LOCATION.search(above.text)
            is_title = line.text.count(" ") > 2 and not re.search(r"[\d/.]", line.text)
            is_stray = bool(is_finished and is_title and not item[-1].is_closed)
        if is_stray:
            return [item[:place], *([it] for it in item[place:])]
    return [item]
