"""Finds numbered lists of references, with or without a heading, by following their numbers."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile, zip_longest
from statistics import median
from typing import NamedTuple

from citewalk.documents.manuscripts.pdf.headings import (
    follows_references,
    is_references_heading,
)
from citewalk.documents.manuscripts.pdf.lines import Line, usual_spacing
from citewalk.documents.manuscripts.pdf.reference_text import (
    Reference,
    could_be_reference,
    is_surely_reference,
    own_lines,
)

_LABEL = re.compile(
    r"(?P<before>\[ ?S?|\(|S?)(?P<number>[0-9]{1,3}|1[0-5][0-9]{2})"
    r"(?P<after> ?\]\.?|\)|\.(?!\d)|(?= \D)|(?=[A-Z]\.)) ?"
)
_MOST_LINES_BETWEEN = 250
"""Pages of figures and tables may interrupt a list."""


class _Label(NamedTuple):
    place: int
    number: int
    length: int


def numbered_lists(lines: list[Line]) -> Iterator[list[Reference]]:
    last_number = 0
    for labels in _sequences(lines):
        first = labels[0]
        above = lines[max(0, first.place - (3 if first.number == 1 else 1)) : first.place]
        has_heading = any(is_references_heading(line.text) for line in above)
        carries_on = last_number > 0 and first.number == last_number + 1
        if not has_heading and len(labels) < (2 if carries_on else 5):
            continue
        references = list(_references(lines, labels))
        texts = [reference.text for reference in references]
        if has_heading:
            is_list = sum(map(could_be_reference, texts)) >= 0.5 * len(texts)
        else:
            is_list = sum(map(is_surely_reference, texts)) >= 0.4 * len(texts)
        # Footnotes are numbered too, but have pages of text between them.
        if is_list and (has_heading or median(b.place - a.place for a, b in pairwise(labels)) < 9):
            last_number = labels[-1].number
            yield references


def _sequences(lines: list[Line]) -> list[list[_Label]]:
    """Runs of lines that start with rising numbers, in one style and one size of type."""
    found: list[list[_Label]] = []
    awaiting: dict[tuple[str, str, int], list[_Label]] = {}
    for place, line in enumerate(lines):
        if not (match := _LABEL.match(line.text)):
            continue
        label = _Label(place, int(match["number"]), match.end())
        style = match["before"].strip(), match["after"].strip()
        if label.length == len(line.text) and "[" not in style[0]:
            continue
        for missed in range(3 if style[1] else 1):
            run = awaiting.get(key := (*style, label.number - missed), [])
            if run and _can_follow(lines, run, place):
                del awaiting[key]
                break
        else:
            found.append(run := [])
        run.append(label)
        rival = awaiting.get(key := (*style, label.number + 1), [])
        # A wrapped line may start with the number of its own reference, as a volume or a page.
        if len(rival) <= len(run) or place - rival[-1].place > 8 or label.number == 1:
            awaiting[key] = run
    return found


def _can_follow(lines: list[Line], run: list[_Label], place: int) -> bool:
    before, line = lines[run[-1].place], lines[place]
    if before.column == line.column and abs(before.left - line.left) > 1.1 * line.size:
        return False
    return place - run[-1].place < _MOST_LINES_BETWEEN and line.has_size(before.size, 0.13)


def _references(lines: list[Line], labels: list[_Label]) -> Iterator[Reference]:
    spacing = usual_spacing(lines[labels[0].place : labels[-1].place + 2])
    for label, following in zip_longest(labels, labels[1:]):
        first, *others = lines[label.place : following.place if following else label.place + 30]
        others = list(takewhile(lambda line: not follows_references(line.text), others))
        own = own_lines([first, *others], lines[following.place] if following else None, spacing)
        yield Reference(own if following else _until_outdent(own), str(label.number), label.length)


def _until_outdent(lines: list[Line]) -> list[Line]:
    """Nothing but its indent may tell where the last reference ends."""
    for end, (before, line) in enumerate(pairwise(lines[1:]), 2):
        if line.column == before.column and line.left < before.left - 0.5 * line.size:
            return lines[:end]
    return lines
