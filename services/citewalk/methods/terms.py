"""Turns a query's tokens into vectors over a corpus's terms."""

from collections import Counter

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.text.texts import Texts, counted
from citewalk.methods.query import Tokens
from citewalk.text.terms import terms_of


def term_counts(texts: Texts, tokens: Tokens) -> Sparse:
    return counted(texts.terms, [term for token in tokens for term in terms_of(token)])


def weighted_terms(texts: Texts, *groups: tuple[Tokens, float]) -> Sparse:
    """Each distinct term of a group adds that group's weight."""
    weights: Counter[str] = Counter()
    for tokens, weight in groups:
        if weight:
            weights.update({term: weight for token in tokens for term in terms_of(token)})
    return counted(texts.terms, weights)
