"""What must not grow: the heaviest queries, opening a corpus, and starting the command."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import citewalk
from benchmarks.speed.timing import Timed, draw_queries, header, private_megabytes, row
from citewalk.corpus.store import Corpus
from citewalk.operations.recommend import CUT_SHORT

METHODS = ("fusion", "paperrank", "c+k", "locrank", "cocitation", "pathsim-pkp", "logavk")
MANY_SEEDS = 5_000
MANY_CITERS = 100_000


def heaviest(corpus: Path) -> None:
    snapshot = Corpus(corpus).open()
    famous = np.argsort(np.diff(snapshot.array("citers.offsets")))[::-1][:MANY_SEEDS]
    header("seeds: ms, and * if cut short", *(f"`{it}`" for it in METHODS), "private MB added")
    _row(f"the {MANY_SEEDS:,} most cited", corpus, snapshot.ids.take(famous.astype(np.uint32)))
    with TemporaryDirectory() as folder:
        _row(f"one with {MANY_CITERS:,} citers", _corpus_with_hub(Path(folder)), ["0"])


def _row(name: str, corpus: Path, seeds: list[str]) -> None:
    engine, before = citewalk.open(corpus), private_megabytes()
    timed = [Timed(lambda it: engine.recommend(*it), [(seeds, way)] * 3) for way in METHODS]
    cells = (f"{it.p50:,.0f}{'*' * (CUT_SHORT in it.results[0].notices)}" for it in timed)
    row(name, *cells, private_megabytes() - before)


def _corpus_with_hub(folder: Path) -> Path:
    """Every other paper cites paper 0, and ten more at random."""
    rng = random.Random(0)
    with (folder / "papers.jsonl").open("w") as file:
        for number in range(MANY_CITERS + 1):
            cited = [0, *(rng.randrange(number) for _ in range(10))] if number else []
            paper = {"id": number, "year": 1990 + number // 4000, "references": cited}
            drawn = {it: [f"{it} {rng.randrange(5000)}"] for it in ("authors", "keywords")}
            print(json.dumps(paper | drawn), file=file)
    command = ["-m", "citewalk", "import", str(folder / "papers.jsonl"), "--corpus", str(folder)]
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    return folder


def starting(corpus: Path) -> None:
    def command(*arguments: str) -> float:
        runs = Timed(subprocess.check_output, [[sys.executable, *arguments]] * 9, time.perf_counter)
        return runs.p50

    [query] = draw_queries(Corpus(corpus).open(), 1, 0)
    numpy = command("-c", "import numpy")
    ours = command("-m", "citewalk", "recommend", "--corpus", str(corpus), *query.seeds)
    header("opening, ms", "`citewalk recommend`, ms", "`import numpy`, ms", "ratio")
    row(Timed(citewalk.open, [corpus] * 9).p50, ours, numpy, ours / numpy)
