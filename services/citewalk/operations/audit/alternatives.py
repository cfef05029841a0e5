"""Suggests papers for a sentence that an audit has raised, as `cite` would for a gap there."""

from collections.abc import Sequence

from citewalk._native import Deadline
from citewalk.core.entry import Bibliography, Entry
from citewalk.corpus.arrays import numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.methods.prose.sentences import MOST_CHARACTERS, Marker, Sentence, neighbours
from citewalk.operations.audit.references import Reference
from citewalk.operations.cite import cite, has_words
from citewalk.operations.messages.audit import AuditRequest
from citewalk.operations.messages.cite import CiteRequest, Placeholder
from citewalk.operations.messages.recommend import Paper

RANKED = 5
LEAST_CONFIDENCE = 0.05
MOST_ABOUT_CHARACTERS = 10_000


def alternatives(
    snapshot: Snapshot,
    request: AuditRequest,
    references: Sequence[Reference],
    gaps: list[Placeholder],
    deadline: Deadline,
) -> list[list[Paper]]:
    """The likely papers for each gap, best first. The draft's own references are among them."""
    if not any(map(has_words, gaps)):
        return [[] for _ in gaps]  # A finding stands without suggestions.
    keys = {it.paper: it.entry.key for it in reversed(references) if it.paper is not None}
    known = zip(snapshot.ids.take(numbers(keys)), keys.values(), strict=True)
    own = [Bibliography(entries=[Entry(id=it, key=key) for it, key in known])] if keys else []
    asked = CiteRequest(
        placeholders=gaps,
        title=request.title[:MOST_ABOUT_CHARACTERS],
        abstract=request.abstract[:MOST_ABOUT_CHARACTERS],
        k=RANKED,
        bibliographies=own,
        draft_bibliographies=len(own),
        exclude=request.exclude,
        exclude_bibliographies=request.exclude_bibliographies,
    )
    found = cite(snapshot, asked, deadline).placeholders
    return [
        [it for it in gap.papers if (it.confidence or 0) >= LEAST_CONFIDENCE and not it.retracted]
        for gap in found
    ]


def gap_in(sentences: Sequence[Sentence], place: int, marker: Marker | None = None) -> Placeholder:
    """At a marker, or else at the sentence's end."""
    own = sentences[place]
    cut = marker.offset - own.start if marker else len(own.text.rstrip("."))
    texts = {it.start: it.text[:MOST_CHARACTERS] for it in neighbours(sentences, place)}
    texts[own.start] = f"{own.text[:cut][-MOST_CHARACTERS:]} [?] {own.text[cut:][:MOST_CHARACTERS]}"
    return Placeholder(" ".join(texts[start] for start in sorted(texts)))
