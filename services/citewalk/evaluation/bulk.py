"""Bulk recommendation: many sets of seeds or text, with a row for each set and method."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from citewalk._native import Deadline
from citewalk.core import limits
from citewalk.core.errors import InvalidInputError, NotFoundError
from citewalk.corpus.snapshot import Snapshot
from citewalk.evaluation.workload import Plan, Workload, chunks, timed_size
from citewalk.methods.base import Family
from citewalk.operations.messages.evaluate import BulkRequest
from citewalk.operations.messages.jobs import ROWS_FILE
from citewalk.operations.messages.recommend import Failure, Recommendation, RecommendRequest
from citewalk.operations.recommend import one_for_each_list, recommend


class Item(Struct, frozen=True):
    """One method for one seed set."""

    row: int
    set: int
    method: str
    request: RecommendRequest


Line = tuple[int, str]
"""A row's number and its JSON."""


class BulkRecommendation(Workload[BulkRequest, int, list[Item], list[Line]]):
    """The job behind `recommend-many`. Its header is the number of rows."""

    header_type = int
    shard_type = list[Item]
    result_type = list[Line]

    def check(self, request: BulkRequest) -> Family:
        return next(iter(_items_by_method(request)))[0]

    def plan(self, snapshot: Snapshot, request: BulkRequest) -> Plan[int, list[Item]]:
        shards: list[tuple[Family, list[Item]]] = []
        for (family, _), items in _items_by_method(request).items():
            size = request.shard_size or timed_size(items, partial(_line, snapshot, Deadline()))
            shards += [(family, part) for part in chunks(items, size)]
        # In the order of rows, so that `finish` need not hold them all.
        shards.sort(key=lambda shard: shard[1][0].row)
        return Plan(sum(len(items) for _, items in shards), shards)

    def run(self, snapshot: Snapshot, shard: list[Item], deadline: Deadline) -> list[Line]:
        return [_line(snapshot, deadline, item) for item in shard]

    def finish(
        self, header: int, results: Iterable[list[Line]], folder: Path, *, brief: bool
    ) -> None:
        early: dict[int, str] = {}
        written = 0
        with (folder / ROWS_FILE).open("w", encoding="utf-8") as file:
            for lines in results:
                early.update(lines)
                while written in early:
                    file.write(early.pop(written) + "\n")
                    written += 1
        if written != header:
            raise ValueError(f"Row {written} is missing")


def _items_by_method(request: BulkRequest) -> dict[tuple[Family, str], list[Item]]:
    groups: dict[tuple[Family, str], list[Item]] = {}
    parts = (
        (position, family, method, part)
        for position, one in enumerate(request.requests)
        for family, method, part in one_for_each_list(one)
    )
    papers = 0
    for row, (position, family, method, part) in enumerate(parts):
        papers += part.k * (1 + limits.TOPICS * (part.topics is True))
        if row >= limits.JOB_ROWS or papers > limits.JOB_PAPERS:
            raise InvalidInputError(
                f"A job gives at most {limits.JOB_ROWS:,} lists and {limits.JOB_PAPERS:,} papers. "
                "Split it, or lower k."
            )
        groups.setdefault((family, method), []).append(Item(row, position, method, part))
    return groups


def _line(snapshot: Snapshot, deadline: Deadline, item: Item) -> Line:
    """One row. A request that cannot be answered gives a failure row, and the job goes on."""
    answer: Recommendation | Failure
    try:
        answer = recommend(snapshot, item.request, deadline).lists[0]
    except (InvalidInputError, NotFoundError) as error:
        answer = Failure(
            method=item.method,
            lens="".join(item.request.lenses),
            status=error.status,
            message=str(error),
        )
    fields = {"set": item.set, "papers": [], **msgspec.structs.asdict(answer)}
    return item.row, msgspec.json.encode(fields).decode()
