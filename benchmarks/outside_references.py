"""What references to works outside a corpus add to recall@10, in a corpus like a search's export.

python -m benchmarks.outside_references PAPERS.jsonl.gz WORD --years FIRST LAST

The corpus is the papers with the word in their title or abstract. Each query is one of them from
those years: it hides half of its references in the corpus, and gives up to five of the others.
"""

import gzip
import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import numpy as np
import typer

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.ingest.importer import import_files

K = 10
MOST_SEEDS = 5
LEAST_REFERENCES = 4
METHODS = ("cocoupling", "fusion")


def queries_from(
    papers: list[dict[str, Any]], years: tuple[int, int]
) -> list[citewalk.HiddenQuery]:
    days = {paper["id"]: paper.get("date") or f"{paper['year']}-12-31" for paper in papers}
    queries = []
    for paper in papers:
        known = sorted(it for it in paper["references"] if days.get(it, "9") < days[paper["id"]])
        if years[0] <= paper["year"] <= years[1] and len(known) >= LEAST_REFERENCES:
            random.Random(paper["id"]).shuffle(known)
            seeds, hidden = known[::2][:MOST_SEEDS], known[1::2]
            queries.append(citewalk.HiddenQuery(query=paper["id"], seeds=seeds, hidden=hidden))
    return queries


def recalls(papers: list[dict[str, Any]], queries: list[citewalk.HiddenQuery]) -> np.ndarray:
    """A row for each query, and a column for each method."""
    with TemporaryDirectory() as folder:
        (file := Path(folder, "papers.jsonl")).write_text("\n".join(map(json.dumps, papers)))
        import_files(corpus := Corpus(Path(folder, "corpus")), [file])
        engine, rows = citewalk.open(corpus.path), []
        for query in queries:
            lists = engine.compare(query.seeds, METHODS, K, as_of=query.query).lists
            found = ({paper.id for paper in it.papers}.intersection(query.hidden) for it in lists)
            rows.append([len(hits) / len(query.hidden) for hits in found])
    return np.array(rows)


def main(
    papers: Path, word: str, years: Annotated[tuple[int, int], typer.Option(metavar="FIRST LAST")]
) -> None:
    with gzip.open(papers) as file:
        dated = (paper for paper in map(json.loads, file) if paper["year"])
        kept = [it for it in dated if word in f"{it['title']} {it.get('abstract')}".lower()]
    ids = {paper["id"] for paper in kept}
    inside = [it | {"references": sorted(ids.intersection(it["references"]))} for it in kept]
    total, within = (sum(len(it["references"]) for it in corpus) for corpus in (kept, inside))
    queries = queries_from(kept, years)
    without, with_outside = recalls(inside, queries), recalls(kept, queries)
    print(f"{len(kept):,} papers, {1 - within / total:.0%} outside, {len(queries)} queries")
    for method, before, after in zip(METHODS, without.T, with_outside.T, strict=True):
        margin = 1.96 * (after - before).std(ddof=1) / np.sqrt(len(queries))
        print(f"{method}: {before.mean():.3f} without, {after.mean():.3f} with (±{margin:.3f})")


if __name__ == "__main__":
    typer.run(main)
