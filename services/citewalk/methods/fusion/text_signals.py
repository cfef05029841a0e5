"""The signals that propose candidates for a text: the papers like it, and what those cite.

They are found in two rounds. Papers that resemble the text and the seeds vote for the work's
likely references, and then the papers that share those references vote too.
"""

from dataclasses import dataclass

import numpy as np

from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import added, spread
from citewalk.methods.fusion.seed_signals import LARGEST_AUTHOR, SeedSignals, ages
from citewalk.methods.fusion.signals import best, distinct, powered, relative
from citewalk.methods.fusion.text_phrases import shared_phrases
from citewalk.methods.fusion.text_terms import TextTerms
from citewalk.methods.fusion.voters import later_weight, votes_of
from citewalk.methods.neighbourhood.cf import similar_citers
from citewalk.methods.query import Query
from citewalk.methods.text_vectors import TextVectors

SEARCH_TERMS = 50
MATCHES = 2000
TEXT_VOTERS, CITING_VOTERS, SEED_VOTERS = 130, 50, 30
PREDICTED_REFERENCES = 30
PEERS = 200
SHORT_TEXT_TERMS = 30


@dataclass(frozen=True)
class TextSignals:
    signals: dict[str, Sparse]
    terms: TextTerms
    matches: Sparse
    """The best papers by BM25, relative to the first."""
    neighbours: Sparse
    """The papers most like the text that have references, best first and relative to it."""
    agreeing: Sparse
    """The first round's voters, weighted by their likeness to the text and the seeds."""
    predicted: Sparse
    """The work's likeliest references by the first round, seeds included."""
    peers: Sparse
    """The second round's voters, whose words and references both resemble the work's."""
    topic: Sparse
    """The centroid of the first round's voters."""
    closest: float
    """The first neighbour's cosine."""


def text_signals(view: View, query: Query, of_seeds: SeedSignals) -> TextSignals:
    index, seeds = view.snapshot.text, query.seeds
    terms = TextTerms.of(index, query.about)
    heaviest = best(terms.vector, SEARCH_TERMS)
    asked = heaviest.scaled(1 / index.content.idf(heaviest.numbers))
    matches = relative(best(view.matches(asked, 1.5, 0.75).leading(MATCHES), MATCHES))

    citing = matches.numbers[view.references.degrees(matches.numbers) > 0]
    pool = distinct(
        [
            citing[:TEXT_VOTERS],
            of_seeds.citers.numbers[:CITING_VOTERS],
            seeds.numbers[-SEED_VOTERS:],
        ]
    )
    pool = pool[view.references.degrees(pool) > 0]
    vectors = TextVectors(index, pool)
    cosines, in_search = vectors.dot(terms.vector), matches.at(pool)
    phrases = _relative(shared_phrases(index, terms.in_order, pool))
    likeness = Sparse(pool, _relative(cosines) + in_search + 0.5 * phrases)
    neighbours = relative(best(likeness, TEXT_VOTERS))

    # The factors are the likeliest for training papers' references, by a log-linear fit.
    length = min(len(terms.vector.numbers) / SHORT_TEXT_TERMS, 1)
    in_text = 2.5 * cosines + 1.6 * length * _relative(cosines) + 0.7 * in_search + 0.9 * phrases
    age = ages(view, pool)
    weights = in_text + _like_seeds(view, pool, vectors, seeds, of_seeds)
    weights -= 0.7 * np.log1p(age) + 0.08 * age + 0.2 * np.log1p(view.citers.degrees(pool))
    agreeing = Sparse(pool, np.exp(weights - weights.max(initial=0)))
    agreed = votes_of(view, agreeing)
    could = later_weight(view, agreed.numbers, agreeing) / (agreeing.values.sum() or 1)
    agreed = agreed.scaled(1 / (could + 0.3))
    predicted = added(relative(best(agreed, PREDICTED_REFERENCES, seeds.numbers)), seeds)

    rarity = 1 / np.log(view.citers.degrees(predicted.numbers) + 3.0)
    sharing = relative(best(similar_citers(view, predicted.scaled(rarity)), MATCHES))
    in_words = np.maximum(matches.at(sharing.numbers), neighbours.at(sharing.numbers))
    alike = sharing.scaled((0.1 + in_words) ** 1.5)
    peers = powered(relative(best(alike, PEERS)), 3)
    peers = peers.scaled(0.7 ** ages(view, peers.numbers))
    by_authors = _by_likely_authors(view, peers)

    recent = powered(neighbours, 4).scaled(0.75 ** ages(view, neighbours.numbers))
    signals = {
        "about.search": matches,
        "about.new": alike.scaled(0.5 ** ages(view, alike.numbers)),
        "about.alike": alike,
        "about.sharing": sharing,
        "about.votes": votes_of(view, powered(neighbours, 5)),
        "about.recent_votes": votes_of(view, recent),
        "about.agreed_votes": agreed,
        "about.peer_votes": votes_of(view, peers),
        "about.authors": by_authors,
    }
    leading = best(agreeing, 30)
    topic = vectors.centroid(np.sqrt(leading.at(pool)))
    closest = float(cosines.max(initial=0))
    return TextSignals(
        signals, terms, matches, neighbours, agreeing, predicted, peers, topic, closest
    )


def _like_seeds(
    view: View, papers: Numbers, vectors: TextVectors, seeds: Sparse, of_seeds: SeedSignals
) -> Floats:
    """Whether each paper is a seed, cites some, or has their words or authors."""
    authors, is_seed = view.entities("authors").of_paper, seeds.at(papers) > 0
    likeness: Floats = (
        2.2 * is_seed
        + 1.7 * np.log1p(view.references.gather(papers, seeds)[0])
        + 1.6 * _relative(vectors.dot(of_seeds.centroid) * ~is_seed)
        + 0.6 * (authors.gather(papers, spread(seeds, authors))[1] > 0)
    )
    return likeness


def _by_likely_authors(view: View, peers: Sparse) -> Sparse:
    """The papers of those who wrote the peers. One of them is often the asker."""
    authors = view.entities("authors")
    likely = best(spread(best(peers, 40), authors.of_paper), 30)
    output = authors.papers.degrees(likely.numbers)
    likely = powered(likely, 2).scaled(1 / np.sqrt(output + 3.0)).where(output <= LARGEST_AUTHOR)
    papers = spread(likely, authors.papers)
    return papers.scaled(0.7 ** ages(view, papers.numbers))


def _relative(values: Floats) -> Floats:
    return values / (values.max(initial=0) or 1)
