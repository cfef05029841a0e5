"""The tasks that a worker knows."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from typing import Any

import msgspec
from celery import Celery
from celery.exceptions import Reject

from citewalk._native import Deadline
from citewalk.core.errors import CitewalkError, UnavailableError
from citewalk.corpus.store import Corpus
from citewalk.operations.table import OPERATIONS, Operation
from citewalk.server.queues.cancellations import cancellations
from citewalk.server.queues.envelope import seal
from citewalk.server.queues.topology import SNAPSHOT_TASK, STEP_TASK
from citewalk.server.telemetry.activity import Activity
from citewalk.server.worker.answers import answer
from citewalk.server.worker.snapshots import Snapshots
from citewalk.server.worker.step_lock import StepLock

OUTAGE_PAUSE_SECONDS = 3
MOST_LOST_WORKERS = 2
"""A request that has been on this many workers as they died is refused, not tried again."""

_TASKS = Activity("task")


def add_bulk_task(app: Celery, corpus: Corpus, database_url: str, broker_url: str) -> None:
    from citewalk.server.jobs.database import Database
    from citewalk.server.worker.steps import StepRunner

    with closing(Database(database_url)) as database:
        while not database.migrate_when_reachable():
            time.sleep(OUTAGE_PAUSE_SECONDS)
    # Made on first use, so that each forked child has its own connections.
    runner = cache(partial(StepRunner, corpus, database_url, broker_url))
    step_lock = StepLock()

    def task(self: Any, job_id: str, number: int) -> None:
        redelivered = self.request.delivery_info["redelivered"]
        try:
            with step_lock.entered(alone=redelivered):
                runner().run(job_id, number, redelivered=redelivered)
        except UnavailableError as error:
            time.sleep(OUTAGE_PAUSE_SECONDS)
            raise Reject(str(error), requeue=True) from None

    app.task(name=STEP_TASK, bind=True, shared=False, ignore_result=True)(task)


def add_interactive_tasks(app: Celery, snapshots: Snapshots) -> None:
    def work(operation: Operation[Any, Any], request: str, deadline: Deadline) -> object:
        checked = msgspec.json.decode(request, type=operation.request)
        return answer(operation, snapshots, checked, deadline)

    for operation in OPERATIONS:
        operation.load()  # Before the worker forks, so that no first request pays for it.
        _add(app, operation.task, partial(work, operation))
    _add(app, SNAPSHOT_TASK, lambda *_: snapshots.describe())


def _add(app: Celery, name: str, work: Callable[[str, Deadline], object]) -> None:
    cancelled = cancellations()

    def task(self: Any, request: str, deadline: float) -> dict[str, str]:
        headers = self.request.headers or {}
        caller = headers.get("caller", {})
        family = self.request.delivery_info["routing_key"].split(".")[1]
        title = name.replace("citewalk", family)

        def reply() -> object:
            with _TASKS.one(title, caller, request_id=caller.get("request_id", "")):
                if headers.get("x-delivery-count", 0) >= MOST_LOST_WORKERS:
                    raise CitewalkError("Workers keep dying on this request.")
                with cancelled.deadline(self.request.id, deadline - time.time()) as until:
                    return work(request, until)

        return seal(reply)

    app.task(name=name, bind=True, shared=False)(task)
