"""What a harvest costs, and how much of the full corpus's recall@10 it keeps.

python -m benchmarks.harvest_recall PAPERS.jsonl.gz QUERIES.jsonl --sample 40 [--titles]
python -m benchmarks.harvest_recall PAPERS.jsonl.gz TEXT-QUERIES.jsonl --about abstract|title

A loopback stand-in serves the papers, whose ids must be arXiv ids, as of each query. With
`--about`, a harvest starts from the query paper's own text and no entry.
"""

import gzip
import json
import os
import random
from enum import StrEnum
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer

import citewalk
from citewalk.core.entry import Entry
from citewalk.corpus.store import Corpus
from citewalk.ingest.harvest.run import harvest
from citewalk.ingest.harvest.settings import KEY_VARIABLES, URL_VARIABLE
from citewalk.ingest.importer import import_files
from tests.support.openalex import Literature, StandIn

K = 10
ENTRIES = 30


class Text(StrEnum):
    ABSTRACT = "abstract"
    TITLE = "title"


class Outcome(NamedTuple):
    requests: int
    credits: int
    papers: int
    found: int
    wrong: int
    overlap: float
    recall: float
    full_recall: float


def entry_of(paper: dict[str, Any], with_identifier: bool) -> Entry:
    return Entry(
        key=paper["id"],
        title=paper["title"],
        authors=paper.get("authors") or [],
        year=paper.get("year"),
        arxiv=paper["id"] if with_identifier else "",
    )


def text_of(paper: dict[str, Any], text: Text) -> str:
    abstract = paper.get("abstract") or "" if text is Text.ABSTRACT else ""
    return f"{paper['title']}. {abstract}"


def run_query(
    query: dict[str, Any],
    server: StandIn,
    full: citewalk.Recommender,
    with_identifiers: bool,
    text: Text | None,
    budget: int | None,
) -> Outcome:
    literature, hidden = server.literature, set(query["hidden"])
    seeds = [] if text else random.Random(query["query"]).sample(query["seeds"], ENTRIES)
    about = text_of(literature.papers[query["query"]], text) if text else ""
    # A text query's other references are right too, and must not fill the list.
    known = query["known"] if text else []
    entries = [entry_of(literature.papers[seed], with_identifiers) for seed in seeds]
    server.as_of(query["query"])
    with TemporaryDirectory() as folder:
        report = harvest(Corpus(Path(folder)), entries, about=about, budget=budget)
        found, exclude = [it.id for it in report.found], list(map(literature.work_id, known))
        answer = citewalk.open(folder).recommend(found, about=about, k=K, exclude=exclude)
    ours = {literature.names[paper.id] for paper in answer.papers}
    in_full = full.recommend(seeds, about=about, k=K, as_of=query["query"], exclude=known)
    theirs = {paper.id for paper in in_full.papers}
    return Outcome(
        requests=len(server.requests),
        credits=server.credits,
        papers=report.papers,
        found=len(report.found),
        wrong=sum(literature.names[found.id] != found.entry for found in report.found),
        overlap=len(ours & theirs) / K,
        recall=len(ours & hidden) / len(hidden),
        full_recall=len(theirs & hidden) / len(hidden),
    )


def summarise(outcomes: list[Outcome]) -> None:
    print("| | mean | least | most |\n|---|---|---|---|")
    for name, values in zip(Outcome._fields, zip(*outcomes, strict=True), strict=True):
        print(f"| {name} | {mean(values):.3f} | {min(values):.5g} | {max(values):.5g} |")
    pairs = np.array([(outcome.recall, outcome.full_recall) for outcome in outcomes])
    resampled = np.random.default_rng(0).choice(pairs, (5000, len(pairs))).sum(axis=1)
    low, high = np.nanpercentile(resampled[:, 0] / resampled[:, 1], [2.5, 97.5])
    kept = pairs[:, 0].sum() / pairs[:, 1].sum()
    print(f"Recall kept on {len(pairs)} queries: {kept:.1%} (95% interval {low:.1%} to {high:.1%})")


def main(
    papers: Path,
    queries: Path,
    sample: int = 40,
    titles: Annotated[bool, typer.Option("--titles", help="Give no identifiers.")] = False,
    about: Annotated[Text | None, typer.Option(help="Start from this text alone.")] = None,
    budget: int | None = None,
    full: Annotated[Path | None, typer.Option(help="The papers, already imported.")] = None,
) -> None:
    with gzip.open(papers) as file:
        literature = Literature(paper | {"arxiv": paper["id"]} for paper in map(json.loads, file))
    listed = map(json.loads, queries.read_text().splitlines())
    eligible = [query for query in listed if about or len(query["seeds"]) >= ENTRIES]
    random.Random(0).shuffle(eligible)
    with TemporaryDirectory() as scratch, StandIn(literature) as server:
        os.environ |= {URL_VARIABLE: server.url} | dict.fromkeys(KEY_VARIABLES, "")
        if full is None:
            import_files(Corpus(full := Path(scratch)), [papers])
        engine, outcomes = citewalk.open(full), []
        for query in eligible[:sample]:
            outcomes.append(run_query(query, server, engine, not titles, about, budget))
            typer.echo(f"{query['query']}: {outcomes[-1]}", err=True)
    summarise(outcomes)


if __name__ == "__main__":
    typer.run(main)
