"""Does the `recent` lens list what authors went on to cite?

python -m benchmarks.recent_lens CORPUS YEAR...

A query is a paper of one of the years, in the corpus as it stood on 1 January of that year. With
six of its references as seeds, the answers are its other references from the last three years.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.fusion_study import figure
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.methods.query import Query
from citewalk.methods.registry import choose
from citewalk.operations.ranking.lenses import LENSES, recent_span
from citewalk.operations.ranking.rank import ListOptions, Ranker

SEEDS, LEAST_REFERENCES, QUERIES = 6, 10, 400


def queries(view: View, year: int, count: int) -> Iterator[tuple[Numbers, Numbers]]:
    """Seeds and answers."""
    snapshot, rng = view.snapshot, random.Random(0)
    papers = list(range(*View.present(snapshot).span_of_years(year, year)))
    rng.shuffle(papers)
    for paper in papers:
        cited = snapshot.references.entries(numbers([paper]))[1]
        cited = np.unique(view.listed_as(cited[view.has(cited)]))
        if count and len(cited) >= LEAST_REFERENCES:
            seeds = numbers(sorted(rng.sample(cited.tolist(), SEEDS)))
            if len(answers := np.setdiff1d(cited[cited >= recent_span(view)[0]], seeds)):
                count -= 1
                yield seeds, answers


def main(corpus: str, *years: str) -> None:
    snapshot, [fusion] = Corpus(Path(corpus)).open(), choose(["fusion"], {})
    found = defaultdict[str, list[float]](list)
    for year in map(int, years):
        view = View.before_year(snapshot, year)
        newest = view.span_of_years(year - 1, year - 1)[0]
        lists = {
            "recent": ListOptions(10, lens=LENSES["recent"]),
            "--min-year": ListOptions(10, min_year=year - 3),
        }
        for seeds, answers in queries(view, year, QUERIES // len(years)):
            found["answers from the newest year"].append((answers >= newest).mean())
            for name, options in lists.items():
                top = Ranker(view, Query(Sparse.ones(seeds)), options).rank(fusion).top.numbers
                found[f"{name}: recall@10"].append(np.isin(answers, top).mean())
                found[f"{name}: list from the newest year"].append((top >= newest).sum() / 10)
                if len(new := answers[answers >= newest]):
                    found[f"{name}: recall@10 of the newest year"].append(np.isin(new, top).mean())
    for name, values in sorted(found.items()):
        print(f"{name}: {figure(np.array(values))} ({len(values)} queries)")


if __name__ == "__main__":
    main(*sys.argv[1:])
