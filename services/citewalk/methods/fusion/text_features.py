"""The candidates of `fusion` and their features when there is text, with seeds or without."""

import numpy as np

from citewalk.corpus.arrays import Floats, Numbers, Sparse, numbers
from citewalk.corpus.snapshot import EntityKind
from citewalk.corpus.text.texts import PaperText, Parts
from citewalk.corpus.view import View
from citewalk.methods.base import spread
from citewalk.methods.fusion.model import Columns
from citewalk.methods.fusion.seed_features import seed_columns
from citewalk.methods.fusion.seed_signals import CLOSE_CITERS, ages, seed_signals
from citewalk.methods.fusion.signals import (
    best,
    distinct,
    powered,
    propose,
    ratio,
    relative,
    signal_columns,
)
from citewalk.methods.fusion.text_meaning import Meaning
from citewalk.methods.fusion.text_signals import TextSignals, text_signals
from citewalk.methods.fusion.voters import voter_columns
from citewalk.methods.query import Query
from citewalk.methods.text_vectors import TextVectors

QUOTAS = {
    "about.agreed_votes": 130,
    "about.peer_votes": 90,
    "about.recent_votes": 60,
    "about.votes": 50,
    "about.search": 50,
    "about.new": 40,
    "about.authors": 15,
    "walk.paperrank": 50,
    "cocitation.fourth": 50,
    "cocitation.recent": 40,
    "cocitation.ridge": 40,
    "links.cites_seeds": 20,
    "people.authors": 15,
}
UNLINKED_QUOTAS = {"about.agreed_votes": 40, "about.search": 20, "cocitation.fourth": 15}
MEANING_QUOTAS = {"meaning.nearest": 40, "meaning.joint_votes": 80}
CLOSE_SHARERS = 600


def text_features(
    view: View, query: Query, meaning: np.ndarray | None = None
) -> tuple[Numbers, Columns]:
    """With `meaning`, the text's embedding, there are more of both."""
    seeds, of_seeds = query.seeds.numbers, seed_signals(view, query)
    of_text = text_signals(view, query, of_seeds)
    of_meaning = None if meaning is None else Meaning(view, meaning, of_text)
    query.deadline.check()
    signals, deltas = of_seeds.signals | of_text.signals, spread(Sparse.ones(seeds), view.links)
    proposed = propose(signals, QUOTAS, seeds, query.candidates)
    proposed += propose(signals, UNLINKED_QUOTAS, np.concatenate([seeds, deltas.numbers]), None)
    if of_meaning:
        proposed += propose(of_meaning.signals, MEANING_QUOTAS, seeds, query.candidates)
    papers = distinct(proposed)
    vectors = TextVectors(view.snapshot.text, papers)
    close_citers = powered(best(of_seeds.citers, CLOSE_CITERS), 4)
    return papers, (
        seed_columns(view, query, of_seeds, papers, vectors)
        | voter_columns(view, "cocitation.close", papers, close_citers)
        | signal_columns(of_text.signals, papers, seeds)
        | _words(view, papers, vectors, of_text)
        | _votes(view, papers, of_text)
        | _people(view, papers, of_text)
        | _usual(view, papers, of_text)
        | (of_meaning.columns(papers, seeds) if of_meaning else {})
    )


def _words(view: View, papers: Numbers, vectors: TextVectors, found: TextSignals) -> Columns:
    """The candidate's own title and abstract against the text."""
    index, terms, texts = view.snapshot.text, found.terms, view.snapshot.text.texts
    titles = Parts.of(numbers(range(len(papers))), texts.of_papers(papers, [PaperText.TITLE]))
    rows, title_terms, _ = texts.bags().entries(titles)
    idf = index.content.idf(title_terms)
    length = np.sqrt(np.bincount(rows, idf**2, len(papers)))

    def title_cosine(weights: Floats) -> Floats:
        return ratio(np.bincount(rows, idf * weights, len(papers)), length)

    cosines, in_text = vectors.dot(terms.vector), terms.vector.at(title_terms)
    # The text's words that its neighbours use too, which leaves out the incidental ones.
    topical = terms.vector.scaled(np.sqrt(found.topic.at(terms.vector.numbers)))
    topical = topical.scaled(1 / (np.linalg.norm(topical.values) or 1))
    return {
        "words.cosine": cosines,
        "words.cosine/closest": ratio(cosines, found.closest),
        "words.lead_cosine": vectors.dot(terms.title),
        "words.topic_cosine": vectors.dot(found.topic),
        "words.topical_cosine": vectors.dot(topical),
        "words.title_cosine": title_cosine(in_text),
        "words.title_topical_cosine": title_cosine(topical.at(title_terms)),
        "words.title_covered": ratio(title_cosine(idf * (in_text > 0)), length),
        "query.terms": min(len(terms.vector.numbers), 100),
        "query.closest_text": found.closest,
        "query.close_texts": float(powered(found.neighbours, 5).values.sum()),
        "query.peers": float(relative(found.peers).values.sum()),
        "query.agreeing": float(relative(found.agreeing).values.sum()),
    }


