"""Removes what is printed around the text: running heads, page numbers and line numbers."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from citewalk.documents.manuscripts.pdf.headings import is_references_heading
from citewalk.documents.manuscripts.pdf.lines import Line, rows

_NUMBER = re.compile(r"[0-9]{1,5}")
_PAGE_NUMBER = re.compile(
    r"[-\u2013 ]*+(?:page )?(?:\d{1,6}(?:[-:]\d{1,3})?|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,4})?"
    r"[-\u2013 ]*+",
    re.IGNORECASE,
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
    counted = [
        it for page, found in zip(pages, numbers, strict=True) for it in page if id(it) in found
    ]
    places = {(round(it.right / 3), round(it.size)) for it in counted}
    return [
        [
            it
            for it in page
            if not (_NUMBER.fullmatch(it.text) and (round(it.right / 3), round(it.size)) in places)
        ]
        for page in pages
    ]


def without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    pages = [[part for part in page if not _WATERMARK.match(part.text)] for page in pages]
    edges = [_edge_rows(page) for page in pages]
    parts = [part for page in edges for row in page for part in row]
    repeats = Counter(key for key, _ in {(_key(part), part.page) for part in parts})
    offsets = Counter(_offset(part) for part in parts)

    def is_head(row: list[Line]) -> bool:
        if len(row) == 1 and _PAGE_NUMBER.fullmatch(row[0].text):
            return True
        # The first page may have its title where others have their running head.
        if row[0].page == 1:
            return False
        is_repeated = any(repeats[_key(it)] > 1 and len(_key(it)[0]) > 5 for it in row)
        ends = [(row[0], row[1]), (row[-1], row[-2])] if len(row) > 1 else []
        has_page_number = any(
            offsets[_offset(end)] > 1 and abs(end.left - inner.left) > 3 * end.size
            for end, inner in ends
            if _offset(end) is not None
        )
        return has_page_number or (
            is_repeated and not any(is_references_heading(it.text) for it in row)
        )

    dropped = {id(part) for page in edges for row in page if is_head(row) for part in row}
    dropped |= {id(part) for part in parts if part.page == 1 and repeats[_key(part)] > 1}
    return [[part for part in page if id(part) not in dropped] for page in pages]


def _key(part: Line) -> tuple[str, int, int]:
    return re.sub(r"[\d\s]++", "", part.text), round(part.y / 4), round(part.size)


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
