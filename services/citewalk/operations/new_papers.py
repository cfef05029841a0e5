"""Which of some new papers are close enough to the seeds to tell a reader of."""

import numpy as np

from citewalk.corpus.arrays import Floats, Numbers, Sparse, among
from citewalk.corpus.view import View
from citewalk.methods.text_vectors import TextVectors
from citewalk.operations.about import About
from citewalk.operations.messages.recommend import Paper
from citewalk.operations.ranking.filters import one_for_each_work
from citewalk.operations.results.papers import describe
from citewalk.operations.results.reasons import add_reasons

LEAST_REFERENCES = 5
"""A shorter list is taken to be this long, since it is probably known only in part."""
PAPERS_AT_ONCE = 20_000


def relevant_papers(
    view: View, seeds: Numbers, candidates: Numbers, excluded: Numbers, least: float
) -> list[Paper]:
    """The candidates with at least this `relevance`, best first, each work once, with reasons."""
    seeds = view.with_versions(seeds)
    barred = view.with_versions(np.concatenate([seeds, excluded]))
    candidates = candidates[~among(candidates, barred)]
    if not (len(seeds) and len(candidates)):
        return []
    scores = Sparse(candidates, relevance(view, seeds, candidates))
    kept = one_for_each_work(view, scores.where(scores.values >= least))
    order = np.lexsort((kept.numbers, kept.values))[::-1]
    ranked = Sparse(kept.numbers[order], kept.values[order])
    papers = describe(view, ranked, seeds)
    add_reasons(view, papers, ranked.numbers, seeds, About())
    return papers


def relevance(view: View, seeds: Numbers, papers: Numbers) -> Floats:
    """From 0 to 2: the cosine of a paper's references with the seeds, plus that of its words.

    Unlike a trained ranker's score, it has the same scale in every corpus, so one cut can serve.
    """
    snapshot = view.snapshot
    # To cite an obscure seed says more than to cite a famous one.
    worldwide = [it.get("worldwide_citations") or 0 for it in snapshot.details(seeds)]
    weights = 1 / np.log(np.maximum(view.citers.degrees(seeds), worldwide) + 3.0)
    cited = view.references.gather(papers, Sparse(seeds, weights / np.linalg.norm(weights)))[0]
    lengths = view.references.degrees(papers)
    if view.outside:
        lengths = lengths + view.outside.of_paper.degrees(papers)
    centroid = TextVectors(snapshot.text, seeds).centroid(np.ones(len(seeds)))
    words = [
        TextVectors(snapshot.text, papers[start : start + PAPERS_AT_ONCE]).dot(centroid)
        for start in range(0, len(papers), PAPERS_AT_ONCE)
    ]
    return np.asarray(
        cited / np.sqrt(np.maximum(lengths, LEAST_REFERENCES)) + np.concatenate(words)
    )
