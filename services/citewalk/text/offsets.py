"""Follows places in a text while it is edited."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from citewalk.text.edits import Edit


def after_edits(offsets: Sequence[int], edits: Iterable[Edit]) -> list[int]:
    """Rising offsets after edits in order. One in a replaced range moves to its start."""
    moved: list[int] = []
    shift = 0
    for start, end, new in edits:
        while len(moved) < len(offsets) and offsets[len(moved)] < end:
            moved.append(min(offsets[len(moved)], start) + shift)
        shift += len(new) - (end - start)
    return moved + [it + shift for it in offsets[len(moved) :]]


def after_holes(offset: int, holes: list[tuple[int, int, int, int]]) -> int:
    """Each hole has its start and end, then its place and the next piece's in the masked text."""
    if not (count := bisect_right(holes, offset, key=lambda hole: hole[0])):
        return offset
    _, end, place, following = holes[count - 1]
    return place if offset < end else following + offset - end
