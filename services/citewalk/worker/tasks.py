"""The tasks that a worker knows."""

import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
from celery import Celery

from citewalk._native import Deadline
from citewalk.api.recommend import Recommendation, RecommendRequest
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.engine.recommend import recommend
from citewalk.errors import CitewalkError
from citewalk.messaging.envelope import seal
from citewalk.messaging.topology import RECOMMEND_TASK

R = TypeVar("R")

MOST_LOST_WORKERS = 2
"""A request that has been on this many workers as they died is refused, not tried again."""


@lru_cache(maxsize=4)
def open_snapshot(corpus: Corpus, snapshot_id: str) -> Snapshot:
    return corpus.open(snapshot_id)


def add_interactive_tasks(app: Celery, corpus: Corpus) -> None:
    _add(app, corpus, RECOMMEND_TASK, RecommendRequest, _one_list)


def _one_list(snapshot: Snapshot, request: RecommendRequest, deadline: Deadline) -> Recommendation:
    return recommend(snapshot, request, deadline).lists[0]


def _add(
    app: Celery,
    corpus: Corpus,
    name: str,
    kind: type[R],
    answer: Callable[[Snapshot, R, Deadline], object],
) -> None:
    def task(self: Any, request: str, deadline: float) -> dict[str, str]:
        def work() -> object:
            if (self.request.headers or {}).get("x-delivery-count", 0) >= MOST_LOST_WORKERS:
                raise CitewalkError("Workers keep dying on this request. Their logs may say why.")
            snapshot = open_snapshot(corpus, corpus.current_id())
            checked = msgspec.json.decode(request, type=kind)
            return answer(snapshot, checked, Deadline(deadline - time.time()))

        return seal(work)

    app.task(name=name, bind=True, shared=False)(task)
