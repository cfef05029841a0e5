"""Answers the page from a corpus other than the server's own."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from citewalk._native import Deadline
from citewalk.corpus.store import Corpus
from citewalk.methods.base import Family
from citewalk.operations.table import OPERATIONS
from citewalk.server.worker.answers import answer as answer_task
from citewalk.server.worker.snapshots import Snapshots

T = TypeVar("T")


class LocalWorkers:
    """It answers in this process, so that gRPC clients and jobs keep the corpus they were given."""

    def __init__(self, folder: Path) -> None:
        self._snapshots = Snapshots(Corpus(folder))

    async def call(
        self, task: str, family: Family, request: object, answer: type[T], seconds: float
    ) -> T:
        operation, deadline = next(it for it in OPERATIONS if it.task == task), Deadline(seconds)
        work = partial(answer_task, operation, self._snapshots, request, deadline)
        return cast(T, await asyncio.to_thread(work))
