"""Import a file, beside DuckDB merely loading it. Linux only.

python -m benchmarks.synthetic papers.jsonl
python -m benchmarks.import_scale papers.jsonl CORPUS_DIR
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import typer

SAMPLE_SECONDS = 0.05
_LOAD = """
import duckdb, sys
database = duckdb.connect(sys.argv[1], config={"memory_limit": f"{sys.argv[3]}GB"})
database.execute("SET enable_progress_bar = false")
database.execute("CREATE TABLE papers AS FROM read_json(?)", [sys.argv[2]])
database.close()
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    resident_gb: float
    """The kernel's own peak, which counts the pages of mapped files."""
    anonymous_gb: float
    """Without those pages, which the kernel can take back. It is sampled."""


def measure(*arguments: str | Path, most_gb: float = 12) -> Cost:
    """Run Python. It is killed if it takes more memory than this."""
    start, anonymous_kib = time.perf_counter(), 0
    with subprocess.Popen([sys.executable, *arguments], stdout=sys.stderr) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            status = Path(f"/proc/{process.pid}/status").read_text()
            anonymous_kib = max([anonymous_kib, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
            if anonymous_kib * 1024 > most_gb * 1e9:
                process.kill()
            time.sleep(SAMPLE_SECONDS)
    _, failed, usage = ended
    if failed:
        sys.exit(f"The process ended with status {os.waitstatus_to_exitcode(failed)}.")
    return Cost(
        time.perf_counter() - start,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss * 1024 / 1e9,
        anonymous_kib * 1024 / 1e9,
    )


def _print(name: str, cost: Cost) -> None:
    print("| {} | {:.0f} | {:.0f} | {:.2f} | {:.2f} |".format(name, *cost), flush=True)


def main(file: Path, corpus: Path, memory: float = 8) -> None:
    """Both get `memory` GB as their setting, and are killed at half as much again."""
    command = ("-m", "citewalk", "import", file, "--corpus", corpus, "--memory", str(memory))
    ours = measure(*command, most_gb=1.5 * memory)
    print("| | wall, s | CPU, s | peak RSS with mapped files, GB | peak anonymous, GB |")
    print("|---|---|---|---|---|")
    _print("`citewalk import`", ours)
    with TemporaryDirectory(dir=corpus) as scratch:
        peer = measure(
            "-c", _LOAD, Path(scratch, "peer.duckdb"), file, str(memory), most_gb=1.5 * memory
        )
    _print("DuckDB loading the file", peer)
    ratios = (own / other for own, other in zip(ours, peer, strict=True))
    print("| ratio | {:.1f} | {:.1f} | {:.1f} | {:.1f} |".format(*ratios))


if __name__ == "__main__":
    typer.run(main)
