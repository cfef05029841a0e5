"""The recall of `c+k` under each keyword strategy: Table 5 of the paper.

python -m benchmarks.keyword_strategies PAPERS QUERIES.jsonl SCRATCH [--text-share 0.18]
"""

import argparse
import json
import random
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.ingest.build.builder import build_snapshot
from citewalk.ingest.build.keywords import STRATEGIES
from citewalk.ingest.build.records import Batch
from citewalk.ingest.native import read_papers

DEPTHS = (10, 20, 50)
BASELINE = "titles"
NORMAL_95 = 1.96


def with_less_text(papers: Path, share: float, seed: int) -> Iterator[Batch]:
    """The papers, of which a random share keep their abstract and body."""
    for batch in read_papers(papers):
        table = batch.papers
        draws = [random.Random(f"{seed} {name}").random() for name in table["id"].to_pylist()]
        kept = pa.array([draw < share for draw in draws], pa.bool_())
        for field in ("abstract", "body"):
            text = pc.if_else(kept, table[field], None)
            table = table.set_column(table.schema.get_field_index(field), field, text)
        yield replace(batch, papers=table)


def recalls(corpus: Path, queries: list[dict[str, Any]]) -> NDArray[np.float64]:
    """A row for each query and a column for each depth."""
    engine = citewalk.open(corpus)
    rows = []
    for query in queries:
        found = engine.recommend(query["seeds"], "c+k", max(DEPTHS), as_of=query["query"])
        ranking, hidden = [paper.id for paper in found.papers], set(query["hidden"])
        rows.append([len(hidden.intersection(ranking[:k])) / len(hidden) for k in DEPTHS])
    return np.array(rows)


def paired_difference(differences: NDArray[np.float64]) -> str:
    margin = NORMAL_95 * differences.std(ddof=1) / np.sqrt(len(differences))
    return f"{differences.mean():+.4f} ± {margin:.4f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path, help="in the native format")
    parser.add_argument("queries", type=Path, help="JSON lines with query, seeds and hidden")
    parser.add_argument("scratch", type=Path, help="a folder for the corpora")
    parser.add_argument("--text-share", type=float, default=1.0, help="papers that keep their text")
    parser.add_argument("--seed", type=int, default=0, help="chooses those papers")
    options = parser.parse_args()
    queries = [json.loads(line) for line in options.queries.read_text().splitlines()]

    columns = ["strategy", *(f"recall@{k}" for k in DEPTHS)]
    columns += [f"@{DEPTHS[-1]} less `{BASELINE}`", "keywords", "import, s"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    measured = {}
    for strategy in sorted(STRATEGIES, key=lambda name: name != BASELINE):
        folder = options.scratch / strategy
        start = time.perf_counter()
        report = build_snapshot(
            Corpus(folder),
            with_less_text(options.papers, options.text_share, options.seed),
            keywords=strategy,
        )
        seconds = time.perf_counter() - start
        measured[strategy] = recalls(folder, queries)
        cells = [f"`{strategy}`", *(f"{recall:.4f}" for recall in measured[strategy].mean(axis=0))]
        gains = (measured[strategy] - measured[BASELINE])[:, -1]
        cells += ["" if strategy == BASELINE else paired_difference(gains)]
        print(f"| {' | '.join(cells)} | {report.keywords:,} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
