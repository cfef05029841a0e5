"""Whether a corpus has papers on what a text is about."""

from collections import Counter

import numpy as np

from citewalk import _native
from citewalk.corpus.arrays import NONE, Sparse, numbers
from citewalk.corpus.view import View
from citewalk.methods.context.text_search import SearchParams
from citewalk.methods.fusion.text_phrases import shared_phrases
from citewalk.methods.query import WorkText
from citewalk.text.terms import terms_of

TERMS_READ = 150
"""About an abstract. One paper has less of a longer text, however well it fits."""
MATCHES = 50
LEAST_SHARE = 0.15
"""Of the text's tf-idf weight, which the closest paper should have."""
LEAST_ABSTRACT_TERMS = 60
WIDEN = (
    "Try other words, or widen the corpus: import more papers, or harvest from OpenAlex with "
    "this text."
)


def poor_fit_notice(view: View, text: WorkText) -> str | None:
    """A warning if none of the best matches by BM25 has the text's words together."""
    index, usual = view.snapshot.text, SearchParams()
    stems = [it for token in text.tokens[: 3 * TERMS_READ] for it in terms_of(token)][:TERMS_READ]
    if len(set(stems)) < 2:
        return None
    found = index.texts.terms.find(None, stems)
    in_order = numbers(it for it in found if it is not None)
    terms, counts = np.unique(in_order, return_counts=True)
    search = view.matches(Sparse(terms, counts.astype(float)), usual.k1, usual.b)
    matches, _ = _native.top(search.leading(MATCHES), MATCHES, NONE)

    shares_a_title = (index.titles.counts(terms, matches) > 0).sum(axis=0).max(initial=0) > 1
    if not (shares_a_title or shared_phrases(index, in_order, matches).any()):
        return _notice("two of your words side by side or in its title")

    content = index.content
    if content.lengths[matches].max() * content.mean_length < LEAST_ABSTRACT_TERMS:
        return None  # A title alone has few of any abstract's words.
    weights = (1 + np.log(counts)) * content.idf(terms)
    unknown = Counter(stem for stem, term in zip(stems, found, strict=True) if term is None)
    missing = (1 + np.log(list(unknown.values()))).sum() * np.log(2 * content.size + 2)
    shared = weights @ (content.counts(terms, matches) > 0)
    is_poor = shared.max() < LEAST_SHARE * (weights.sum() + missing)
    return _notice("more than a few of your words") if is_poor else None


def _notice(lack: str) -> str:
    return f"This corpus may have nothing on your subject: no close match has {lack}. {WIDEN}"
