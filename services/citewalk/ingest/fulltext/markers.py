"""Finds a paragraph's citation markers, and the entries of the reference list that each cites."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from citewalk.ingest.fulltext.article import Citation, Passage, Reference
from citewalk.ingest.fulltext.narrative import loose_names, name_words, start_of_names
from citewalk.ingest.values import BrokenRecordError
from citewalk.text.fields import squeezed

_DASH = r"[-\u2010-\u2015\u2212]{1,3}"
_RANGE_GAP = re.compile(rf"[\])]? ?{_DASH} ?[\[(]?")
_NUMBERS = re.compile(rf"(\d+)(?:{_RANGE_GAP.pattern}(\d+))?")
_LONGEST_RANGE = 200
ARTICLE_CONTEXTS = 50_000

NUMERIC = re.compile(r"\W*\d{1,3}(?:\W+\d{1,3})*\W*")


@dataclass(frozen=True)
class Marker:
    start: int
    end: int
    cited: tuple[int, ...] = ()
    """Indexes into the reference list."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    markers: Sequence[Marker]
    """In order, and not overlapping."""


class MarkerFinder:
    def __init__(self, references: Sequence[Reference]) -> None:
        self._references = references
        self._by_key: dict[str, list[int]] = defaultdict(list)
        self._by_number: dict[int, list[int]] = defaultdict(list)
        for index, reference in enumerate(references):
            self._by_number[reference.number].append(index)
            for key in reference.keys:
                self._by_key[key].append(index)
        self._names = [name_words(reference) for reference in references]
        self._citations = 0

    def paragraph(self, passage: Passage) -> Paragraph:
        text, tagged = self._joined(passage)
        markers: list[Marker] = []
        for marker in _with_ranges_joined(text, tagged):
            floor = markers[-1].end if markers else 0
            markers.append(self._with_names(text, self._expanded(text, marker), floor))
        known = self._names_of(index for marker in markers for index in marker.cited)
        gaps = zip(
            [0, *(marker.end for marker in markers)],
            [*(marker.start for marker in markers), len(text)],
            strict=True,
        )
        loose = [Marker(*span) for gap in gaps for span in loose_names(text, *gap, known)]
        return Paragraph(text, sorted([*markers, *loose], key=lambda marker: marker.start))

    def _joined(self, passage: Passage) -> tuple[str, list[Marker]]:
        parts: list[str] = []
        markers, length = [], 0
        for piece in passage:
            written = piece if isinstance(piece, str) else piece.text
            part = re.sub(r"\s+", " ", unicodedata.normalize("NFC", written))
            if not parts or parts[-1].endswith(" "):
                part = part.lstrip()
            if isinstance(piece, Citation):
                keys = dict.fromkeys(piece.keys)
                cited = tuple(dict.fromkeys(i for key in keys for i in self._by_key[key]))
                self._count(cited)
                if cited and not part.strip():
                    part += f"[{', '.join(str(self._references[i].number) for i in cited)}]"
                if shown := squeezed(part):
                    start = length + part.startswith(" ")
                    markers.append(Marker(start, start + len(shown), cited))
            if part:
                parts.append(part)
                length += len(part)
        return "".join(parts).rstrip(), markers

    def _expanded(self, text: str, marker: Marker) -> Marker:
        """Add the entries that a marker such as "3-7" covers but does not link to."""
        if not marker.cited or not NUMERIC.fullmatch(text, marker.start, marker.end):
            return marker
        shown: set[int] = set()
        for first, last in _NUMBERS.findall(text, marker.start, marker.end):
            if not 0 <= int(last or first) - int(first) <= _LONGEST_RANGE:
                return marker
            shown.update(range(int(first), int(last or first) + 1))
        linked = {self._references[index].number for index in marker.cited}
        if len(linked) > 1 and max(linked) - min(linked) == max(shown) - min(shown):
            # A list extracted from a PDF may have lost or gained entries before these.
            shift = min(linked) - min(shown)
            shown = {number + shift for number in shown}
        if not linked <= shown:
            return marker
        added = [index for number in shown - linked for index in self._by_number[number]]
        self._count(added)
        return replace(marker, cited=tuple(sorted({*marker.cited, *added})))

    def _count(self, cited: Sequence[int]) -> None:
        """Check the limit as citations are found, since each marker may cite every entry."""
        self._citations += len(cited)
        if self._citations > ARTICLE_CONTEXTS:
            raise BrokenRecordError(f"the article has over {ARTICLE_CONTEXTS:,} citations")

    def _with_names(self, text: str, marker: Marker, floor: int) -> Marker:
        start = start_of_names(text, floor, marker.start, self._names_of(marker.cited))
        opened = any(bracket in text[start : marker.start] for bracket in "([")
        closed = opened and text.startswith((")", "]"), marker.end)
        return replace(marker, start=start, end=marker.end + closed)

    def _names_of(self, cited: Iterable[int]) -> set[str]:
        return {word for index in set(cited) for word in self._names[index]}


def _with_ranges_joined(text: str, markers: Sequence[Marker]) -> Iterator[Marker]:
    """Make one marker of the two ends of a range."""
    waiting = list(reversed(markers))
    while waiting:
        marker = waiting.pop()
        if waiting and _RANGE_GAP.fullmatch(text, marker.end, waiting[-1].start):
            last = waiting[-1]
            if NUMERIC.fullmatch(text, marker.start, last.end):
                cited = tuple(dict.fromkeys(marker.cited + waiting.pop().cited))
                marker = Marker(marker.start, last.end, cited)
        yield marker
