"""Sentences, abstracts and titles on a corpus with contexts, and on ten altered copies of it."""

import gzip
import json
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import bm25s
import numpy as np

import citewalk
from benchmarks.speed.timing import Timed, header, row
from citewalk import _native
from citewalk.core import limits
from citewalk.corpus.arrays import NONE, Floats, Sparse
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.corpus.text import matches
from citewalk.corpus.text.matches import Matches
from citewalk.ingest.importer import import_files
from citewalk.methods.terms import weighted_terms

COPIES = 10
K = 10
WARMING = 4
"""Other queries that come first, for each one that is timed."""
Record = dict[str, Any]


def _read(path: Path) -> list[Record]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def _papers(papers: list[Record], copies: int) -> Iterator[Record]:
    """Later copies take their titles' words from other papers, so that no title repeats."""
    rng = random.Random(0)
    words = [word for paper in papers for word in (paper.get("title") or "").split()]
    for copy in range(copies):
        for paper in papers:
            title = (paper.get("title") or "").split()
            yield {name: paper.get(name) for name in ("abstract", "authors", "year", "venue")} | {
                "id": f"{copy}/{paper['id']}",
                "title": " ".join(rng.choices(words, k=len(title)) if copy else title),
                "references": [f"{copy}/{it}" for it in paper.get("references") or []],
            }


def _build(source: Path, folder: Path, copies: int) -> Path:
    contexts = _read(source / "contexts.jsonl.gz")
    copied = (
        context | {end: f"{copy}/{context[end]}" for end in ("citing", "cited")}
        for copy in range(copies)
        for context in contexts
    )
    files = [folder / "papers.jsonl", folder / "contexts.jsonl"]
    records = (_papers(_read(source / "papers.jsonl.gz"), copies), copied)
    for path, lines in zip(files, records, strict=True):
        with path.open("w") as file:
            file.writelines(json.dumps(line) + "\n" for line in lines)
    import_files(Corpus(folder / str(copies)), files[:1], contexts=files[1:])
    return folder / str(copies)


def _against_bm25s(snapshot: Snapshot, sentences: list[str]) -> tuple[float, float, float]:
    """Both times, from a sentence's terms to its top 10, and the share of that which they share.

    bm25s is given its matrix of scores, since its own indexing would take gigabytes of lists.
    """
    index, texts = snapshot.text.search, snapshot.text.texts
    offsets, papers, counts = (
        snapshot.array(f"search.{it}") for it in ("offsets", "documents", "counts")
    )
    scores = counts / (counts + 1 + index.lengths[papers])
    scores *= index.idf().astype(np.float32).repeat(index.frequencies().astype(int))
    peer = bm25s.BM25(k1=2, b=0.5)
    peer.nonoccurrence_array = None
    peer.scores = {
        "data": scores,
        "indices": papers.view(np.int32),
        "indptr": offsets.astype(np.int64),
        "num_docs": snapshot.size,
    }
    asked = [weighted_terms(texts, (_native.tokenise(it), 1)) for it in sentences]
    asked = [it for it in asked if len(it.numbers)]

    def search(terms: Sparse) -> Floats:
        return _native.top(Matches(index, terms, 2, 0.5).leading(K), K, NONE)[1]

    def peer_search(terms: Sparse) -> Floats:
        found = peer.get_scores_from_ids(terms.numbers.tolist())
        return np.sort(found[np.argpartition(-found, K)[:K]])[::-1]

    ours, theirs = [[Timed(it, asked) for it in (search, peer_search)] for _ in range(2)][-1]
    # By score, since copies are tied.
    pairs = zip(ours.results, theirs.results, strict=True)
    same = np.mean([np.allclose(one, other[: len(one)], rtol=1e-4) for one, other in pairs])
    return ours.p50, theirs.p50, float(same)


def compare(source: Path, corpora: list[Path], queries: int, seed: int) -> None:
    """Each call is timed on queries that are new, after others, and then on the same again."""
    rng, count = random.Random(seed), (1 + WARMING) * queries
    sentences = [
        f"{it['text'][: it['start']]}[?]{it['text'][it['end'] :]}"
        for it in rng.sample(_read(source / "contexts.jsonl.gz"), count)
    ]
    titled = [it for it in _read(source / "papers.jsonl.gz") if len(it.get("title") or "") > 20]
    # With a letter missing, since an exact title needs only one look-up.
    titles = [it["title"][:9] + it["title"][10:] for it in rng.sample(titled, count)]
    described = rng.sample([it for it in titled if it.get("abstract")], count)
    abstracts = [f"{it['title']}. {it['abstract']}" for it in described]
    ways: dict[str, tuple[Callable[[citewalk.Recommender, str], Any], list[str]]] = {
        "`context-fusion`": (lambda on, it: on.cite(it, k=K).placeholders[0].papers, sentences),
        "`bm25`": (lambda on, it: on.cite(it, "bm25", K).placeholders[0].papers, sentences),
        "`--about`": (lambda on, it: on.recommend(about=it).papers, abstracts),
        "`text-bm25`": (
            lambda on, it: on.recommend(about=it, method="text-bm25").papers,
            abstracts,
        ),
        "matching a title": (lambda on, it: on.resolve(it), titles),
        "`search`": (lambda on, it: on.search(it), titles),
    }
    engines = [citewalk.open(it) for it in corpora]
    larger = f"p50 at {COPIES} x"
    header("call", "p50, ms", "p99", larger, "p99", "growth", "when repeated", "unpruned", "same")
    for name, (way, asked) in ways.items():
        calls = [partial(way, engine) for engine in engines]
        _in_turn(calls, asked[queries:])
        (small, large), again = (_in_turn(calls, asked[:queries]) for _ in range(2))
        with (
            patch.object(matches, "FEW_POSTINGS", np.inf),
            patch.object(limits, "ENTRIES_A_STEP", 2**62),
        ):
            whole = Timed(calls[1], asked[:queries])
        same = np.mean(
            [calls[1](it) == found for it, found in zip(asked, whole.results, strict=False)]
        )
        growths = large[0] / small[0], again[1][0] / again[0][0]
        row(name, *small, *large, *growths, whole.p50, float(same))
    header("papers", "BM25, ms", "bm25s", "bm25s / ours", "same top 10")
    for corpus in corpora:
        snapshot = Corpus(corpus).open()
        ours, theirs, shared = _against_bm25s(snapshot, sentences[:queries])
        row(snapshot.size, ours, theirs, theirs / ours, shared)


def _in_turn(calls: Sequence[Callable[[str], Any]], asked: list[str]) -> list[list[float]]:
    """Each call's p50 and p99. They take turns, so that they meet the same load on the machine."""
    taken = [[Timed(call, [it]).p50 for call in calls] for it in asked]
    return [list(it) for it in np.percentile(taken, [50, 99], axis=0).T]


def measure(source: Path, queries: int, seed: int) -> None:
    with TemporaryDirectory() as folder:
        compare(source, [_build(source, Path(folder), it) for it in (1, COPIES)], queries, seed)
