"""citewalk beside its peers, as Markdown tables: python -m benchmarks.speed CORPUS"""

import os
from pathlib import Path
from typing import Annotated

import typer

for _threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[_threads] = "1"

PARTS = ["methods", "about", "peers", "exact", "heaviest", "starting", "services"]


def main(
    corpus: Path,
    part: Annotated[list[str], typer.Option(help=f"Of {', '.join(PARTS)} and text.")] = PARTS,
    queries: int = 200,
    peer_queries: int = 3,
    seed: int = 7,
) -> None:
    """For the text part, CORPUS is a folder with papers.jsonl.gz and contexts.jsonl.gz."""
    from benchmarks.speed import bounds, methods, services, text

    race = methods.Race(corpus, queries, peer_queries, seed) if part != ["text"] else None
    parts = {
        "heaviest": lambda: bounds.heaviest(corpus),
        "starting": lambda: bounds.starting(corpus),
        "services": lambda: services.measure(corpus, queries, seed),
        "text": lambda: text.measure(corpus, queries, seed),
    }
    for name in part:
        (parts.get(name) or getattr(race, name))()


if __name__ == "__main__":
    typer.run(main)
