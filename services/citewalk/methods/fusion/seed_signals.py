"""The signals that propose candidates for some seeds. Each sees only the view."""

from dataclasses import dataclass, replace

import numpy as np

from citewalk._native import Matrix
from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.snapshot import UNDATED
from citewalk.corpus.view import View
from citewalk.methods.base import added, spread
from citewalk.methods.fusion.signals import best, powered, relative
from citewalk.methods.neighbourhood.cf import similar_citers
from citewalk.methods.query import Query
from citewalk.methods.text_vectors import TextVectors
from citewalk.methods.walk.walker import Route, WalkParams, walk

MOST_CITERS = 3000
CLOSE_CITERS = 400
RIDGE_CITERS = 120
SHARED_REFERENCES = 300
TEXT_TERMS = 40
TEXT_NEIGHBOURS = 100
LARGEST_AUTHOR = 2000
"""An "author" with more papers is many people, or a collaboration."""
WALK = WalkParams(tolerance=0.05)
WALK_DEPTH = 60


def ages(view: View, papers: Numbers) -> Floats:
    """In years. A paper with no day counts as ten years old."""
    days = view.snapshot.days[papers]
    since = (view.day - days.astype(float)).clip(min=0) + view.days_ahead
    return np.where(days == UNDATED, 10, since / 365.25)


@dataclass(frozen=True)
class SeedSignals:
    signals: dict[str, Sparse]
    citers: Sparse
    """The papers that cite a seed, best first, with their references' cosine to the seeds."""
    like_in_text: Sparse
    seed_vectors: TextVectors
    centroid: Sparse


def seed_signals(view: View, query: Query) -> SeedSignals:
    seeds, index = query.seeds, view.snapshot.text
    citers = best(similar_citers(view, seeds), MOST_CITERS)
    close = Sparse(citers.numbers[:CLOSE_CITERS], citers.values[:CLOSE_CITERS])
    close_ages = ages(view, close.numbers)
    citations = view.citers.degrees(seeds.numbers) + 1.0
    # A citer that shares the obscure seeds is closer than one that shares the famous ones.
    rare = best(similar_citers(view, seeds.scaled(1 / np.log(citations + 2))), CLOSE_CITERS)

    seed_vectors = TextVectors(index, seeds.numbers)
    centroid = seed_vectors.centroid(seeds.values)
    terms = best(centroid, TEXT_TERMS)
    text = view.search(terms.scaled(1 / index.content.idf(terms.numbers)), 1.2, 0.75)
    like_in_text = relative(best(text, TEXT_NEIGHBOURS))
    close_in_text = 0.2 + relative(text).at(close.numbers)

    references = spread(seeds, view.references)
    coupling = _coupling(references, view.citers)
    if view.outside:
        outside = _coupling(spread(seeds, view.outside.of_paper), view.outside.papers)
        coupling = added(coupling, outside)
    authors = view.entities("authors")
    own_authors = spread(seeds, authors.of_paper)
    output = authors.papers.degrees(own_authors.numbers)
    own_authors = own_authors.scaled(1 / np.sqrt(output.clip(min=1))).where(
        output <= LARGEST_AUTHOR
    )
    by_own_authors = spread(own_authors, authors.papers)
    recent_by_own = best(by_own_authors.scaled(0.5 ** ages(view, by_own_authors.numbers)), 100)

    deep_enough = replace(query, depth=len(seeds.numbers) + WALK_DEPTH)
    signals = {
        "walk.paperrank": walk(view, deep_enough, WALK, Route(0.85))
        if len(seeds.numbers)
        else seeds,
        "cocitation.square": spread(powered(citers, 2), view.references),
        "cocitation.fourth": spread(powered(close, 4), view.references),
        "cocitation.rare": spread(powered(rare, 4), view.references),
        "cocitation.recent": spread(powered(close, 3).scaled(0.4**close_ages), view.references),
        "cocitation.ridge": _ridge(view, close),
        "text.cocitation": spread(powered(close, 3).scaled(close_in_text**3), view.references),
        "text.search": text,
        "text.cited_by_like": spread(powered(like_in_text, 4), view.references),
        "coupling.adamic_adar": coupling,
        "links.cited_by_seeds": references,
        "links.cites_seeds": citers,
        "people.authors": by_own_authors,
        "people.cited_by_authors": spread(recent_by_own, view.references),
    }
    return SeedSignals(signals, citers, like_in_text, seed_vectors, centroid)


def _coupling(references: Sparse, citers: Matrix) -> Sparse:
    """The papers that share these references. A rare one counts for more (Adamic and Adar)."""
    citations = citers.degrees(references.numbers)
    rarest = best(
        references.scaled(1 / np.log(citations + 1.0).clip(min=0.5) ** 2), SHARED_REFERENCES
    )
    return spread(rarest, citers)


def _ridge(view: View, close: Sparse) -> Sparse:
    """Write the seeds as a mixture of the closest citers' reference lists, by ridge regression.

    Unlike a vote, it counts a dozen copies of one bibliography about once.
    """
    papers, cosines = close.numbers[:RIDGE_CITERS], close.values[:RIDGE_CITERS]
    if not len(papers):
        return close
    cited = spread(Sparse.ones(papers), view.references)
    own, by_reference = view.references.selected_rows(papers)
    places = np.arange(len(papers), dtype=np.uint32)
    overlaps = by_reference.together(
        Sparse.ones(np.arange(len(cited.numbers), dtype=np.uint32)), places, places
    )
    lengths = np.sqrt(own.degrees(places).clip(min=1))
    kernel = overlaps.reshape(len(papers), -1) / np.outer(lengths, lengths)
    mixture = np.linalg.solve(kernel + 0.5 * np.eye(len(papers)), cosines)
    return spread(Sparse(papers, mixture / lengths), view.references)
