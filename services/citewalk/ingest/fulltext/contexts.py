"""Turns a paragraph into citation contexts, and into text without its markers."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from typing import Any

from citewalk.ingest.fulltext.markers import NUMERIC, Marker, Paragraph
from citewalk.text.sentences import sentence_spans

# Bounds a context where the text has no sentence ends, as in a table read as prose.
_REACH = 2000

_HOLE = "\0"
_HOLES = r"\0(?:[ ,;]{0,3}\0)*"
_STOP_BEFORE_MARKERS = re.compile(rf"([.!?])( ?[\[(]?{_HOLES}[\])]?)(?= [^\Wa-z]|$)")
_BRACKETED_HOLES = re.compile(rf"[\[(] ?{_HOLES} ?[\])]|{_HOLES}")


def without_markers(paragraph: Paragraph) -> str:
    text = _BRACKETED_HOLES.sub(_HOLE, _filled(paragraph, lambda marker: _HOLE))
    text = re.sub(rf" ?{_HOLES}(?=[.,;:!?)\]])", "", text)
    return " ".join(text.replace(_HOLE, " ").split())


def contexts(paragraph: Paragraph) -> Iterator[tuple[Marker, dict[str, Any]]]:
    """Each marker that cites, with the columns that place it in its context."""
    text, markers = paragraph.text, paragraph.markers
    if not any(marker.cited for marker in markers):
        return
    sentences = _sentences(paragraph)
    for marker in markers:
        if not marker.cited:
            continue
        own = bisect_right(sentences, marker.start, key=lambda span: span[0]) - 1
        start = max(sentences[max(own - 1, 0)][0], marker.start - _REACH)
        end = min(sentences[min(own + 1, len(sentences) - 1)][1], marker.end + _REACH)
        first = bisect_right(markers, start, key=lambda other: other.end)
        last = bisect_left(markers, end, key=lambda other: other.start)
        spans = [sentences[own], *((other.start, other.end) for other in markers[first:last])]
        sentence, *covered = ([max(a, start) - start, min(b, end) - start] for a, b in spans)
        place = {"start": marker.start - start, "end": marker.end - start}
        yield marker, {"text": text[start:end], **place, "sentence": sentence, "markers": covered}


def _sentences(paragraph: Paragraph) -> list[tuple[int, int]]:
    def filler(marker: Marker) -> str:
        numeric = NUMERIC.fullmatch(paragraph.text, marker.start, marker.end)
        return (_HOLE if numeric else "0") * (marker.end - marker.start)

    # A number set after the full stop belongs to the sentence before it.
    masked = _STOP_BEFORE_MARKERS.sub(r"\2\1", _filled(paragraph, filler))
    return sentence_spans(masked.replace(_HOLE, "0"))


def _filled(paragraph: Paragraph, filler: Callable[[Marker], str]) -> str:
    parts, position = [], 0
    for marker in paragraph.markers:
        parts += [paragraph.text[position : marker.start], filler(marker)]
        position = marker.end
    return "".join([*parts, paragraph.text[position:]])
