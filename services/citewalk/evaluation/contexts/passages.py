"""A corpus's own contexts as queries."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from citewalk._native import Deadline
from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.text.texts import WINDOW, ContextText, PaperText
from citewalk.methods.query import Passage, Query, WorkText
from citewalk.text.markers import MARKERS_A_SIDE
from citewalk.text.terms import capitalised_words


def context_queries(
    snapshot: Snapshot, contexts: Iterable[int], deadline: Deadline
) -> Iterator[tuple[int, Query]]:
    """Each context's citing paper and query. Neighbours from one paper share its `WorkText`."""
    texts, last, about = snapshot.text.texts, None, WorkText()
    for context in contexts:
        if (citing := int(texts.citing[context])) != last:
            title, abstract, body = texts.read(texts.of_papers(numbers([citing]), PaperText))
            last, about = (
                citing,
                WorkText(title, abstract, body, int(snapshot.years[citing]) or None),
            )
        yield citing, Query(about=about, passage=_passage(snapshot, context), deadline=deadline)


def bare(query: Query) -> Query:
    """The sentence alone, as `citewalk cite SENTENCE` asks it. Only the year is kept."""
    passage = replace(query.passage, earlier=(), later=())
    return replace(query, about=WorkText(year=query.about.year), passage=passage)


def in_the_same_sentence(snapshot: Snapshot, context: int) -> tuple[Numbers, np.ndarray]:
    """The contexts of a context's sentence, and how many words after its marker theirs stand."""
    texts = snapshot.text.texts
    [sentence] = texts.sentences.take(numbers([context]))
    contexts = numbers(_by_sentence(snapshot, int(texts.citing[context]))[sentence])
    [before] = texts.of_contexts(contexts, [ContextText.BEFORE_MARKER])
    words = (texts.offsets[before + 1] - texts.offsets[before]).astype(int)
    return contexts, words - words[contexts == context]


def _passage(snapshot: Snapshot, context: int) -> Passage:
    texts, own = snapshot.text.texts, numbers([context])
    earlier, before, after, later = texts.read(texts.of_contexts(own, WINDOW))
    distances = np.unique(in_the_same_sentence(snapshot, context)[1])
    others = np.r_[
        distances[distances < 0][-MARKERS_A_SIDE:], distances[distances > 0][:MARKERS_A_SIDE]
    ]
    capitalised = capitalised_words(texts.sentences.take(own)[0], [*before, *after])
    return Passage(earlier, before, after, later, others.tolist(), capitalised)


@lru_cache(maxsize=8)
def _by_sentence(snapshot: Snapshot, citing: int) -> dict[str, list[int]]:
    texts, found = snapshot.text.texts, dict[str, list[int]]()
    contexts = np.flatnonzero(texts.citing == citing).astype(np.uint32)
    for context, sentence in zip(contexts.tolist(), texts.sentences.take(contexts), strict=True):
        found.setdefault(sentence, []).append(context)
    return found
