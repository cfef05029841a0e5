"""Sentences and title matching on a corpus with contexts, and on ten altered copies of it."""

import gzip
import json
import random
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import citewalk
from benchmarks.speed.timing import Timed, header, row
from citewalk.corpus.store import Corpus
from citewalk.ingest.importer import import_files

COPIES = 10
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


def _build(source: Path, folder: Path, copies: int) -> citewalk.Recommender:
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
    return citewalk.open(folder / str(copies))


def measure(source: Path, queries: int, seed: int) -> None:
    rng = random.Random(seed)
    sentences = [
        f"{it['text'][: it['start']]}[?]{it['text'][it['end'] :]}"
        for it in rng.sample(_read(source / "contexts.jsonl.gz"), queries)
    ]
    titled = [it for it in _read(source / "papers.jsonl.gz") if len(it.get("title") or "") > 20]
    # With a letter missing, since an exact title needs only one look-up.
    titles = [it["title"][:9] + it["title"][10:] for it in rng.sample(titled, queries)]

    def times(engine: citewalk.Recommender) -> dict[str, Timed[Any]]:
        ways: dict[str, Any] = {
            "`context-fusion`": (engine.cite, sentences),
            "`bm25`": (lambda text: engine.cite(text, "bm25"), sentences),
            "matching a title": (engine.resolve, titles),
            "`search`": (engine.search, titles),
        }
        return {name: [Timed(*way) for _ in range(2)][-1] for name, way in ways.items()}

    with TemporaryDirectory() as folder:
        small, large = (times(_build(source, Path(folder), copies)) for copies in (1, COPIES))
    header("call", "p50, ms", "p99", f"p50 at {COPIES} x", "p99", "growth")
    for name, one in small.items():
        row(name, one.p50, one.p99, large[name].p50, large[name].p99, large[name].p50 / one.p50)
