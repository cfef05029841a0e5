"""The time to encode a text, and the recall and time of the vectors' index against exact search.

python -m benchmarks.vector_search CORPUS... [--papers N]

The corpora need vectors, which are pooled. Some are held out as queries. A second, synthetic pool
is grown to `--papers`: each further vector is a mix of a real one and two of its neighbours.
"""

import argparse
import hashlib
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.manifest import ArrayFile, Manifest
from citewalk.corpus.store import Corpus
from citewalk.corpus.vectors import Vectors, index_class, meaning_of, quantised
from citewalk.ingest.build.vectors import build_index

T = TypeVar("T")

QUERIES = 200
COUNT = 150
"""As many as `fusion` asks for."""


def timed(work: Callable[[Any], T], inputs: Sequence[Any]) -> tuple[list[T], str]:
    """The results, and the processor time of one."""
    work(inputs[0])
    results, times = [], []
    for each in inputs:
        start = time.process_time()
        results.append(work(each))
        times.append(1000 * (time.process_time() - start))
    return results, f"median {np.median(times):.1f} ms, p95 {np.percentile(times, 95):.1f} ms"


def opened(stored: NDArray[np.int8], index: NDArray[np.uint8] | None = None) -> Vectors:
    arrays = {"vectors.values": stored.view(np.uint8).ravel(), "vectors.model": np.empty(0, "u1")}
    files = {}
    if index is not None:
        arrays["vectors.index"] = index
        digest = hashlib.sha256(index.data).hexdigest()
        files["vectors.index.bin"] = ArrayFile("u1", len(index), digest)
    return Vectors(ArrayStore(arrays), Manifest(keyword_strategy="given", files=files))


def grown(real: NDArray[np.int8], index: NDArray[np.uint8], size: int) -> NDArray[np.int8]:
    vectors, rng = opened(real), np.random.default_rng(1)
    neighbours = index_class().restore(index.data, view=True).search(real, 20, threads=1).keys
    made = np.empty((size - len(real), real.shape[1]), np.int8)
    for row in made:
        paper = rng.integers(len(real))
        parts = neighbours[paper, [0, *rng.integers(1, 20, 2)]].astype(np.uint32)
        row[:] = quantised(rng.dirichlet(np.ones(3)).astype(np.float32) @ vectors.of(parts))
    return rng.permutation(np.concatenate([real, made]))


def measure_corpus(folder: Path) -> NDArray[np.int8]:
    snapshot = Corpus(folder).open()
    if not (vectors := snapshot.vectors):
        raise SystemExit(f"Run `citewalk embed --corpus {folder}` first.")
    papers = np.linspace(0, snapshot.size - 1, QUERIES).astype(np.uint32)
    pairs = zip(snapshot.titles.take(papers), snapshot.abstracts.take(papers), strict=True)
    queries, encoding = timed(lambda it: meaning_of(snapshot, ". ".join(it)), list(pairs))
    _, search = timed(lambda it: vectors.nearest(it, COUNT, snapshot.size), queries)
    print(f"{folder.name}, {snapshot.size:,} papers: encoding {encoding}; search {search}")
    return vectors.stored


def compare(exact: Vectors, indexed: Vectors, queries: Sequence[Any], end: int) -> None:
    expected, exact_time = timed(lambda it: exact.nearest(it, COUNT, end).numbers, queries)
    found, index_time = timed(lambda it: indexed.nearest(it, COUNT, end).numbers, queries)
    pairs = list(zip(expected, found, strict=True))
    top, every = (np.mean([np.isin(a[:k], b[:k]) for a, b in pairs]) for k in (10, COUNT))
    print(
        f"The first {end:,}: exact {exact_time}; index {index_time}; "
        f"recall@10 {top:.3f}, recall@{COUNT} {every:.3f}"
    )


def measure_index(stored: NDArray[np.int8], queries: Sequence[Any]) -> NDArray[np.uint8]:
    start = time.process_time()
    index = build_index(stored)
    print(f"The index: {time.process_time() - start:.0f} s to build, {len(index) / 1e6:.0f} MB")
    with patch("citewalk.corpus.vectors.EXACT_UP_TO", 0):
        for end in (len(stored), len(stored) // 2):
            compare(opened(stored), opened(stored, index), queries, end)
    return index


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--papers", type=int, default=250_000)
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    pooled = rng.permutation(np.concatenate([measure_corpus(it) for it in arguments.corpora]))
    queries = list(opened(pooled).of(np.arange(QUERIES, dtype=np.uint32)))
    index = measure_index(real := pooled[QUERIES:], queries)
    if arguments.papers > len(real):
        measure_index(grown(real, index, arguments.papers), queries)


if __name__ == "__main__":
    main()
