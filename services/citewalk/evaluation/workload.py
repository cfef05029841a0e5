"""Bulk work in three stages, which run alike on local threads and on queues."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import msgspec

from citewalk._native import Deadline
from citewalk.corpus.snapshot import Snapshot
from citewalk.methods.base import Family

Request = TypeVar("Request")
Header = TypeVar("Header")
Shard = TypeVar("Shard")
Result = TypeVar("Result")
T = TypeVar("T")

SHARD_SECONDS = 2.0
LARGEST_TIMED_SHARD = 500


@dataclass(frozen=True)
class Plan(Generic[Header, Shard]):
    header: Header
    """What the last stage needs besides the shards' results."""
    shards: list[tuple[Family, Shard]]


class Workload(ABC, Generic[Request, Header, Shard, Result]):
    """A kind of job. A shard must give the same result wherever and however often it runs."""

    header_type: ClassVar[Any]
    shard_type: ClassVar[Any]
    result_type: ClassVar[Any]

    @abstractmethod
    def check(self, request: Request) -> Family:
        """Validate without a corpus, and name the family whose workers plan and finish."""

    @abstractmethod
    def plan(self, snapshot: Snapshot, request: Request) -> Plan[Header, Shard]: ...

    @abstractmethod
    def run(self, snapshot: Snapshot, shard: Shard, deadline: Deadline) -> Result: ...

    @abstractmethod
    def finish(
        self, header: Header, results: Iterable[Result], folder: Path, *, brief: bool
    ) -> None:
        """Write the files, given the results in the plan's order. `brief` skips the report."""


def write_lines(path: Path, rows: Iterable[object]) -> None:
    with path.open("wb") as file:
        file.writelines(msgspec.json.encode(row) + b"\n" for row in rows)


def timed_size(items: Sequence[T], run: Callable[[T], object]) -> int:
    """How many items make a shard of a few seconds, judging by some from across the list."""
    start, tried = time.perf_counter(), 0
    for item in items[:: max(1, len(items) // 4)][:4]:
        run(item)
        tried += 1
        if time.perf_counter() - start > SHARD_SECONDS / 4:
            break
    size = SHARD_SECONDS * tried / max(time.perf_counter() - start, 1e-6)
    return max(1, min(int(size), LARGEST_TIMED_SHARD))


def chunks(items: list[T], size: int) -> Iterator[list[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))
