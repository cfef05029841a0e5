"""Sends the stored steps that need sending: the new, the retried and the lost."""

import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from citewalk.server.jobs.database import Database
from citewalk.server.jobs.schema import jobs, steps
from citewalk.server.queues.publisher import Publisher
from citewalk.server.queues.topology import EMBEDDED_BROKER, STEP_TASK, queue_for

STEPS_AT_ONCE = 200
QUEUED_STEPS = 8
"""The most that an owner has in one queue. Early steps go first, so small jobs get their turn."""
LOST_AFTER_SECONDS = 15.0


class Relay:
    """Sends the steps that wait in the job store to their queues.

    Several may run at once, at the price of an occasional duplicate.
    """

    def __init__(self, database: Database, broker_url: str) -> None:
        self._database = database
        self._publisher = Publisher(broker_url)
        self._embedded = broker_url == EMBEDDED_BROKER

    def close(self) -> None:
        self._publisher.close()

    def send_waiting(self) -> None:
        """Send every step that is due.

        Sent first and marked after, so that a crash in between repeats a step, not loses it.
        """
        due = (steps.c.state == "waiting") & (steps.c.due_at <= time.time())
        place = sa.func.row_number().over(
            partition_by=(jobs.c.owner, steps.c.family),
            order_by=(steps.c.state, steps.c.number, jobs.c.sequence),
        )
        line = sa.select(steps.c.job_id, steps.c.number, place.label("place")).join_from(
            steps, jobs
        )
        lined_up = line.where(due | (steps.c.state == "sent")).subquery()
        front = sa.select(lined_up.c.job_id, lined_up.c.number).where(
            lined_up.c.place <= QUEUED_STEPS
        )
        waiting = self._find(due & sa.tuple_(steps.c.job_id, steps.c.number).in_(front))
        for step in waiting:
            queue = queue_for(step.family, "bulk")
            self._publisher.send(STEP_TASK, queue, [step.job_id, step.number])
        self._move(waiting, state="sent", due_at=time.time() + LOST_AFTER_SECONDS)

    def reclaim_lost(self) -> None:
        """Mark lost steps to be sent again.

        A step is lost if its lease ran out, or if nobody took it and its queue is empty.
        """
        overdue = steps.c.due_at < time.time()
        self._move(self._find((steps.c.state == "running") & overdue), state="waiting")
        if self._embedded:
            return  # Its workers empty their queues at once, and lose nothing while they live.
        sent = (steps.c.state == "sent") & overdue
        with self._database.reading() as connection:
            families = connection.scalars(sa.select(steps.c.family).where(sent).distinct()).all()
        for family in families:
            if not self._publisher.states_of(queue_for(family, "bulk"))[0].waiting:
                self._move(self._find(sent & (steps.c.family == family)), state="waiting")

    def reclaim_all(self) -> None:
        """Mark every unfinished step to be sent again.

        For queues in memory, which a restart empties.
        """
        under_way = steps.update().where(steps.c.state.in_(("sent", "running")))
        with self._database.writing() as connection:
            connection.execute(under_way.values(state="waiting", due_at=0))

    def _find(self, condition: sa.ColumnElement[bool]) -> Sequence[sa.Row[Any]]:
        query = sa.select(*steps.c["job_id", "number", "family", "state", "attempts"])
        query = query.where(condition).order_by(steps.c.number).limit(STEPS_AT_ONCE)
        with self._database.reading() as connection:
            return connection.execute(query).all()

    def _move(self, found: Sequence[sa.Row[Any]], **values: object) -> None:
        """Change those of the steps that nobody else has changed since they were found."""
        if found:
            columns = steps.c["job_id", "number", "state", "attempts"]
            same = sa.tuple_(*columns).in_(
                [(it.job_id, it.number, it.state, it.attempts) for it in found]
            )
            # Skipping rows that a worker has locked rules out a deadlock with the end of a job.
            free = (
                sa.select(steps.c.job_id, steps.c.number)
                .where(same)
                .with_for_update(skip_locked=True)
            )
            unchanged = steps.update().where(sa.tuple_(steps.c.job_id, steps.c.number).in_(free))
            with self._database.writing() as connection:
                connection.execute(unchanged.values(values))
