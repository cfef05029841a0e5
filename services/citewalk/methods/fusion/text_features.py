"""The candidates of `fusion` and their features when there is text, with seeds or without."""

import numpy as np

from citewalk import _native
from citewalk.corpus.arrays import Floats, Numbers, Sparse, numbers
from citewalk.corpus.text.texts import PaperText, Parts
from citewalk.corpus.view import View
from citewalk.methods.base import spread
from citewalk.methods.fusion.model import Columns
from citewalk.methods.fusion.seed_features import seed_columns
from citewalk.methods.fusion.seed_signals import ages, seed_signals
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
from citewalk.methods.fusion.text_phrases import shared_phrases
from citewalk.methods.fusion.text_signals import TextSignals, text_signals
from citewalk.methods.fusion.voters import voter_columns
from citewalk.methods.query import Query
from citewalk.methods.text_vectors import TextVectors

QUOTAS = {
    "about.agreed_votes": 130,
    "about.peer_votes": 90,
    "about.recent_votes": 60,
    "about.votes": 50,
    "about.walk": 70,
    "about.search": 50,
    "about.new": 40,
    "about.authors": 15,
    "walk.paperrank": 40,
    "cocitation.fourth": 40,
    "cocitation.recent": 40,
    "cocitation.ridge": 30,
    "links.cites_seeds": 15,
    "people.authors": 10,
}
UNLINKED_QUOTAS = {"about.peer_votes": 40, "about.search": 20, "cocitation.fourth": 15}
MEANING_QUOTAS = {"meaning.nearest": 40, "meaning.joint_votes": 80}
TELLING_TERMS = 25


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
    return papers, (
        seed_columns(view, query, of_seeds, papers, vectors)
        | signal_columns(of_text.signals, papers, seeds)
        | _words(view, query, papers, vectors, of_text)
        | _votes(view, papers, of_text)
        | _terms(view, papers, of_text)
        | _setting(view, papers, of_text)
        | (of_meaning.columns(papers, seeds) if of_meaning else {})
    )


def _words(
    view: View, query: Query, papers: Numbers, vectors: TextVectors, found: TextSignals
) -> Columns:
    """The candidate's own title, abstract and authors' names against the text."""
    index, terms, texts = view.snapshot.text, found.terms, view.snapshot.text.texts
    titles = Parts.of(numbers(range(len(papers))), texts.of_papers(papers, [PaperText.TITLE]))
    rows, title_terms, _ = texts.bags().entries(titles)
    idf = index.content.idf(title_terms)
    length = np.sqrt(np.bincount(rows, idf**2, len(papers)))

    def over_title(weights: Floats) -> Floats:
        return np.bincount(rows, idf * weights, len(papers)).astype(float)

    cosines, in_text = vectors.dot(terms.vector), terms.vector.at(title_terms)
    in_title, anywhere = shared_phrases(index, terms.in_order, papers)
    words = set(_native.fold(" ".join(query.about.tokens[:2000])).split())
    authors = view.entities("authors")
    places, own = authors.of_paper.entries(papers)
    each, which = np.unique(own, return_inverse=True)
    surnames = (name.rpartition(" ")[2].lower() for name in authors.names.take(each))
    named = np.array([len(it) > 3 and it in words for it in surnames], float)
    topical = terms.vector.scaled(np.sqrt(found.topic.at(terms.vector.numbers)))
    topical = topical.scaled(1 / (np.linalg.norm(topical.values) or 1))
    return {
        "words.cosine": cosines,
        "words.cosine/closest": ratio(cosines, found.closest),
        "words.lead_cosine": vectors.dot(terms.title),
        "words.topic_cosine": vectors.dot(found.topic),
        "words.topical_cosine": vectors.dot(topical),
        "words.title_topical_cosine": ratio(over_title(topical.at(title_terms)), length),
        "words.title_cosine": ratio(over_title(in_text), length),
        "words.title_lead_cosine": ratio(over_title(terms.title.at(title_terms)), length),
        "words.title_covered": ratio(over_title(idf * (in_text > 0)), length**2),
        "words.title_phrases": in_title,
        "words.phrases": anywhere,
        "words.authors_named": ratio(
            np.bincount(places, named[which], len(papers)), authors.of_paper.degrees(papers) * 1.0
        ),
        "query.terms": min(len(terms.vector.numbers), 100),
        "query.closest_text": found.closest,
        "query.close_texts": float(powered(found.neighbours, 5).values.sum()),
        "query.peers": float(relative(found.peers).values.sum()),
        "query.agreeing": float(relative(found.agreeing).values.sum()),
    }


