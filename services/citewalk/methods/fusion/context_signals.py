"""The signals of `context-fusion`: cheap scores over the corpus, which propose its candidates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from citewalk.corpus.arrays import NONE, Floats, Numbers, Sparse
from citewalk.corpus.text.inverted import Inverted
from citewalk.corpus.text.matches import Matches
from citewalk.corpus.view import View
from citewalk.methods.base import added, spread
from citewalk.methods.fusion import context_names, context_references
from citewalk.methods.fusion.context_terms import PassageTerms
from citewalk.methods.fusion.signals import best, powered, relative
from citewalk.methods.query import Query, WorkText
from citewalk.methods.terms import term_counts

QUOTAS = {
    "search.all": 100,
    "search.last": 25,
    "search.content": 40,
    "search.titles": 30,
    "sentences.votes": 50,
    "draft.votes": 40,
    "draft.with_sentence": 100,
    "citers.near": 30,
    "citers.topical": 80,
    "citers.closest": 60,
    "citers.coupled_with_sentence": 80,
    "citers.with_sentence": 120,
    "references.with_sentence": 50,
    "names.authors": 40,
    "names.initials": 20,
}
SIMILAR_SENTENCES = 100
SIMILAR_CITERS = 80
CITERS_KEPT = 400
LIKE_THE_DRAFT = 3000
DRAFT_TERMS = 60
_PART_WEIGHTS = (1.0, 1.0, 0.5)
"""Of a draft's title, abstract and body."""
_Match = Callable[[Numbers], Floats]
"""How well papers match the passage's words, up to one."""


class Draft(NamedTuple):
    """What follows from the text about the work, and so is the same for all its gaps."""

    terms: Sparse
    """Its heaviest terms, without IDF."""
    like: Sparse
    """How like it each paper is."""
    citers: Sparse
    """How like it each citing paper is, by its own text and that of its references."""
    cited_by_like: Sparse
    votes: Sparse
    coupled: Sparse
    """How much each citing paper's references overlap with the papers that have most votes."""


def draft_of(view: View, about: WorkText) -> Draft:
    draft: Draft = about.cache.get(Draft) or _draft(view, about)
    if not (view.budget and view.budget.was_reached):  # Each list must say that it was cut short.
        about.cache[Draft] = draft
    return draft


def context_signals(
    view: View, query: Query, asked: PassageTerms, draft: Draft
) -> tuple[dict[str, Sparse], dict[str, Matches]]:
    """The signals, and the searches behind those of them that have only their best papers."""

    def search(index: Inverted, terms: Sparse, k1: float, b: float) -> Matches:
        return Matches(index, terms, k1, b, view.budget)

    index, focus, near = view.text, asked.vector(focus=1), asked.vector(near=1, last=1, names=1)
    searches = {
        "search.all": search(index.search, asked.vector(focus=1, around=0.12), 2, 0.5),
        "search.last": search(index.last, near, 4, 0.2),
        "search.content": search(index.content, focus, 1.2, 0.6),
        "search.titles": search(index.titles, near, 1.2, 0.4),
    }
    found = {name: _proposable(it, QUOTAS[name], query) for name, it in searches.items()}
    leaders = best(found["search.all"], 40)
    scale = 1 / (leaders.values.max(initial=0) or 1)

    def lead(papers: Numbers) -> Floats:
        return searches["search.all"].at(papers) * scale

    sentences = search(index.by_sentence, focus, 1.2, 0.6).leading(SIMILAR_SENTENCES)
    sentences = best(sentences, SIMILAR_SENTENCES)
    citing, cited = index.texts.ends_of(sentences.numbers)
    weights = relative(sentences).values ** 6
    voted, which = np.unique(cited, return_inverse=True)
    in_field = weights * (0.1 + draft.citers.at(citing)) ** 2

    # Papers that cite the best matches, or use these words, cite what the words fail to find.
    of_matches = _citers_of(view, powered(relative(leaders), 4))
    alike = _citing(view, search(index.content, asked.vector(sentence=1, around=0.3), 1.2, 0.75))
    citers = added(added(of_matches, alike), draft.citers.scaled(1.5))
    topical = _votes(view, citers, 4)
    cocited = context_references.cocited(view, query)
    with_sentence, of_draft, of_references = _with(lead, topical, draft.votes, cocited)
    # Once more, from the likeliest papers so far, whose citers need share no word with the text.
    likeliest = relative(best(with_sentence, 30))
    coupled = _votes(view, added(_citers_of(view, likeliest), draft.coupled.scaled(0.7)), 5)

    authors = context_names.with_names(view, context_names.surnames(query.passage, asked.before))
    initials = context_names.spelt(view, query.passage, asked.before)
    signals = found | {
        "sentences.votes": Sparse(voted, np.bincount(which, weights).astype(float)),
        "draft.sentence_votes": Sparse(voted, np.bincount(which, in_field).astype(float)),
        "draft.like": draft.like,
        "draft.cited_by_like": draft.cited_by_like,
        "draft.votes": draft.votes,
        "draft.with_sentence": of_draft,
        "citers.near": _votes(view, _citing(view, search(index.content, near, 1.2, 0.5)), 3),
        "citers.of_matches": _votes(view, of_matches, 3),
        "citers.alike": _votes(view, alike, 4),
        "citers.topical": topical,
        "citers.closest": spread(powered(relative(best(citers, 8)), 10), view.references),
        "citers.with_sentence": with_sentence,
        "citers.coupled": coupled,
        "citers.coupled_with_sentence": _with(lead, coupled)[0],
        "authors.of_likeliest": _by_their_authors(view, likeliest),
        "references.cocitation": cocited,
        "references.with_sentence": of_references,
        "names.authors": _likeliest(view, authors, topical, lead),
        "names.initials": _likeliest(view, initials, topical, lead),
        "names.author_rarity": authors,
        "names.initials_length": initials,
    }
    return signals, searches


