"""Puts a PDF's lines in the order of reading, from where they stand and not how they were drawn."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, count, groupby

from citewalk.documents.manuscripts.pdf.extraction import Link, Page
from citewalk.documents.manuscripts.pdf.lines import Line, fragments, merged, rows, usual_size
from citewalk.documents.manuscripts.pdf.margins import without_line_numbers, without_running_heads

_NARROWEST_COLUMN = 8
"""In multiples of the size of type, as are the other lengths here."""
_MOST_DIVISIONS = 3
_STEPS = 400


def read_lines(pages: list[Page], *, running_heads: bool = False) -> list[Line]:
    parts = without_line_numbers(
        [fragments(it.words, number) for number, it in enumerate(pages, 1)]
    )
    if not running_heads:
        parts = without_running_heads(parts)
    lines: list[Line] = []
    numbers = count()
    for page, its_parts in zip(pages, parts, strict=True):
        start = len(lines)
        for column, number in zip(_columns(its_parts, _MOST_DIVISIONS), numbers, strict=False):
            for line in map(merged, rows(column)):
                line.column = number
                lines.append(line)
        _attach(page.links, lines[start:])
    return lines


def _columns(parts: list[Line], divisions: int) -> Iterator[list[Line]]:
    """Text that crosses the gutter divides a page into bands, which are read one after another."""
    size = usual_size(parts)
    gutter = _gutter(parts, size) if parts and divisions else None
    if gutter is None:
        yield parts
        return
    # Within a narrow column, the spaces of a few loose lines may stand under one another.
    fewest = 1 if divisions == _MOST_DIVISIONS else 3
    spanning = _spanning(parts, gutter, size)
    undivided: list[Line] = []
    for crosses, group in groupby(rows(parts), lambda row: any(id(it) in spanning for it in row)):
        band = [part for row in group for part in row]
        if crosses or not _has_two_columns(band, gutter, size, fewest):
            undivided += band
            continue
        yield from _columns(undivided, divisions - 1)
        undivided = []
        for section in _sections(band, gutter, size):
            yield from _columns([it for it in section if it.left < gutter], divisions - 1)
            yield from _columns([it for it in section if it.left >= gutter], divisions - 1)
    yield from _columns(undivided, divisions - 1 if len(undivided) < len(parts) else 0)


def _gutter(parts: list[Line], size: float) -> float | None:
    """The place that the fewest lines cross, compared with the places on both sides of it."""
    left, right = min(it.left for it in parts), max(it.right for it in parts)
    if size <= 0 or right - left < 2 * _NARROWEST_COLUMN * size:
        return None
    step = (right - left) / _STEPS
    changes = [0] * (_STEPS + 2)
    for part in parts:
        changes[int((part.left - left) / step)] += 1
        changes[int((part.right - left) / step) + 1] -= 1
    crossing = list(accumulate(changes))
    margin = max(1, int(_NARROWEST_COLUMN * size / step))
    before, after = list(accumulate(crossing, max)), list(accumulate(crossing[::-1], max))[::-1]
    depths = {i: min(before[i], after[i]) - crossing[i] for i in range(margin, _STEPS - margin)}
    best = max(depths, key=depths.__getitem__, default=None)
    # A wide space in a line or two is no gutter, unless nothing crosses there.
    if best is None or depths[best] < (3 if crossing[best] > 1 else 1):
        return None
    return left + (best + 0.5) * step


def _spanning(parts: list[Line], gutter: float, size: float) -> set[int]:
    """The identities of the lines that cross the gutter, but for those that only stick out."""
    beside = sorted(it.y for it in parts if gutter <= it.left < gutter + 4 * size)

    def sticks_out(part: Line) -> bool:
        neighbours = bisect_left(beside, part.y + 1.5 * size) - bisect_left(
            beside, part.y - 1.5 * size
        )
        return neighbours > 1 and gutter - part.left > 3 * (part.right - gutter)

    return {id(it) for it in parts if it.left < gutter < it.right and not sticks_out(it)}


def _has_two_columns(band: list[Line], gutter: float, size: float, fewest: int) -> bool:
    wide = [it for it in band if it.right - it.left > _NARROWEST_COLUMN * size]
    on_left = sum(it.left < gutter for it in wide)
    return min(on_left, len(wide) - on_left) >= fewest and len(wide) > 2


def _sections(band: list[Line], gutter: float, size: float) -> Iterator[list[Line]]:
    """Divides where both columns start again under a wide space, as REVTeX's references do."""
    start = 0
    band = sorted(band, key=lambda it: it.y)
    for index in range(1, len(band)):
        if band[index].y - band[index - 1].y > 3.4 * size:
            tops = [it for it in band[index : index + 12] if it.y - band[index].y < 0.6 * size]
            if len({it.left < gutter for it in tops}) == 2:
                yield band[start:index]
                start = index
    yield band[start:]


def _attach(links: list[Link], lines: list[Line]) -> None:
    lines = sorted(lines, key=lambda line: line.y)
    for link in links:
        start = bisect_left(lines, link.y - 1, key=lambda line: line.y)
        for line in lines[start : start + 6]:
            if line.left <= link.x <= line.right and line.y - link.y < 0.8 * line.size:
                line.links.append(link.address)
                break
