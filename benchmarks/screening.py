"""Screening beside ASReview, and how often the stopping test keeps its promise.

    python -m benchmarks.screening REVIEWS --asreview PYTHON --work FOLDER

REVIEWS has a folder for each review, with SYNERGY's works.jsonl.gz and labels.csv. PYTHON is an
interpreter that has ASReview. The corpora and ASReview's results are kept in FOLDER.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np

import citewalk
from benchmarks.screening_reviews import RECALL, Review, asreview_orders
from citewalk.methods.screening.stopping import p_value

LEVEL = 0.05


def screened(engine: citewalk.Recommender, review: Review, start: list[int]) -> list[int]:
    """The order of reading, one record at a time, until all included ones are found."""
    places = {paper: place for place, paper in enumerate(review.ids)}
    read = list(start)
    while review.labels[read].sum() < review.labels.sum():
        included = [review.ids[it] for it in read if review.labels[it]]
        excluded = [review.ids[it] for it in read if not review.labels[it]]
        [paper] = engine.screen(included, excluded, k=1).papers
        read.append(places[paper.id])
    return read


def stopped(review: Review, order: list[int], known: int) -> tuple[float, float]:
    """The recall and the share read when the test, made after every record, first says to stop.

    The first `known` records were not screened. All that are not in `order` are irrelevant.
    """
    size = len(review.labels)
    relevant = np.pad(review.labels[order], (0, size - len(order)))
    found = relevant.cumsum()
    read = next(
        it
        for it in range(known + 1, size + 1)
        if found[it - 1] and p_value(relevant[known:it], found[it - 1], size - it, RECALL) < LEVEL
    )
    return found[read - 1] / found[-1], read / size


def corpus_of(folder: Path, work: Path) -> Path:
    corpus = work / folder.name
    if not corpus.exists():
        command = ["import", str(folder / "works.jsonl.gz"), "--corpus", str(corpus)]
        subprocess.run([sys.executable, "-m", "citewalk", *command], check=True, stdout=sys.stderr)
    return corpus


def print_row(name: str, figures: np.ndarray) -> None:
    print(f"| {name} | {' | '.join(f'{it:.3f}' for it in figures)} |", flush=True)


def print_stops(name: str, stops: list[tuple[float, float]]) -> None:
    recalls, shares = np.transpose(stops)
    print(
        f"{name}: recall held in {np.sum(recalls >= RECALL)} of {len(stops)} runs, and was at "
        f"least {recalls.min():.3f}. The mean share read was {shares.mean():.3f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("--asreview", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument("--shuffles", type=int, default=40, help="runs in random order, per review")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    seeds, random = range(options.starts), np.random.default_rng(0)

    print("| review | loss: ASReview | ours | read at 95%: ASReview | ours | read at the stop |")
    rows, stops, random_stops = [], [], []
    for folder in sorted(it.parent for it in options.reviews.glob("*/labels.csv")):
        review, engine = Review.read(folder), citewalk.open(corpus_of(folder, options.work))
        theirs = asreview_orders(review, seeds, options.asreview, options.work)
        ours = [screened(engine, review, review.start(seed)) for seed in seeds]
        means = [np.mean([review.measures(it) for it in runs], axis=0) for runs in (theirs, ours)]
        own_stops = [stopped(review, it, known=2) for it in ours]
        rows.append(np.append(np.transpose(means), np.mean(own_stops, axis=0)[1]))
        print_row(review.name, rows[-1])
        stops += own_stops
        # The test assumes a ranking that is no worse than chance, so this is its hardest case.
        for _ in range(options.shuffles):
            random_stops.append(stopped(review, random.permutation(len(review.ids)).tolist(), 0))
    print_row("mean", np.mean(rows, axis=0))
    print_stops("In our order", stops)
    if random_stops:
        print_stops("In random order", random_stops)


if __name__ == "__main__":
    main()
