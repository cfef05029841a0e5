"""Drafts for the checks of prose, put together from the citing sentences of a corpus."""

import gzip
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from citewalk.corpus.lookup import find_papers
from citewalk.corpus.view import View
from citewalk.methods.prose.sentences import Marker, Sentence, sentences_of
from citewalk.text.edits import apply_edits
from citewalk.text.markers import CITATION, RESERVED, mask_tagged, tag

Span = tuple[int, int]


@dataclass(frozen=True)
class Draft:
    """A marker's papers are places in `references`, where None is one that the view lacks."""

    sentences: list[Sentence]
    references: list[int | None]

    def as_seen(self) -> list[Sentence]:
        """As the checks get them, with the corpus's numbers."""

        def seen(marker: Marker) -> Marker:
            papers = dict.fromkeys(self.references[it] for it in marker.papers)
            return Marker(marker.offset, tuple(it for it in papers if it is not None))

        return [replace(it, markers=list(map(seen, it.markers))) for it in self.sentences]

    def excerpt(self, first: int, paragraphs: int) -> "Draft":
        """Some paragraphs, with only their references."""
        kept = [it for it in self.sentences if 0 <= it.paragraph - first < paragraphs]
        places = {old: new for new, old in enumerate({p for it in kept for p in it.papers})}

        def moved(marker: Marker) -> Marker:
            return Marker(marker.offset, tuple(places[it] for it in marker.papers))

        sentences = [replace(it, markers=list(map(moved, it.markers))) for it in kept]
        return Draft(sentences, [self.references[it] for it in places])


def masked(text: str, markers: dict[Span, list[int]]) -> tuple[str, list[Marker]]:
    """As the readers of manuscripts leave it. Markers side by side become one."""
    spans = sorted(markers)
    spans = spans[:1] + [it for last, it in pairwise(spans) if it[0] >= last[1]]
    edits = ((*span, CITATION + tag(number)) for number, span in enumerate(spans))
    found = mask_tagged(apply_edits(RESERVED.sub(" ", text), edits))
    cited = defaultdict[int, list[int]](list)
    for offset, number in found.placeholders:
        cited[offset] += markers[spans[number]]
    return found.text, [Marker(at, tuple(dict.fromkeys(it))) for at, it in cited.items()]


def rows_by_paper(contexts: Path, citing: Collection[str]) -> dict[str, list[dict[str, Any]]]:
    rows = defaultdict(list)
    with gzip.open(contexts, "rt") as lines:
        for row in map(json.loads, lines):
            if row["citing"] in citing:
                rows[row["citing"]].append(row)
    return rows


def draft_of(view: View, rows: Sequence[dict[str, Any]]) -> Draft:
    """Windows that share a sentence are joined, so a paragraph ends where two cite nothing."""
    places = {it: place for place, it in enumerate(dict.fromkeys(row["cited"] for row in rows))}
    markers: dict[str, dict[Span, list[int]]] = {}
    following, headings = dict[str, str](), dict[str, str]()
    for row in rows:
        text, window = row["text"], []
        for start, end in pairwise([0, *row["sentence"], len(text)]):
            if own := text[start:end].strip():
                shift = text.index(own, start)
                spans = markers.setdefault(own, {})
                for first, last in row["markers"]:
                    if shift <= first and last <= shift + len(own):
                        cited = spans.setdefault((first - shift, last - shift), [])
                        cited += [places[row["cited"]]] * (first == row["start"])
                headings[own] = row.get("section") or ""
                window.append(own)
        following.update(pairwise(window))
    sentences: list[Sentence] = []
    for number, chain in enumerate(_chains(markers, following)):
        spans, length = {}, 0
        for own in chain:
            spans |= {(a + length, b + length): it for (a, b), it in markers[own].items()}
            length += len(own) + 1
        sentences += sentences_of(*masked(" ".join(chain), spans), number, headings[chain[0]])
    return Draft(sentences, _in_view(view, list(places)))


def _in_view(view: View, identifiers: Sequence[str]) -> list[int | None]:
    found = find_papers(view.snapshot, identifiers)
    return [it if it is not None and it in view else None for it in found]


def _chains(sentences: Iterable[str], following: dict[str, str]) -> Iterator[list[str]]:
    seen, later = set[str](), set(following.values())
    for first in (it for it in sentences if it not in later):
        chain, own = [], first
        while own and own not in seen:
            seen.add(own)
            chain.append(own)
            own = following.get(own, "")
        yield chain