def _votes(view: View, papers: Numbers, found: TextSignals) -> Columns:
    """How the papers like the text cite a candidate, and what it cites in turn."""
    citations, references = view.citers.degrees(papers) + 1.0, view.references.degrees(papers) + 1.0
    neighbours, predicted = found.neighbours, _shares(found.predicted)
    sharers = Sparse.ones(found.signals["about.sharing"].numbers[:CLOSE_SHARERS])

    def cited_by(voters: Sparse) -> Floats:
        return view.citers.gather(papers, voters)[0]

    def cites(cited: Sparse) -> Floats:
        return view.references.gather(papers, cited)[0]

    in_text = cited_by(powered(found.matches, 2))
    return {
        **voter_columns(view, "votes.neighbours", papers, powered(neighbours, 4)),
        **voter_columns(view, "votes.agreeing", papers, found.agreeing),
        **voter_columns(view, "votes.peers", papers, found.peers),
        "votes.of_10": cited_by(Sparse.ones(neighbours.numbers[:10])),
        "votes.of_40": cited_by(Sparse.ones(neighbours.numbers[:40])),
        "votes.sharers/citations": cited_by(sharers) / citations,
        "votes.own_weight": found.agreeing.at(papers),
        "votes.citers_match": in_text / citations,
        "votes.citers_match/root": in_text / np.sqrt(citations),
        "votes.cites_matches": cites(powered(found.matches, 3)) / np.sqrt(references),
        "votes.cites_predicted": cites(predicted),
        "votes.cited_by_predicted": cited_by(predicted),
    }


def _people(view: View, papers: Numbers, found: TextSignals) -> Columns:
    """How much of the topic a candidate's authors and venue account for."""
    columns: Columns = {}
    kinds: tuple[EntityKind, ...] = ("authors", "venues")
    for kind in kinds:
        of_paper = view.entities(kind).of_paper
        for name, source in (("peers", found.peers), ("predicted", found.predicted)):
            shares = spread(_shares(source), of_paper)
            columns[f"topic.{kind}_of_{name}"] = of_paper.gather(papers, shares)[1]
    # Only the authors' other papers, which is all that speaks for a new one.
    authors, cited = view.entities("authors").of_paper, found.signals["about.agreed_votes"]
    for name, source in (("agreeing", found.agreeing), ("cited", best(cited, 200))):
        total, most = authors.gather(papers, spread(_shares(source), authors))
        own = _shares(source).at(papers)
        columns[f"topic.authors_of_{name}"] = most - own
        columns[f"topic.all_authors_of_{name}"] = total - own * authors.degrees(papers)
    return columns


def _usual(view: View, papers: Numbers, found: TextSignals) -> Columns:
    """A candidate's age and citations beside those that are usual for the topic."""
    predicted, peers = _shares(found.predicted), _shares(found.peers)
    own, citations = ages(view, papers), view.citers.degrees(papers)
    recent = citations - view.citers_until(1.5).degrees(papers)
    usual = np.log1p(view.citers.degrees(predicted.numbers)) @ predicted.values
    days = view.snapshot.days[: view.end]
    last_year, last_day = np.searchsorted(days, np.array([view.day - 365, view.day], np.int32))
    same_day = 0 if view.days_ahead else view.end - last_day
    return {
        "topic.age_less_usual": own - ages(view, predicted.numbers) @ predicted.values,
        "topic.age_less_peers": own - ages(view, peers.numbers) @ peers.values,
        "topic.citations_less_usual": np.log1p(citations) - usual,
        "topic.recent_less_usual": np.log1p(recent) - usual,
        "query.usual_references": float(view.references.degrees(peers.numbers) @ peers.values),
        # Where papers have only a year, those of age zero are mostly not out yet.
        "query.same_day": float(same_day / max(view.end - last_year, 1)),
    }


def _shares(vector: Sparse) -> Sparse:
    return vector.scaled(1 / (vector.values.sum() or 1))
