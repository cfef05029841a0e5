"""Tells where in a paragraph each citation stood, and which keys it cited."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from citewalk.documents.manuscripts.manuscript import Citation, Marker, Span
from citewalk.documents.manuscripts.source import SourceText
from citewalk.text.markers import CITATION, REMOVED, MaskedText

_MARK = re.compile(f"{CITATION}|{REMOVED}")


class KeyedMarkers:
    """A mark in prose comes from the markup that it replaced, and so cites the keys in that."""

    def __init__(self, citations: Iterable[Citation], sources: Mapping[Path | None, str]) -> None:
        self._sources = sources
        self._citations: dict[Path | None, list[Citation]] = defaultdict(list)
        for it in sorted(citations, key=lambda it: it.span.start):
            self._citations[it.span.file].append(it)

    def find(self, source: SourceText) -> list[Marker]:
        """The markers, with their offsets in this text."""
        found, last = [], None
        for mark in _MARK.finditer(source.text):
            if mark[0] == REMOVED and not self._citations:
                continue
            span = source.span(*mark.span())
            # Pandoc's narrative @key leaves the same mark as maths and other markup.
            may_cite = mark[0] == CITATION or self._sources[span.file].startswith("@", span.start)
            if may_cite and span != last and ((keys := self._keys(span)) or mark[0] == CITATION):
                found.append(Marker(mark.start(), span.line, keys))
                last = span
        return found

    def _keys(self, span: Span) -> tuple[str, ...]:
        citations = self._citations.get(span.file, [])
        first, last = (
            bisect_left(citations, offset, key=lambda it: it.span.start)
            for offset in (span.start, span.end)
        )
        return tuple(it.key for it in citations[first:last])


def placed(
    found: Sequence[Marker], masked: MaskedText, gaps: Sequence[Span], line: int
) -> tuple[Marker, ...]:
    """The markers and placeholders at their offsets in the masked text, one for each place.

    A typed marker that matches no reference has the paragraph's `line`.
    """
    markers = [it._replace(offset=new) for it, new in zip(found, masked.offsets, strict=True)]
    markers += [Marker(it.offset, gaps[it.number].line) for it in masked.placeholders]
    markers += [Marker(it, line) for it in set(masked.cited) - {it.offset for it in markers}]
    return tuple(
        Marker(
            offset,
            together[0].line,
            tuple(key for it in together for key in it.keys),
            tuple(entry for it in together for entry in it.entries),
        )
        for offset, group in groupby(sorted(markers, key=lambda it: it[:2]), lambda it: it.offset)
        for together in [list(group)]
    )
