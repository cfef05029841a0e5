"""Jobs as workers see them: claim a step, and record how it went."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sa

from citewalk.core.errors import CitewalkError, InvalidInputError, NotFoundError
from citewalk.methods.base import Family
from citewalk.server.jobs.database import Database
from citewalk.server.jobs.schema import jobs, pieces, steps
from citewalk.server.jobs.store import cause, end_job

MOST_ATTEMPTS = 5
LEASE_SECONDS = 30
"""A running step whose worker has not renewed it for this long is sent again."""
POSTPONE_SECONDS = 5
MOST_POSTPONEMENTS = 120
"""Ten minutes, in which to mend a snapshot."""
PIECE_BYTES = 1 << 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    """One stage of a job, as a worker has claimed it: the plan, a shard or the finish."""

    job_id: str
    number: int
    stage: Literal["plan", "shard", "finish"]
    family: Family
    input: bytes
    attempt: int
    kind: str
    snapshot: str | None

    @property
    def title(self) -> str:
        titles = {"plan": "Planning", "finish": "Writing the results"}
        return titles.get(self.stage, f"Shard {self.number} ({self.family})")


class StepStore:
    """The steps of all jobs, for workers to claim and complete.

    Every change of state locks the job's row first, so a job's steps change one at a time.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def _open_step(self, job_id: str, number: int) -> Iterator[tuple[sa.Connection, Any]]:
        """The step's row, or None if it is done or its job has ended."""
        with self._database.writing() as connection:
            job = sa.select(jobs.c.id).where(jobs.c.id == job_id).with_for_update()
            if connection.scalar(job) is None:
                log.warning(
                    "Job %s is not in this worker's store. Either it was deleted, or this worker's "
                    "CITEWALK_DATABASE_URL is not the gateway's.",
                    job_id,
                )
            query = sa.select(steps, jobs.c.kind, jobs.c.snapshot).join(jobs)
            query = query.where(_is(job_id, number), steps.c.state.not_in(("done", "blocked")))
            yield connection, connection.execute(query).first()

    def claim(self, job_id: str, number: int, *, redelivered: bool) -> Step | None:
        """Take a step to work on.

        None if there is nothing to do. A redelivery shows that the last worker is gone.
        """
        with self._open_step(job_id, number) as (connection, row):
            if row is None or (row.state == "running" and not redelivered):
                return None
            attempt = row.attempts + 1
            step = Step(
                job_id, number, row.stage, row.family, row.input, attempt, row.kind, row.snapshot
            )
            if attempt - row.postponed > MOST_ATTEMPTS:
                why = (
                    f"{step.title} was tried {MOST_ATTEMPTS} times, and its worker died or ran out "
                    "of time. The workers' logs may say why."
                )
                end_job(connection, job_id, "failed", CitewalkError(why))
                return None
            due_at = time.time() + LEASE_SECONDS
            _set(connection, step, state="running", attempts=attempt, due_at=due_at)
            return step

    def renew(self, step: Step) -> None:
        """Extend the lease of a step, if this attempt at it is still the one that runs."""
        running = steps.update().where(
            _is(step.job_id, step.number),
            steps.c.state == "running",
            steps.c.attempts == step.attempt,
        )
        with self._database.writing() as connection:
            connection.execute(running.values(due_at=time.time() + LEASE_SECONDS))

    def record_plan(
        self, step: Step, snapshot: str, header: bytes, shards: Sequence[tuple[Family, bytes]]
    ) -> None:
        rows = [
            *(("shard", family, "waiting", shard) for family, shard in shards),
            ("finish", step.family, "blocked", header),
        ]
        columns = ("stage", "family", "state", "input")
        with self._open_step(step.job_id, step.number) as (connection, still_open):
            if still_open:
                _set(connection, step, state="done", input=b"")
                connection.execute(
                    steps.insert().values(job_id=step.job_id),
                    [
                        {"number": number, **dict(zip(columns, row, strict=True))}
                        for number, row in enumerate(rows, 1)
                    ],
                )
                job = jobs.update().where(jobs.c.id == step.job_id)
                connection.execute(
                    job.values(
                        state="running", snapshot=snapshot, shards=len(shards), **cause(None)
                    )
                )

    def record_result(self, step: Step, output: bytes) -> None:
        with self._open_step(step.job_id, step.number) as (connection, still_open):
            if still_open:
                _set(connection, step, state="done", input=b"", output=output)
                job = jobs.update().where(jobs.c.id == step.job_id)
                counted = job.values(shards_done=jobs.c.shards_done + 1, **cause(None))
                done, shards = connection.execute(
                    counted.returning(jobs.c.shards_done, jobs.c.shards)
                ).one()
                if done == shards:
                    finish = steps.update().where(_is(step.job_id, shards + 1))
                    connection.execute(finish.values(state="waiting"))

    def results(self, finish: Step) -> Iterator[bytes]:
        """Each shard's output, in order and one at a time."""
        for number in range(1, finish.number):
            with self._database.reading() as connection:
                output = connection.scalar(
                    sa.select(steps.c.output).where(_is(finish.job_id, number))
                )
            if output is None:
                raise NotFoundError("The job has ended.")
            yield output

    def record_files(self, step: Step, folder: Path) -> None:
        with self._open_step(step.job_id, step.number) as (connection, still_open):
            if still_open:
                for path in folder.iterdir():
                    insert = pieces.insert().values(job_id=step.job_id, name=path.name)
                    with path.open("rb") as file:
                        for start in range(0, path.stat().st_size or 1, PIECE_BYTES):
                            content = file.read(PIECE_BYTES)
                            piece = {"start": start, "size": len(content), "content": content}
                            connection.execute(insert, piece)
                end_job(connection, step.job_id, "succeeded")

    def record_failure(self, step: Step, error: CitewalkError, *, mendable: bool = False) -> None:
        """Fail the job, or schedule the step to be tried again.

        A fault in the request ends the job at once. Another may be this worker's alone.
        """
        with self._open_step(step.job_id, step.number) as (connection, row):
            if not row or row.attempts != step.attempt:
                return
            failures = step.attempt - row.postponed
            if isinstance(error, InvalidInputError | NotFoundError):
                end_job(connection, step.job_id, "failed", error)
            elif mendable and row.postponed < MOST_POSTPONEMENTS:
                due_at = time.time() + POSTPONE_SECONDS
                _set(connection, step, state="waiting", due_at=due_at, postponed=row.postponed + 1)
                connection.execute(
                    jobs.update().where(jobs.c.id == step.job_id).values(cause(error))
                )
            elif failures >= MOST_ATTEMPTS:
                last = type(error)(f"{step.title} failed {step.attempt} times: {error}")
                end_job(connection, step.job_id, "failed", last)
            else:
                _set(connection, step, state="waiting", due_at=time.time() + 2 ** (failures - 1))


def _is(job_id: str, number: int) -> sa.ColumnElement[bool]:
    return (steps.c.job_id == job_id) & (steps.c.number == number)


def _set(connection: sa.Connection, step: Step, **values: object) -> None:
    connection.execute(steps.update().where(_is(step.job_id, step.number)).values(values))
