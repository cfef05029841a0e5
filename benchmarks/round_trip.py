"""The same requests in process and through a running gateway: equal answers, and time.

python -m benchmarks.round_trip CORPUS QUERIES.jsonl HOST:PORT [COUNT]
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

import citewalk


def main(corpus: str, queries_file: str, address: str, count: str = "300") -> None:
    ways = {"in process": citewalk.open(corpus), "through the gateway": citewalk.connect(address)}
    times: dict[str, list[float]] = {name: [] for name in ways}
    for line in Path(queries_file).read_text().splitlines()[: int(count)]:
        query, answers = json.loads(line), []
        for name, way in ways.items():
            start = time.perf_counter()
            answers.append(way.recommend(query["seeds"], "paperrank", 50, query["query"]))
            times[name].append(1000 * (time.perf_counter() - start))
        if answers[0] != answers[1]:
            sys.exit(f"The answers as of {query['query']} differ.")
    print("| way | p50, ms | p99, ms | p50 / in process |\n|---|---|---|---|")
    for name, taken in times.items():
        p50, p99 = np.percentile(taken, [50, 99])
        print(f"| {name} | {p50:.1f} | {p99:.1f} | {p50 / np.median(times['in process']):.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
