"""Measures the lists for a library's topics, and how far reasons tell results apart.

python benchmarks/library_study.py CORPUS YEAR [TEST_PAPERS]

Every query is made from papers of the five years before YEAR, but for test papers, in the view
before it.
"""

import random
import sys
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

import citewalk
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.methods.query import Query
from citewalk.methods.registry import choose
from citewalk.operations.ranking.rank import ListOptions, Ranker
from citewalk.operations.results.topics import topics_among

PAPERS, LIBRARIES, LISTS = 400, 100, 50


def references(view: View, paper: int) -> list[int]:
    """Less those that the corpus knows only from this paper, which a user's would not bring in."""
    cited = view.references.entries(numbers([paper]))[1]
    return list(cited[view.links.degrees(cited) > 1].tolist())


def without(view: View, papers: list[int]) -> View:
    return View(view.snapshot, view.end, view.with_versions(numbers(papers)))


def best(view: View, seeds: Numbers, library: Numbers, k: int) -> list[int]:
    ranker = Ranker(view, Query(Sparse.ones(seeds)), ListOptions(k, np.setdiff1d(library, seeds)))
    return list(ranker.rank(choose(["fusion"], {})[0]).top.numbers.tolist())


def joined_library(view: View, pool: list[int], rng: random.Random) -> list[float]:
    """Whether it is split, then the large and the small topics' recall, each without and with that.

    One paper gives four fifths of its 25 or more references, and one or two others half of theirs,
    at most ten. The rest are to be found, in ten results for each paper.
    """
    while True:
        papers = rng.sample(pool, rng.choice([2, 3]))
        lists = [references(view, it) for it in papers]
        if len(lists[0]) >= 25 and len(set(chain(*lists))) == sum(map(len, lists)):
            break
    sizes = [len(lists[0]) * 4 // 5, *(min(len(it) // 2, 10) for it in lists[1:])]
    library = numbers(sorted(chain(*map(rng.sample, lists, sizes))))
    hidden = [set(it) - set(library.tolist()) for it in lists]
    view, k = without(view, papers), 10 * len(papers)
    one = best(view, library, library, k)
    each = [best(view, it, library, k) for it in topics_among(view, library)] or [one]
    in_turn = [it for it in dict.fromkeys(chain(*zip_longest(*each))) if it is not None][:k]
    large, *small = ([len(it & set(found)) / len(it) for found in (one, in_turn)] for it in hidden)
    return [len(each) > 1, *large, *np.mean(small, axis=0)]


def distinct_reasons(folder: Path, view: View, papers: list[int], most: int) -> list[float]:
    """Of a top ten, the shares with a distinct first reason, distinct reasons, and a quote."""
    engine, ids, shares = citewalk.open(folder), view.snapshot.ids, []
    for paper in papers:
        seeds = ids.take(numbers(references(view, paper)[:most]))
        found = engine.recommend(seeds, k=10, as_of=ids.take(numbers([paper]))[0]).papers
        reasons = [tuple(it for it in one.reasons if it != "no citation link") for one in found]
        counts = (
            len({it[:1] for it in reasons}),
            len(set(reasons)),
            sum(bool(it.cited_as) for it in found),
        )
        shares.append([it / len(found) for it in counts])
    return list(np.mean(shares, axis=0).round(2).tolist())


def main(folder: Path, year: int, test_papers: Path | None) -> None:
    view, rng = View.before_year(Corpus(folder).open(), year), random.Random(7)
    papers = view.papers()
    is_usable = (view.snapshot.years[papers] >= year - 5) & (view.references.degrees(papers) >= 10)
    left_out = set(test_papers.read_text().split()) if test_papers else set()
    named = zip(papers[is_usable].tolist(), view.snapshot.ids.take(papers[is_usable]), strict=True)
    pool = [it for it, name in named if name not in left_out and len(references(view, it)) >= 10]
    drawn = rng.sample(pool, min(PAPERS, len(pool)))
    split = [bool(topics_among(without(view, [it]), numbers(references(view, it)))) for it in drawn]
    print(f"One paper's references are split: {np.mean(split):.3f} of {len(drawn)}")
    figures = np.mean([joined_library(view, pool, rng) for _ in range(LIBRARIES)], axis=0)
    print(f"Joined libraries are split: {figures[0]:.2f}")
    print("Recall, large: {:.3f} to {:.3f}. Small: {:.3f} to {:.3f}".format(*figures[1:]))
    for most in (3, 1000):
        shares = distinct_reasons(folder, view, drawn[:LISTS], most)
        print(f"From up to {most} seeds, distinct first reasons, all reasons, quoted: {shares}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]) if len(sys.argv) > 3 else None)
