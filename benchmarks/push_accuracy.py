"""Forward push against the exact solver: overlap of the top 50, and time.

python -m benchmarks.push_accuracy CORPUS QUERIES.jsonl
"""

import json
import sys
import time
from pathlib import Path
from statistics import mean, median
from typing import Any

import citewalk

K = 50


def run(
    engine: citewalk.Recommender, queries: list[dict[str, Any]], method: str, exact: bool
) -> tuple[list[set[str]], float]:
    lists, seconds = [], []
    for query in queries:
        start = time.perf_counter()
        found = engine.recommend(query["seeds"], method, K, query["query"], exact)
        seconds.append(time.perf_counter() - start)
        lists.append({paper.id for paper in found.papers})
    return lists, 1000 * median(seconds)


def main(corpus: str, queries_file: str) -> None:
    engine = citewalk.open(corpus)
    queries = [json.loads(line) for line in Path(queries_file).read_text().splitlines()]
    print("| method | overlap | push, ms | exact, ms | exact / push |\n|---|---|---|---|---|")
    for method in ("paperrank", "c+a", "c+v", "c+k"):
        pushed, push_ms = run(engine, queries, method, exact=False)
        exact, exact_ms = run(engine, queries, method, exact=True)
        overlap = mean(len(a & b) / len(b) for a, b in zip(pushed, exact, strict=True) if b)
        print(
            f"| `{method}` | {overlap:.4f} | {push_ms:.1f} | {exact_ms:.1f} "
            f"| {exact_ms / push_ms:.1f} |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
