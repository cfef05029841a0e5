"""What `citewalk project new` lists week by week, against what a later author cites.

python -m benchmarks.new_papers cuts CORPUS QUERIES.jsonl
python -m benchmarks.new_papers harvests PAPERS.jsonl.gz QUERIES.jsonl --sample 12

A project includes those references of a query paper that came out more than some weeks before it.
The right answers are its references from within those weeks. `harvests` runs the whole command
against a loopback stand-in, which serves the papers as of each week.
"""

import gzip
import json
import os
import random
from datetime import date, timedelta
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import typer

import citewalk
from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.ingest.harvest.settings import KEY_VARIABLES, URL_VARIABLE
from citewalk.operations.new_papers import relevance
from tests.support.openalex import Literature, StandIn

CUTS = (0.15, 0.2, 0.25, 0.3)
LEAST_INCLUDED = 3

app = typer.Typer()


def query_ids(queries: Path) -> list[str]:
    ids = sorted({json.loads(line)["query"] for line in queries.read_text().splitlines()})
    random.Random(0).shuffle(ids)
    return ids


@app.command()
def cuts(corpus: Path, queries: Path, sample: int = 500, weeks: int = 13) -> None:
    """Each cut, and the rule of a citation alert, on the whole corpus."""
    snapshot = Corpus(corpus).open()
    rows: list[tuple[np.ndarray, ...]] = []
    for query in require_papers(snapshot, query_ids(queries)[:sample], "Queries").tolist():
        view, day = View.as_of(snapshot, query), int(snapshot.days[query])
        cited = snapshot.references.entries(numbers([query]))[1]
        cited, start = cited[view.has(cited)], np.searchsorted(snapshot.days, day - 7 * weeks + 1)
        new, seeds = view.papers()[view.papers() >= start], cited[cited < start]
        if len(seeds) >= LEAST_INCLUDED:
            week = len(rows) * weeks + (day - snapshot.days[new]) // 7
            citing = view.references.gather(new, Sparse.ones(seeds))[0]
            rows.append((relevance(view, seeds, new), citing, np.isin(new, cited), week))
    scores, citing, is_right, week = map(np.concatenate, zip(*rows, strict=True))
    rules = {"every new paper": scores >= 0, "cites an included paper": citing > 0}
    rules |= {f"relevance from {cut}": scores >= cut for cut in CUTS}
    print(f"{len(rows)} projects, {is_right.sum()} papers to find")
    print("| rule | papers a week | quiet weeks | recall |\n|---|---|---|---|")
    for name, listed in rules.items():
        total = len(rows) * weeks
        quiet, recall = 1 - len(set(week[listed])) / total, listed[is_right].mean()
        print(f"| {name} | {listed.sum() / total:.1f} | {quiet:.0%} | {recall:.0%} |")


@app.command()
def harvests(
    papers: Path, queries: Path, sample: int = 12, weeks: int = 6, harvest_budget: int = 10
) -> None:
    """Projects with at least two papers to find. The first run, which lists a backlog, is apart."""
    with gzip.open(papers) as file:
        literature = Literature(paper | {"arxiv": paper["id"]} for paper in map(json.loads, file))
    days = {name: literature.days[work] for work, name in literature.names.items()}
    runs: list[tuple[int, int, bool]] = []
    backlogs, found, wanted = [], 0, 0
    with StandIn(literature) as server:
        os.environ |= {URL_VARIABLE: server.url} | dict.fromkeys(KEY_VARIABLES, "")
        for query in query_ids(queries):
            end = date.fromisoformat(days[query]) - timedelta(1)
            first, *later = (str(end - timedelta(weeks=it)) for it in range(weeks, -1, -1))
            cited = [it for it in literature.papers[query]["references"] if it in days]
            seeds = [f"arxiv:{it}" for it in cited if days[it] <= first]
            right = {it for it in cited if first < days[it] <= later[-1]}
            if len(right) < 2 or len(seeds) < LEAST_INCLUDED:
                continue
            with TemporaryDirectory() as folder:
                server.until(first)
                project = citewalk.Project.create(folder, seeds=seeds)
                project.harvest(budget=harvest_budget)
                backlogs.append(len(project.new().papers))
                for day in later:
                    server.until(day)
                    news = project.new()
                    runs.append((len(news.papers), server.credits, bool(news.stopped)))
                    found += len(right & {literature.names[it.id] for it in news.papers})
            wanted += len(right)
            typer.echo(f"{query}: {len(seeds)} included, {runs[-weeks:]}", err=True)
            if len(backlogs) == sample:
                break
    listed, credits, stopped = zip(*runs, strict=True)
    print(f"{len(backlogs)} projects, whose first runs listed {mean(backlogs):.0f} papers each")
    print(f"{mean(listed):.1f} papers a week, and none in {listed.count(0)} of {len(runs)} weeks")
    print(f"{mean(credits):.1f} credits a run, at most {max(credits)}; {sum(stopped)} cut short")
    print(f"Listed {found} of the {wanted} papers that the later authors cited")


if __name__ == "__main__":
    app()
