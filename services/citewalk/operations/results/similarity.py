"""How alike some papers are, by their words, references, citers and links."""

import numpy as np

from citewalk import _native
from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.view import View
from citewalk.methods.text_vectors import TextVectors

WORDS, REFERENCES, CITERS, LINK = 0.5, 0.22, 0.22, 0.06
"""The weights of a pair's similarity. Words lead, since they must name the groups."""


def similarities(view: View, papers: Numbers, most_links: int, by_chance: float = 0) -> Floats:
    """For each pair, a weighted sum of cosines. `by_chance` is taken off the cosine of words."""
    bounded = view.with_budget(_native.Budget(most_links))

    def cosines(out: _native.Matrix, back: _native.Matrix) -> Floats:
        shared = back.together(Sparse.ones(out.spread(Sparse.ones(papers))[0]), papers, papers)
        counts = shared.reshape(len(papers), -1).astype(float)
        lengths = np.sqrt(counts.diagonal().clip(min=1))
        return np.asarray(counts / np.outer(lengths, lengths))

    texts = TextVectors(view.snapshot.text, papers)
    similarity: Floats = WORDS * (texts.cosines(texts).astype(float) - by_chance).clip(min=0)
    similarity += REFERENCES * cosines(bounded.references, view.citers)
    similarity += CITERS * cosines(bounded.citers, view.references)
    citing, cited = view.references.meeting(papers, papers)
    similarity[citing, cited] += LINK
    similarity[cited, citing] += LINK
    return similarity
