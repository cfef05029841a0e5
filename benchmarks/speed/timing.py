"""Queries to time, and rows of results."""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.snapshot import Snapshot

T = TypeVar("T")
Item = TypeVar("Item")

FEWEST_SEEDS, MOST_SEEDS = 20, 200


class Query(NamedTuple):
    """A paper, and its references as seeds."""

    paper: str
    seeds: list[str]
    numbers: Numbers


def draw_queries(snapshot: Snapshot, count: int, seed: int) -> list[Query]:
    """From the newest fifth of the papers."""
    recent = np.arange(snapshot.size * 4 // 5, snapshot.size, dtype=np.uint32)
    lengths = snapshot.references.degrees(recent)
    eligible = recent[(lengths >= FEWEST_SEEDS) & (lengths <= MOST_SEEDS)]
    queries = []
    for paper in np.random.default_rng(seed).choice(eligible, count):
        seeds = snapshot.references.entries(numbers([paper]))[1]
        seeds = seeds[seeds < paper]
        queries.append(
            Query(snapshot.ids.take(numbers([paper]))[0], snapshot.ids.take(seeds), seeds)
        )
    return queries


class Timed(Generic[T]):
    """The process's own time, which is the time on one core whatever else the machine runs."""

    def __init__(
        self,
        run: Callable[[Item], T],
        items: Iterable[Item],
        clock: Callable[[], float] = time.process_time,
    ) -> None:
        self.results: list[T] = []
        taken = []
        for item in items:
            start = clock()
            self.results.append(run(item))
            taken.append(1000 * (clock() - start))
        self.p50, self.p99 = map(float, np.percentile(taken, [50, 99]))


def overlap(found: Sequence[Sequence[str]], expected: Sequence[Sequence[str]]) -> float:
    """Over as many lists as both have."""
    pairs = zip(found, expected, strict=False)
    return float(
        np.mean([len({*ours} & {*theirs}) / len(theirs) for ours, theirs in pairs if theirs])
    )


def header(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: str | float) -> None:
    def text(cell: str | float) -> str:
        return cell if isinstance(cell, str) else f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"

    print("|", " | ".join(map(text, cells)), "|", flush=True)


def private_megabytes(process: int | str = "self") -> float:
    """What a Linux process has written to and shares with no other."""
    fields = Path(f"/proc/{process}/smaps_rollup").read_text().split()
    return int(fields[fields.index("Private_Dirty:") + 1]) / 1000
