"""Import a synthetic file of N papers, beside DuckDB merely loading the same file.

python -m benchmarks.import_scale N SCRATCH_DIR
"""

import os
import subprocess
import sys
import time
from pathlib import Path

# Six references, three authors, a venue and eight title words each, all skewed.
GENERATE = """
COPY (
    SELECT 'W' || (i * 7919 % {n}) AS id, '10.1000/' || i AS doi, 1980 + i * 45 // {n} AS year,
        array_to_string(
            ['word' || floor(pow(200000, random()))::INT FOR _ IN range(8)], ' '
        ) AS title,
        ['Author ' || floor({n} * 0.6 * pow(random(), 2))::INT FOR _ IN range(3)] AS authors,
        'Venue ' || floor(pow(10000, random()))::INT AS venue,
        ['W' || (floor(i * pow(random(), 2))::BIGINT * 7919 % {n}) FOR _ IN range(6)]
            AS "references"
    FROM range({n}) AS numbers(i)
) TO 'papers.jsonl' (FORMAT json)
"""
LOAD = "CREATE OR REPLACE TABLE papers AS FROM 'papers.jsonl'"
DUCKDB = "import duckdb, sys; duckdb.connect('peer.duckdb').execute(sys.argv[1])"


def measure(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds, and peak resident gigabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(1)
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def main(papers: str, scratch: str) -> None:
    folder = Path(scratch)
    folder.mkdir(parents=True, exist_ok=True)
    measure(folder, "-c", DUCKDB, GENERATE.format(n=int(papers)))
    peer_seconds, _ = measure(folder, "-c", DUCKDB, LOAD)
    command = ["-m", "citewalk", "import", "papers.jsonl", "--corpus", "corpus"]
    seconds, gigabytes = measure(folder, *command)
    print(
        f"{seconds:.0f} s ({seconds / peer_seconds:.1f} x loading alone), peak {gigabytes:.1f} GB"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
