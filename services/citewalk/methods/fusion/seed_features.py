"""The candidates of `fusion` and their features, for both training and serving.

The part of a name before its dot is its group, for ablations.
"""

import numpy as np

from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.snapshot import ENTITY_KINDS
from citewalk.corpus.view import View
from citewalk.methods.base import spread
from citewalk.methods.fusion.model import Columns
from citewalk.methods.fusion.seed_signals import SeedSignals, ages, seed_signals
from citewalk.methods.fusion.signals import best, distinct, powered, propose, ratio, signal_columns
from citewalk.methods.query import Query
from citewalk.methods.text_vectors import TextVectors

QUOTAS = {
    "walk.paperrank": 90,
    "cocitation.fourth": 90,
    "cocitation.recent": 60,
    "cocitation.ridge": 50,
    "text.search": 25,
    "text.cited_by_like": 35,
    "coupling.adamic_adar": 25,
    "links.cites_seeds": 40,
    "people.authors": 20,
}
UNLINKED_QUOTAS = {
    "walk.paperrank": 20,
    "cocitation.fourth": 30,
    "cocitation.square": 20,
    "text.search": 20,
    "text.cited_by_like": 25,
    "people.authors": 15,
    "people.cited_by_authors": 15,
}
"""Papers with no link to the seeds would lose every first place to those that have one."""
MOST_COMPARED_SEEDS = 300


def seed_features(view: View, query: Query) -> tuple[Numbers, Columns]:
    seeds, found = query.seeds.numbers, seed_signals(view, query)
    query.deadline.check()
    deltas = spread(Sparse.ones(seeds), view.links)
    papers = distinct(
        propose(found.signals, QUOTAS, seeds, query.candidates)
        + propose(found.signals, UNLINKED_QUOTAS, np.concatenate([seeds, deltas.numbers]), None)
    )
    return papers, seed_columns(view, query, found, papers, TextVectors(view.snapshot.text, papers))