def _proposable(search: Matches, quota: int, query: Query) -> Sparse:
    """Its best papers, down to the last that `propose` can take."""
    seeds, wanted = len(query.seeds.numbers), query.candidates
    if not wanted:
        return search.leading(quota + seeds)
    return search.leading(max(quota, wanted.count) + seeds, wanted.keep)


def _draft(view: View, about: WorkText) -> Draft:
    content, weights = view.text.content, Sparse.zeros(NONE)
    for tokens, weight in zip(
        (about.title, about.abstract, about.body), _PART_WEIGHTS, strict=True
    ):
        counts = term_counts(view.text.texts, tokens)
        counts = counts.where(content.frequencies(counts.numbers) > 0)
        weights = added(weights, Sparse(counts.numbers, weight * (1 + np.log(counts.values))))
    heaviest = best(weights.scaled(content.idf(weights.numbers)), DRAFT_TERMS).numbers
    terms = Sparse(heaviest, weights.at(heaviest))
    search = Matches(content, terms, 1.2, 0.75, view.budget)
    like = relative(best(search.leading(LIKE_THE_DRAFT), LIKE_THE_DRAFT))
    by_text = _citing(view, search)
    citers = relative(added(by_text, _citers_of(view, powered(best(like, 200), 3)).scaled(0.6)))
    votes = _votes(view, citers, 4)
    coupled = _citers_of(view, best(votes, 100))
    return Draft(terms, like, citers, _votes(view, by_text, 4), votes, coupled)


def _citing(view: View, search: Matches) -> Sparse:
    """The best of those that have references, with scores up to one."""
    snapshot = view.snapshot
    # The snapshot's degrees cost less than a view's, so they come first.
    cites = snapshot.text.derived(
        "references.any", "u1", lambda: np.diff(snapshot.array("references.offsets")) > 0
    )
    kept = best(search.leading_among(CITERS_KEPT, cites.view(bool), 0.15), CITERS_KEPT)
    return relative(kept.where(view.references.degrees(kept.numbers) > 0))


def _citers_of(view: View, papers: Sparse) -> Sparse:
    """Scores up to one. Citing a much cited paper says little, as does citing a great many."""
    citers = spread(
        papers.scaled((view.citers.degrees(papers.numbers).astype(float) + 1) ** -0.3), view.citers
    )
    citers = best(citers, CITERS_KEPT)
    lengths = view.references.degrees(citers.numbers).astype(float)
    return relative(powered(citers.scaled(lengths**-0.3), 0.5))


def _votes(view: View, citers: Sparse, power: float) -> Sparse:
    return spread(powered(relative(best(citers, SIMILAR_CITERS)), power), view.references)


def _by_their_authors(view: View, papers: Sparse) -> Sparse:
    """Other papers by their authors. A name that is on many papers counts for less."""
    authors = view.entities("authors")
    counts = authors.of_paper.degrees(papers.numbers).clip(min=1)
    each = papers.scaled(counts**-0.5)
    rows, names = authors.of_paper.entries(papers.numbers)
    rarity = authors.papers.degrees(names) ** -0.5
    distinct, which = np.unique(names, return_inverse=True)
    weights = each.values[rows] * rarity
    found = spread(Sparse(distinct, np.bincount(which, weights).astype(float)), authors.papers)
    own = Sparse(papers.numbers, np.bincount(rows, weights, len(papers.numbers)).astype(float))
    return Sparse(found.numbers, (found.values - own.at(found.numbers)).round(9))


def _with(match: _Match, *votes: Sparse) -> list[Sparse]:
    """Each kind of votes, weighed by the match of the words. One look-up serves them all."""
    matches = match(np.concatenate([it.numbers for it in votes])) ** 2
    each = np.split(matches, np.cumsum([len(it.numbers) for it in votes[:-1]], dtype=int))
    return [powered(it, 0.5).scaled(own) for it, own in zip(votes, each, strict=True)]


def _likeliest(view: View, named: Sparse, topical: Sparse, match: _Match) -> Sparse:
    """Orders the papers that fit a name by how well they fit the rest."""
    if not len(named.numbers):
        return named
    prior = relative(topical).at(named.numbers) ** 0.5 + match(named.numbers)
    return named.scaled(prior + 0.03 * np.log(view.citers.degrees(named.numbers) + 2))
