"""What each paper has to do with the text about a work. Every reason is a fact of the view."""

import numpy as np

from citewalk import _native
from citewalk.corpus.arrays import NONE, Numbers, Sparse
from citewalk.corpus.view import View
from citewalk.methods.context.text_search import SearchParams
from citewalk.operations.about import About

WORDS_SHOWN = 5
TERMS_READ = 60
NEIGHBOURS = 20


def text_reasons(view: View, about: About, papers: Numbers) -> list[list[str]]:
    """For each paper: the text's words that it has, and its citers among papers like the text."""
    index = view.snapshot.text.content
    weights = (1 + np.log(about.counts)) * index.idf(about.terms)
    weights[index.frequencies(about.terms) == 0] = 0
    order = np.argsort(-weights, kind="stable")
    having = index.counts(about.terms[order[: 10 * TERMS_READ]], papers).T > 0

    # The commonest words cost the most to search for, and change the order least.
    telling = order[:TERMS_READ]
    terms, usual = Sparse(about.terms[telling], about.counts[telling].astype(float)), SearchParams()
    search = view.matches(terms, usual.k1, usual.b)
    alike, _ = _native.top(search.leading(NEIGHBOURS), NEIGHBOURS, NONE)
    citing = np.bincount(view.references.meeting(alike, papers)[1], minlength=len(papers))

    found = []
    for has, count in zip(having, citing.tolist(), strict=True):
        words = list(dict.fromkeys(about.words[it] for it in order[: len(has)][has].tolist()))
        parts = {part for word in words if "-" in word for part in word.split("-")}
        words = [it for it in words if it not in parts]
        reasons = [f"has your words: {', '.join(words[:WORDS_SHOWN])}"] if words else []
        if count:
            reasons.append(
                f"cited by {count} of the {len(alike)} papers most like your text"
                if len(alike) > 1
                else "cited by the one paper that is like your text"
            )
        found.append(reasons)
    return found
