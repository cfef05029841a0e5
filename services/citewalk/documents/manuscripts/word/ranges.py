"""Sets of ranges of a document's text."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from citewalk.documents.manuscripts.word.content import WordParagraph


class Ranges:
    """The parts of the text that some ranges cover, in order and without overlaps."""

    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        self._merged: list[tuple[int, int]] = []
        for start, end in sorted(ranges):
            if self._merged and start < self._merged[-1][1]:
                self._merged[-1] = self._merged[-1][0], max(end, self._merged[-1][1])
            elif start < end:
                self._merged.append((start, end))

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return iter(self._merged)

    def within(self, paragraph: WordParagraph) -> list[tuple[int, int]]:
        """The covered parts of a paragraph, counted from its start."""
        first = bisect_right(self._merged, paragraph.start, key=lambda it: it[1])
        last = bisect_right(self._merged, paragraph.end - 1, key=lambda it: it[0])
        return [
            (max(start - paragraph.start, 0), min(end, paragraph.end) - paragraph.start)
            for start, end in self._merged[first:last]
        ]
