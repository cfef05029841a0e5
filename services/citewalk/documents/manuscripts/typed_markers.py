"""Tells what the typed markers of a manuscript cite in its typed list of references."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from citewalk.core import limits
from citewalk.core.entry import Bibliography
from citewalk.documents.manuscripts.bibliographies import PASTED
from citewalk.documents.manuscripts.manuscript import Citation, Marker, Span, TypedCitation
from citewalk.documents.manuscripts.source import SourceText
from citewalk.documents.manuscripts.typed_labels import (
    NUMBERS,
    Labels,
    Style,
    labelled_markers,
    numbered_markers,
    numbers_in,
)
from citewalk.documents.manuscripts.typed_names import AuthorYears
from citewalk.text.markers import CITATION

_CITATION = re.compile(CITATION)
_LONGEST_FIELD = 1_000
_LEAST_IN_A_STYLE = 3


@dataclass
class TypedCitations:
    markers: dict[int, list[Marker]] = field(default_factory=lambda: defaultdict(list))
    """By the number of their paragraph, with their offsets in its text."""
    citations: list[Citation] = field(default_factory=list)
    has_all_citations: bool = False
    has_all_entries: bool = False


class TypedMarkers:
    """Reads paragraphs from which markup and maths are gone, but typed markers are not.

    `superscripts` has the end of each raised number in the sources, by its file and its start.
    """

    def __init__(
        self,
        bibliographies: Sequence[Bibliography],
        sources: Mapping[Path | None, str],
        superscripts: Mapping[tuple[Path | None, int], int],
    ) -> None:
        self._sources, self._superscripts = sources, superscripts
        self._has_problems = any(it.problems for it in bibliographies)
        self._entries = [entry for it in bibliographies for entry in it.entries]
        self._lines = {(it.name, entry.line) for it in bibliographies for entry in it.entries}
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, entry in enumerate(self._entries):
            if entry.key:
                self._places[entry.key].append(place)
        self._is_numbered = 2 * sum(it.key.isdecimal() for it in self._entries) > len(self._entries)

    def read(self, paragraphs: Sequence[SourceText]) -> TypedCitations:
        typed = TypedCitations()
        if not any(it.text for it in self._entries):
            return typed
        found = self._in_one_style(paragraphs)
        repeated = self._repeated_labels()
        for index, it in found:
            span = paragraphs[index].span(it.start, it.end)
            labels = [label for label in it.labels if it.is_sure or label in self._places]
            typed.citations += [TypedCitation(label, span) for label in labels]
            places = (self._places.get(label, ()) for label in labels if label not in repeated)
            if labels:
                entries = tuple(place for listed in places for place in listed)
                typed.markers[index].append(Marker(it.start, span.line, entries=entries))
        if self._is_numbered and all(it.style in ("square", "worded") for _, it in found):
            self._judge(typed)
        # Some journals number a list that they cite by author and year.
        if 2 * len({it.key for it in typed.citations}) < len(self._entries):
            self._add_names(typed, paragraphs)
        return typed

    def _in_one_style(self, paragraphs: Sequence[SourceText]) -> list[tuple[int, Labels]]:
        """Equations and notes have numbers too, so (3) or a raised 3 must cite most entries."""
        found: list[tuple[int, Labels]] = []
        cited: dict[Style, set[str]] = {"square": set(), "round": set(), "raised": set()}
        count = 0
        for index, source in enumerate(paragraphs):
            for it in self._candidates(source):
                if not self._is_in_list(source.span(it.start, it.end)):
                    if (count := count + len(it.labels)) > limits.DRAFT_CITATIONS:
                        return []
                    found.append((index, it))
                    cited.get(it.style, set()).update(filter(self._places.get, it.labels))
        style = max(cited, key=lambda it: len(cited[it]))
        least = max(len(self._places) / 2, min(_LEAST_IN_A_STYLE, len(self._places)))
        if len(cited[style]) < least or 2 * len(cited["square"]) >= len(cited[style]):
            style = "square"
        kept = [(index, it) for index, it in found if it.style in (style, "worded")]
        return sorted(kept, key=lambda it: (it[0], it[1].start))

    def _candidates(self, source: SourceText) -> Iterator[Labels]:
        find = numbered_markers if self._is_numbered else labelled_markers
        yield from find(source.text, self._places)
        for mark, shown in self._fields(source):
            inside = [*find(f" {shown}", self._places)]
            if self._is_numbered and NUMBERS.fullmatch(shown):
                inside = [Labels(0, 0, "raised", numbers_in(shown)[0])]
            yield from (it._replace(start=mark.start(), end=mark.end()) for it in inside)
        for it in NUMBERS.finditer(source.text) if self._superscripts and self._is_numbered else ():
            # The number on the baseline that follows a raised one is no part of it.
            span = source.span(it.start(), it.start() + 1)
            if end := self._superscripts.get((span.file, span.start)):
                numbers = numbers_in(self._sources[span.file][span.start : end])[0]
                yield Labels(*it.span(), "raised", numbers)

    def _fields(self, source: SourceText) -> Iterator[tuple[re.Match[str], str]]:
        """What stood where a citation was taken out, as Word's superscripts and links are."""
        for mark in _CITATION.finditer(source.text):
            file, start, end, _ = source.span(*mark.span())
            yield mark, self._sources[file][start : min(end, start + _LONGEST_FIELD)].strip()

    def _is_in_list(self, span: Span) -> bool:
        """A PDF's lines are pages, and its references are not among its paragraphs."""
        is_pdf = span.file and span.file.suffix.lower() == ".pdf"
        return not is_pdf and (str(span.file or PASTED), span.line) in self._lines

    def _repeated_labels(self) -> set[str]:
        """Those of several lists. The works that share one number in a list stand together."""
        return {key for key, it in self._places.items() if it[-1] - it[0] >= len(it)}

    def _judge(self, typed: TypedCitations) -> None:
        """Many numbers on only one side mean that markers or references were missed."""
        count = len(self._places)
        is_whole = list(self._places) == [str(it + 1) for it in range(count)]
        if not is_whole or self._has_problems or self._repeated_labels():
            return
        cited = {it.key for it in typed.citations}
        unknown, uncited = cited - self._places.keys(), self._places.keys() - cited
        if 2 * len(uncited) > count or not all(it.key for it in self._entries):
            return
        few = max(2, count // 10)
        typed.has_all_citations = len(uncited) <= few
        is_cut = any(f"[{count + 1}]" in it.text for it in self._entries[-1:])
        typed.has_all_entries = len(unknown) <= few and not is_cut

    def _add_names(self, typed: TypedCitations, paragraphs: Sequence[SourceText]) -> None:
        names = AuthorYears(self._entries)
        for index, source in enumerate(paragraphs):
            found = [*names.markers(source.text)]
            found += [
                (*mark.span(), places)
                for mark, shown in self._fields(source)
                for *_, places in names.markers(f"{shown})")
            ]
            for start, end, places in found:
                line = source.span(start, end).line
                typed.markers[index].append(Marker(start, line, entries=tuple(places)))
                typed.has_all_citations = False
