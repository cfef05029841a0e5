"""Removes what is printed around the text: running heads, page numbers and line numbers."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from citewalk.documents.manuscripts.pdf.headings import is_references_heading
from citewalk.documents.manuscripts.pdf.lines import Line, rows

_NUMBER = re.compile(r"[0-9]{1,5}")
_PAGE_NUMBER = re.compile(
    r"[-\u2013 ]*+(?:page )?(?:\d{1,6}(?:[-:]\d{1,3})?|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,4})?[-\u2013 ]*+",
    re.I,
)
_WATERMARK = re.compile(
    r"Downloaded (?:from|by|on|via)\b|Authorized licensed use limited|This content downloaded"
    r"|All use subject to http|(?:bio|med)Rxiv preprint doi"
)
_MOST_ROWS = 4


def without_line_numbers(pages: list[list[Line]]) -> list[list[Line]]:
    """Numbers count as line numbers only if most pages have them, since a list has numbers too."""
    numbers = [_counting(page) for page in pages]
    if not any(numbers[:3]) or (sum(map(bool, numbers)) <= len(pages) / 2 and not numbers[0]):
        return pages
    return [
        [it for it in page if id(it) not in found]
        for page, found in zip(pages, numbers, strict=True)
    ]


def without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    pages = [[part for part in page if not _WATERMARK.match(part.text)] for page in pages]
    edges = [_edge_rows(page) for page in pages]
    parts = [part for page in edges for row in page for part in row]
    repeats = Counter(key for key, _ in {(_key(part), part.page) for part in parts})
    offsets = Counter(_offset(part) for part in parts)
    dropped = set()
    for row in (row for page in edges for row in page):
        if row[0].page == 1 and len(pages) > 1:
            # The first page may have its title where others have their running head.
            dropped |= {id(it) for it in row if repeats[_key(it)] > 1}
        elif any(repeats[_key(it)] > 1 and len(it.text) > 8 for it in row) and not any(
            is_references_heading(it.text) for it in row
        ):
            dropped |= set(map(id, row))
        elif len(row) > 1 and any(
            _offset(it) is not None
            and offsets[_offset(it)] > 1
            and abs(it.left - other.left) > 3 * it.size
            for it, other in ((row[0], row[1]), (row[-1], row[-2]))
        ):
            dropped |= set(map(id, row))
        if len(row) == 1 and _PAGE_NUMBER.fullmatch(row[0].text):
            dropped.add(id(row[0]))
    return [[part for part in page if id(part) not in dropped] for page in pages]


def _key(part: Line) -> tuple[str, int, int]:
    return re.sub(r"[\d\s]++", "", part.text) or "0" * 9, round(part.y / 4), round(part.size)


def _offset(part: Line) -> int | None:
    return int(part.text) - part.page if _NUMBER.fullmatch(part.text) else None


def _edge_rows(page: list[Line]) -> list[list[Line]]:
    """The first and last few rows, if space sets them apart from the rest."""
    all_rows = rows(page)
    found = []
    for outer in (all_rows[: _MOST_ROWS + 1], all_rows[: -_MOST_ROWS - 2 : -1]):
        apart = [
            count
            for count, (one, other) in enumerate(pairwise(outer), 1)
            if abs(one[0].y - other[0].y) > 1.7 * min(one[0].size, other[0].size)
        ]
        found += outer[: max(apart, default=0)]
    return found if len(all_rows) > 1 else all_rows


def _counting(page: list[Line]) -> set[int]:
    """The identities of numbers that stand under one another, and count up in equal steps."""
    found: set[int] = set()
    numbers = sorted((it for it in page if _NUMBER.fullmatch(it.text)), key=lambda it: it.y)
    for edge in ("left", "right"):
        aligned = defaultdict(list)
        for number in numbers:
            aligned[round(getattr(number, edge) / 3)].append(number)
        for group in aligned.values():
            steps = Counter(int(b.text) - int(a.text) for a, b in pairwise(group))
            if max(steps[1] - 4, steps[5] - 1) > 0 and steps[1] + steps[5] >= 0.7 * (
                len(group) - 1
            ):
                found |= set(map(id, group))
    return found
