"""What must not grow: the heaviest queries, opening a corpus, and starting the command."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import citewalk
from benchmarks.speed.timing import Timed, draw_queries, header, private_megabytes, row
from citewalk.corpus.store import Corpus
from citewalk.engine.recommend import CUT_SHORT

METHODS = ("fusion", "paperrank", "c+k", "locrank", "cocitation", "pathsim-pkp", "logavk")
MANY_SEEDS = 5_000


def heaviest(corpus: Path) -> None:
    engine, snapshot = citewalk.open(corpus), Corpus(corpus).open()
    citers = np.diff(snapshot.array("citers.offsets"))
    famous = np.argsort(citers)[::-1][:MANY_SEEDS].astype(np.uint32)
    cases = {
        f"the most cited paper ({citers.max():,} citers)": famous[:1],
        f"the {MANY_SEEDS:,} most cited": famous,
    }
    before = private_megabytes()
    header("seeds: ms, and * if cut short", *(f"`{method}`" for method in METHODS))
    for name, papers in cases.items():
        seeds = snapshot.ids.take(papers)
        timed = [Timed(lambda it: engine.recommend(*it), [(seeds, way)] * 3) for way in METHODS]
        row(name, *(f"{it.p50:,.0f}{'*' * (CUT_SHORT in it.results[0].notices)}" for it in timed))
    print(f"\nPrivate memory grew by {private_megabytes() - before:.0f} MB.")


def starting(corpus: Path) -> None:
    def command(*arguments: str) -> float:
        runs = Timed(subprocess.check_output, [[sys.executable, *arguments]] * 9, time.perf_counter)
        return runs.p50

    [query] = draw_queries(Corpus(corpus).open(), 1, 0)
    numpy = command("-c", "import numpy")
    ours = command("-m", "citewalk", "recommend", "--corpus", str(corpus), *query.seeds)
    header("opening, ms", "`citewalk recommend`, ms", "`import numpy`, ms", "ratio")
    row(Timed(citewalk.open, [corpus] * 9).p50, ours, numpy, ours / numpy)
