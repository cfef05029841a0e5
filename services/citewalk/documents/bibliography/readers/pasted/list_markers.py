"""Finds the numbers, labels or bullets that start a list's items."""

import re
from collections.abc import Sequence
from itertools import pairwise

from citewalk.documents.bibliography.readers.bylines import HAS_YEAR, REPEATED_AUTHORS, byline
from citewalk.documents.bibliography.readers.pasted.printed_lines import Line

_BULLET = r"[-*+\u2022\u2013\u25e6]\s++(?:\[[ xX]\] )?|\u2022"
_LABEL = (
    r"\[([^\W\d][^\s\[\]]{0,9}?(?: ?\+ ?)?\d\d[a-z]?|[A-Z][^\[\]]{1,60}?\d{4}[a-z]?\)?)\](?!\()"
)
MARKER = re.compile(
    rf"(?:{_BULLET}|\[(\d{{1,5}})\]\s*+|\(?(\d{{1,5}})[.)]\s++|(\d{{1,4}})\t|{_LABEL}\s++(?=\S))"
)
"""The marker of any item that `split_references` gives. Its last group is the number or label."""

_BRACKETED = re.compile(r"\[ ?(\d{1,5}) ?\]\.?\s*+")
_UNMISTAKABLE = (
    _BRACKETED,
    re.compile(rf"(?!\[(?:Acc|Cit|Onl|Retr))(?:{_LABEL})\s*+"),
    re.compile(_BULLET),
)
_NUMBERED = (
    re.compile(r"(\d{1,4}) ?\.(?!\d)\s*+"),
    re.compile(r"\(?(\d{1,4})\)\.?\s*+"),
    re.compile(r"(\d{1,4})(?:\s++|$|(?=[^\W\d_a-z]))"),
)
_LINES_ABOVE = 8
_FIRST_YEAR = 1600


def find_markers(lines: Sequence[Line]) -> dict[int, int]:
    """The length of the marker of each line that has one, by its place. Empty if none has."""
    found = [_matching(lines, style) for style in _UNMISTAKABLE]
    found += [_in_sequence(lines, _matching(lines, style)) for style in _NUMBERED]
    # A list may start with a heading, or with the end of a reference.
    found = [it for it in found if it and min(it) <= (_LINES_ABOVE if len(it) > 1 else 0)]
    return {place: marker.end() for place, marker in max(found, key=len, default={}).items()}


def items_of_line(text: str) -> list[str]:
    """The items of a numbered list that is all on one line, or else the line."""
    for style in (_BRACKETED, *_NUMBERED, _UNMISTAKABLE[1]):
        markers = re.finditer(rf"(?:(?<!\S)|(?=\[)){style.pattern}(?=[^\W\d]|[\u2014\u201c])", text)
        first = next(markers, None)
        if not first or not re.fullmatch(r"(?:[A-Za-z]++:? ){0,2}", text[: first.start()]):
            continue
        if first[1].isdecimal() and int(first[1]) >= _FIRST_YEAR:
            continue
        starts, has_year, seen = [first], False, first.end()
        for marker in markers:
            has_year = has_year or bool(HAS_YEAR.search(text, seen, marker.start()))
            seen = marker.start()
            if _is_next_item(marker, starts[-1], has_year=has_year):
                starts.append(marker)
                has_year = False
        if len(starts) > 1:
            cuts = [*(marker.start() for marker in starts), len(text)]
            return [text[start:end].strip() for start, end in pairwise(cuts)]
    return [text]


def _is_next_item(marker: re.Match[str], last: re.Match[str], *, has_year: bool) -> bool:
    text, start = marker.string, marker.start()
    step = int(marker[1]) - int(last[1]) if last[1].isdecimal() else 1
    before = Line(0, text[max(0, start - 200) : start].strip(), 0, 0, starts_page=False)
    if not 0 < step <= 3 or before.is_open or start - last.end() < 20:
        return False
    if step == 1 and marker[0].startswith("[") and (before.is_closed or has_year):
        return True
    names = byline(text[marker.end() : marker.end() + 600])
    is_plain = step == 1 and before.is_closed and text[marker.end()].isupper()
    return has_year and bool(names.form or names.year_mark or is_plain)


def _matching(lines: Sequence[Line], style: re.Pattern[str]) -> dict[int, re.Match[str]]:
    return {place: found for place, line in enumerate(lines) if (found := style.match(line.text))}


def _in_sequence(
    lines: Sequence[Line], found: dict[int, re.Match[str]]
) -> dict[int, re.Match[str]]:
    """Leaves out the years, volumes and pages with which a line happens to start."""

    def starts_reference(place: int) -> bool:
        text = " ".join(line.text for line in lines[place : place + 4])[
            found[place].end() :
        ].strip()
        if (place and lines[place - 1].is_open) or int(found[place][1]) >= _FIRST_YEAR:
            return False
        return bool(byline(text).form or REPEATED_AUTHORS.match(text))

    sure = [place for place in found if starts_reference(place)]
    rivals = {place: int(found[after][1]) for place, after in pairwise(found)}
    kept: dict[int, re.Match[str]] = {}
    last, upcoming = 0, 0
    for place, marker in found.items():
        number = int(marker[1])
        is_sure = upcoming < len(sure) and sure[upcoming] == place
        upcoming += is_sure
        following = int(found[sure[upcoming]][1]) if upcoming < len(sure) else 0
        if number == last + 1:
            has_rival = following == number or (
                place > 0 and lines[place - 1].is_open and number == rivals.get(place)
            )
            is_marker = is_sure or not has_rival
        elif kept and following == last + 1:
            is_marker = False
        else:
            is_marker = is_sure or (number < _FIRST_YEAR and (not place or following == number + 1))
        if is_marker:
            kept[place], last = marker, number
    # A title may start with a number, as "10 simple rules" does.
    numbers = [int(marker[1]) for marker in kept.values()]
    is_punctuated = any(marker[0].strip()[-1] in ".)" for marker in kept.values())
    counts_up = sum(after == before + 1 for before, after in pairwise(numbers))
    return kept if is_punctuated or counts_up >= (1 if sure else 2) else {}
