"""A text about the work, as terms of a corpus."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.text.index import TextIndex
from citewalk.methods.query import Tokens, WorkText
from citewalk.text.terms import terms_of

MOST_PHRASE_TERMS = 400


@dataclass(frozen=True)
class TextTerms:
    """A text in a corpus's terms."""

    in_order: Numbers
    vector: Sparse
    """Unit tf-idf, in which the title counts twice, as it does for a paper."""
    title: Sparse
    """The same for the title alone."""

    @classmethod
    def of(cls, index: TextIndex, about: WorkText) -> "TextTerms":
        stems = cache(terms_of)

        def known(tokens: Tokens) -> Numbers:
            found = index.texts.terms.find(None, [it for token in tokens for it in stems(token)])
            terms = numbers(it for it in found if it is not None)
            return terms[index.content.frequencies(terms) > 0]

        def unit(terms: Numbers) -> Sparse:
            distinct, counts = np.unique(terms, return_counts=True)
            weights = (1 + np.log(counts)) * index.content.idf(distinct)
            return Sparse(distinct, weights / (np.linalg.norm(weights) or 1))

        title = known(about.title)
        every = np.concatenate([title, known([*about.abstract, *about.body])])
        return cls(every[:MOST_PHRASE_TERMS], unit(np.concatenate([title, every])), unit(title))
