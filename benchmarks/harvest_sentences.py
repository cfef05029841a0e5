"""What the sentences that a harvest fetches add to the recall@10 of suggestions for a gap.

python -m benchmarks.harvest_sentences PAPERS.jsonl.gz CONTEXTS.jsonl.gz TEST-PAPERS.txt --sample 10

Loopback stand-ins for OpenAlex and Semantic Scholar serve the corpus without the test papers. Each
test paper harvests around half its references, and asks for the others where it cites them.
"""

import gzip
import json
import os
import random
from collections import defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

import typer

import citewalk
from citewalk.ingest.harvest import semantic_scholar
from citewalk.ingest.harvest.settings import (
    KEY_VARIABLES,
    SEMANTIC_SCHOLAR_KEY,
    SEMANTIC_SCHOLAR_URL,
    URL_VARIABLE,
)
from tests.support.openalex import Literature, StandIn
from tests.support.semantic_scholar import SemanticScholarStandIn

Json = dict[str, Any]

K = 10
LEAST_REFERENCES = 10
METHODS = {False: ["bm25", "context-fusion"], True: ["bm25", "context-fusion", "naive-bayes"]}
"""Without sentences, and with them."""


def read_lines(path: Path) -> list[Json]:
    with gzip.open(path) as file:
        return list(map(json.loads, file))


def with_gap(context: Json) -> str:
    """Its text, with a gap for its own marker and without the others."""
    characters = list(context["text"])
    for start, end in [*context["markers"], (context["start"], context["end"])]:
        characters[start:end] = [""] * (end - start)
    characters.insert(context["start"], " [?] ")
    return "".join(characters)


def hits_of(
    paper: Json, contexts: list[Json], literature: Literature
) -> dict[tuple[str, bool], list[bool]]:
    """For each method, without sentences and with them, whether each citation was suggested."""
    references = [it for it in paper["references"] if it in literature.papers]
    known = random.Random(paper["id"]).sample(references, len(references) // 2)
    seeds = list(map(literature.work_id, known))
    asked = {it["cited"]: it for it in contexts if it["cited"] in set(references) - set(known)}
    draft = {"title": paper["title"], "abstract": paper.get("abstract") or "", "seeds": seeds}
    hits = defaultdict(list)
    with TemporaryDirectory() as folder:
        for sentences, methods in METHODS.items():
            report = citewalk.harvest(seeds, folder, sentences=sentences)
            engine = citewalk.open(folder)
            for method in methods:
                for cited, context in asked.items():
                    place = engine.cite(with_gap(context), method, K, **draft).placeholders[0]
                    suggested = {literature.names[it.id] for it in place.papers}
                    hits[method, sentences].append(cited in suggested)
    typer.echo(f"{paper['id']}: {report.papers} papers, {report.sentences} sentences", err=True)
    return hits


def main(papers: Path, contexts: Path, test_papers: Path, sample: int = 10) -> None:
    held_out, every_paper = set(test_papers.read_text().split()), read_lines(papers)
    # Semantic Scholar is asked by identifier, which many of these papers lack.
    served = [
        it | {"doi": f"10.1234/{number}", "arxiv": None, "pmid": None}
        for number, it in enumerate(every_paper)
        if it["id"] not in held_out
    ]
    literature, contexts_of = Literature(served), defaultdict(list)
    for context in read_lines(contexts):
        contexts_of[context["citing"]].append(context)
    eligible = [
        it
        for it in every_paper
        if it["id"] in held_out
        and len(literature.papers.keys() & it["references"]) >= LEAST_REFERENCES
    ]
    shown = (it for paper in served for it in contexts_of[paper["id"]])
    hits = defaultdict[tuple[str, bool], list[bool]](list)
    with StandIn(literature) as openalex, SemanticScholarStandIn(served, shown) as scholar:
        os.environ |= {URL_VARIABLE: openalex.url, SEMANTIC_SCHOLAR_URL: scholar.url}
        os.environ |= dict.fromkeys([*KEY_VARIABLES, SEMANTIC_SCHOLAR_KEY], "")
        # At the real rate, each paper would take minutes.
        scholar.least_gap, semantic_scholar.REQUESTS_A_SECOND = 0, 1000
        for paper in random.Random(0).sample(eligible, sample):
            openalex.as_of(None)
            for name, found in hits_of(paper, contexts_of[paper["id"]], literature).items():
                hits[name] += found
    print("| method | sentences | recall@10 | citations |\n|---|---|---|---|")
    for (method, sentences), found in sorted(hits.items()):
        print(f"| {method} | {'yes' if sentences else 'no'} | {mean(found):.3f} | {len(found)} |")


if __name__ == "__main__":
    typer.run(main)