def _votes(view: View, papers: Numbers, found: TextSignals) -> Columns:
    """How the papers like the text cite a candidate, and what it cites in turn."""
    citations, references = view.citers.degrees(papers) + 1.0, view.references.degrees(papers) + 1.0
    neighbours, columns = found.neighbours, Columns()
    rounds = {
        "neighbours": powered(neighbours, 4),
        "agreeing": found.agreeing,
        "peers": found.peers,
    }
    for name, voters in rounds.items():
        columns |= voter_columns(view, f"votes.{name}", papers, voters)
    for count in (3, 10, 40):
        leading = Sparse.ones(neighbours.numbers[:count])
        columns[f"votes.of_{count}"] = view.citers.gather(papers, leading)[0]
    in_text = view.citers.gather(papers, powered(found.matches, 2))[0]
    cites_predicted = view.references.gather(papers, found.predicted)[0]
    leaders = best(found.predicted, 20)
    counts = view.references.together(
        Sparse.ones(found.signals["about.sharing"].numbers[:600]), papers, leaders.numbers
    ).reshape(len(papers), len(leaders.numbers))
    counts[papers[:, None] == leaders.numbers] = 0
    close = found.signals["about.sharing"].numbers[:600]
    own = view.citers.gather(leaders.numbers, Sparse.ones(close))[0]
    mine = view.citers.gather(papers, Sparse.ones(close))[0]
    pathsim = 2 * counts / (mine[:, None] + own + 2) * leaders.values
    return columns | {
        "votes.pathsim_most": pathsim.max(axis=1, initial=0),
        "votes.pathsim_sum": ratio(pathsim.sum(axis=1), leaders.values.sum()),
        "votes.close_share": mine / citations,
        "votes.own_weight": found.agreeing.at(papers),
        "votes.walk/degree": ratio(
            found.signals["about.walk"].at(papers),
            np.sqrt(citations + references)
            * best(found.signals["about.walk"], 30).values.min(initial=1),
        ),
        "votes.citers_match": in_text / citations,
        "votes.citers_match/root": in_text / np.sqrt(citations),
        "votes.cites_matches": view.references.gather(papers, powered(found.matches, 3))[0]
        / np.sqrt(references),
        "votes.cites_predicted": ratio(cites_predicted, found.predicted.values.sum()),
        "votes.cited_by_predicted": ratio(
            view.citers.gather(papers, found.predicted)[0], found.predicted.values.sum()
        ),
    }


def _terms(view: View, papers: Numbers, found: TextSignals) -> Columns:
    """Whether the papers that use one of the text's rare words tend to cite a candidate."""
    content, terms = view.snapshot.text.content, best(found.terms.vector, TELLING_TERMS)
    voters = np.sort(found.neighbours.numbers)
    uses = (content.counts(terms.numbers, voters) > 0).astype(np.float32)
    cites = np.zeros((len(voters), len(papers)), np.float32)
    cites[view.references.meeting(voters, papers)] = 1
    both = uses @ cites
    rate = both / (uses.sum(axis=1)[:, None] + 2)
    usual = cites.sum(axis=0) / (len(voters) + 1)
    of_all = both / (content.frequencies(terms.numbers)[:, None] + 3.0)
    return {
        "terms.rate": ratio(terms.values**2 @ rate, (terms.values**2).sum()),
        "terms.lift": (terms.values[:, None] * (rate - usual)).max(axis=0, initial=0),
        "terms.of_all": of_all.max(axis=0, initial=0),
        "terms.mutual": (of_all * both).max(axis=0, initial=0) / (view.citers.degrees(papers) + 2),
    }


def _setting(view: View, papers: Numbers, found: TextSignals) -> Columns:
    """A candidate's age, citations, authors and venue beside those usual for the topic."""
    predicted, voters = found.predicted, found.peers
    own, citations = ages(view, papers), view.citers.degrees(papers)

    def usual(values: np.ndarray, weights: Floats) -> float:
        return float(values @ weights / (weights.sum() or 1))

    columns: Columns = {}
    for kind in ("authors", "venues"):
        of_paper = view.entities(kind).of_paper
        for name, source in (("voters", voters), ("predicted", predicted)):
            shares = spread(source.scaled(1 / (source.values.sum() or 1)), of_paper)
            columns[f"setting.{kind}_of_{name}"] = of_paper.gather(papers, shares)[1]
    authors = view.entities("authors").of_paper
    for name, source in (
        ("agreeing", found.agreeing),
        ("cited", best(found.signals["about.agreed_votes"], 200)),
    ):
        shares = spread(source.scaled(1 / (source.values.sum() or 1)), authors)
        total, most = authors.gather(papers, shares)
        own_share = source.at(papers) / (source.values.sum() or 1)
        columns[f"setting.authors_of_{name}"] = most - own_share
        columns[f"setting.all_authors_of_{name}"] = total - own_share * authors.degrees(papers)
    keywords = view.entities("keywords")
    shares = spread(voters.scaled(1 / (voters.values.sum() or 1)), keywords.of_paper)
    shares = shares.scaled(1 / np.sqrt(keywords.papers.degrees(shares.numbers) + 3.0))
    columns["setting.keywords"] = keywords.of_paper.gather(papers, shares)[0]
    last_year, last_day = (
        np.searchsorted(view.snapshot.days[: view.end], np.int32(view.day - it)) for it in (365, 0)
    )
    usual_citations = usual(np.log1p(view.citers.degrees(predicted.numbers)), predicted.values)
    recent = citations - view.citers_until(1.5).degrees(papers)
    return columns | {
        "setting.age_less_usual": own - usual(ages(view, predicted.numbers), predicted.values),
        "setting.age_less_voters": own - usual(ages(view, voters.numbers), voters.values),
        "setting.citations_less_usual": np.log1p(citations) - usual_citations,
        "setting.recent_less_usual": np.log1p(recent) - usual_citations,
        "query.usual_references": usual(view.references.degrees(voters.numbers), voters.values),
        # Where papers have only a year, those of age zero are mostly not out yet.
        "query.same_day": float((view.end - last_day) / max(view.end - last_year, 1)),
    }