def seed_columns(
    view: View, query: Query, found: SeedSignals, papers: Numbers, vectors: TextVectors
) -> Columns:
    """Without seeds, those that compare a paper with them are zero."""
    seeds = query.seeds.numbers
    deltas, count = spread(Sparse.ones(seeds), view.links), max(len(seeds), 1)
    # Features that compare each candidate with each seed take an even sample of very many seeds.
    compared = np.ascontiguousarray(seeds[:: -(-count // MOST_COMPARED_SEEDS)])
    citations = view.citers.degrees(papers).astype(float)
    return (
        signal_columns(found.signals, papers, seeds)
        | _per_citation(view, papers, found, citations)
        | _pairs(view, papers, compared, found, citations)
        | _time(view, papers, seeds, citations)
        | _text(view, papers, vectors, compared, found)
        | _people(view, papers, query.seeds, found)
        | {
            "links.delta": deltas.at(papers),
            "links.delta/seeds": deltas.at(papers) / count,
            "links.references": view.references.degrees(papers),
            "query.seeds": len(seeds),
            "query.citers": len(found.citers.numbers),
            "query.closest_citer": found.citers.values.max(initial=0),
            "query.close_citers": float(found.citers.values[:10].sum()),
            "query.links_within": float(deltas.at(seeds).sum() / count),
        }
    )


def _per_citation(view: View, papers: Numbers, found: SeedSignals, citations: Floats) -> Columns:
    """Signals relative to a paper's citations, since a much-cited paper scores on all of them."""
    at = {name: signal.at(papers) for name, signal in found.signals.items()}
    cosines, closest = view.citers.gather(papers, found.citers)
    cocitations, _ = view.citers.gather(papers, Sparse.ones(found.citers.numbers))
    leaders = best(found.signals["cocitation.fourth"], 50)
    degrees, references = view.links.degrees(papers), view.references.degrees(papers)
    return {
        "walk.paperrank/degree": ratio(at["walk.paperrank"], degrees + 1.0),
        "walk.paperrank/root_degree": ratio(at["walk.paperrank"], np.sqrt(degrees + 1.0)),
        "cocitation.citers": cocitations,
        "cocitation.citers/citations": ratio(cocitations, citations + 1),
        "cocitation.mean_cosine": ratio(cosines, citations + 1),
        "cocitation.closest": closest,
        "cocitation.closest/best": ratio(closest, found.citers.values.max(initial=0)),
        **{
            f"cocitation.share_of_{count}": ratio(
                view.citers.gather(papers, Sparse.ones(found.citers.numbers[:count]))[0], count
            )
            for count in (3, 10, 50)
        },
        "cocitation.share_of_weight": ratio(
            at["cocitation.fourth"], (found.citers.values**4).sum()
        ),
        "cocitation.fourth/root": ratio(at["cocitation.fourth"], np.sqrt(citations + 1)),
        "cocitation.links_to_leaders": view.links.gather(papers, Sparse.ones(leaders.numbers))[0],
        "text.cited_by_like/citations": ratio(at["text.cited_by_like"], citations + 1),
        "coupling.adamic_adar/references": ratio(at["coupling.adamic_adar"], references + 1.0),
    }


def _pairs(
    view: View, papers: Numbers, seeds: Numbers, found: SeedSignals, citations: Floats
) -> Columns:
    """Co-citation with single seeds: a paper nearly always cited with one is a likely answer."""

    def together(citers: Sparse) -> Floats:
        counts = view.references.together(citers, papers, seeds)
        return counts.reshape(len(papers), len(seeds)).astype(float)

    counts, own = together(Sparse.ones(found.citers.numbers)), view.citers.degrees(seeds)
    close = powered(found.citers, 2)
    close_own = view.citers.gather(seeds, close)[0]
    close_papers = view.citers.gather(papers, close)[0][:, None]
    weighted = together(close)
    measures = {
        "pathsim": 2 * counts / (citations[:, None] + own + 2),
        "given_seed": counts / (own + 2),
        "given_paper": counts / (citations[:, None] + 2),
        "close_pathsim": 2 * weighted / (close_papers + close_own + 0.02),
    }
    columns: Columns = {"pairs.seeds": _row_means(counts > 0)}
    for name, values in measures.items():
        leading = np.sort(values, axis=1)[:, -3:]
        columns[f"pairs.{name}_most"] = _row_means(leading[:, -1:])
        columns[f"pairs.{name}_top3"] = _row_means(leading)
        columns[f"pairs.{name}_mean"] = _row_means(values)
    return columns


def _row_means(values: np.ndarray) -> Floats:
    means: Floats = values.sum(axis=1) / max(values.shape[1], 1)
    return means


def _time(view: View, papers: Numbers, seeds: Numbers, citations: Floats) -> Columns:
    own, theirs, seed_citations = ages(view, papers), np.zeros(1), 0.0
    if len(seeds):
        theirs = np.sort(ages(view, seeds))
        seed_citations = float(np.median(view.citers.degrees(seeds)))
    columns: Columns = {
        "time.age": own,
        "time.age_less_median": own - np.median(theirs),
        "time.age_less_newest": own - theirs[0],
        "time.newer_seeds": np.searchsorted(theirs, own) / len(theirs),
        "time.nearest_seed": np.abs(own[:, None] - theirs[:: -(-len(theirs) // 300)]).min(axis=1),
        "query.median_age": float(np.median(theirs)),
        "query.newest_age": theirs[0],
        "query.citations": seed_citations,
        "popularity.citations": citations,
        "popularity.citations/seeds": ratio(citations, seed_citations + 1),
        "popularity.citations/age": ratio(citations, own + 0.25),
    }
    for years in (0.5, 1.5):
        recent = citations - view.citers_until(years).degrees(papers)
        columns[f"popularity.last_{years}"] = recent
        columns[f"popularity.last_{years}/citations"] = ratio(recent, citations + 1)
    return columns


def _text(
    view: View, papers: Numbers, vectors: TextVectors, seeds: Numbers, found: SeedSignals
) -> Columns:
    index = view.snapshot.text
    all_seeds = found.seed_vectors.size == len(seeds)
    cosines = np.sort(
        vectors.cosines(found.seed_vectors if all_seeds else TextVectors(index, seeds))
    )
    closest = powered(best(found.citers, 20), 4)
    of_citers = TextVectors(index, closest.numbers).centroid(closest.values)
    return {
        "text.centroid": vectors.dot(found.centroid),
        "text.citers_centroid": vectors.dot(of_citers),
        "text.nearest_seed": _row_means(cosines[:, -1:]),
        "text.nearest_3": _row_means(cosines[:, -3:]),
        "text.links_to_like": view.links.gather(papers, found.like_in_text)[0],
        "text.length": index.content.lengths[papers] * index.content.mean_length,
    }


def _people(view: View, papers: Numbers, seeds: Sparse, found: SeedSignals) -> Columns:
    columns: Columns = {}
    for kind in ENTITY_KINDS:
        entities = view.entities(kind)
        shared = spread(seeds, entities.of_paper)
        total, most = entities.of_paper.gather(papers, shared)
        # How much more of the seeds than of everything an entity accounts for.
        lift = shared.scaled(1 / np.sqrt(entities.papers.degrees(shared.numbers) + 1.0))
        group = "text" if kind == "keywords" else "people"
        columns[f"{group}.{kind}_most"] = most / max(len(seeds.numbers), 1)
        columns[f"{group}.{kind}_mean"] = ratio(total, entities.of_paper.degrees(papers) + 0.5)
        columns[f"{group}.{kind}_lift"] = entities.of_paper.gather(papers, lift)[1]

    # The closest citers are often the asker's own earlier papers, and people cite themselves.
    authors = view.entities("authors").of_paper
    closest = powered(best(found.citers, 20), 4)
    likely = spread(closest.scaled(1 / (closest.values.sum() or 1)), authors)
    columns["people.wrote_close_citer"] = authors.gather(papers, likely)[1]
    fresh = seeds.scaled(0.4 ** ages(view, seeds.numbers))
    columns["people.wrote_recent_seed"] = authors.gather(papers, spread(fresh, authors))[1]
    columns["people.author_count"] = authors.degrees(papers)
    own_authors = spread(Sparse.ones(papers), authors).numbers
    output = Sparse(own_authors, view.entities("authors").papers.degrees(own_authors).astype(float))
    columns["people.most_output"] = authors.gather(papers, output)[1]
    return columns
