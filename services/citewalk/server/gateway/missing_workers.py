"""Which jobs wait for a family that has no bulk worker."""

from msgspec.structs import replace

from citewalk.core.errors import UnavailableError
from citewalk.methods.base import Family
from citewalk.operations.messages.jobs import Job
from citewalk.server.gateway.dispatcher import Dispatcher
from citewalk.server.jobs.database import Database
from citewalk.server.jobs.upkeep import families_awaited


class MissingWorkers:
    """Looks at the queues in the background, so that no call about a job waits for the broker."""

    def __init__(self, database: Database, dispatcher: Dispatcher) -> None:
        self._database, self._dispatcher = database, dispatcher
        self._by_job: dict[str, list[Family]] = {}

    def refresh(self) -> None:
        """It blocks. If the broker or the job store is down, nothing is known."""
        found: dict[str, list[Family]] = {}
        try:
            awaited = families_awaited(self._database)
            missing = self._dispatcher.without_bulk_workers({family for _, family in awaited})
            for job_id, family in awaited:
                if family in missing:
                    found.setdefault(job_id, []).append(family)
        finally:
            self._by_job = found

    def explain(self, job: Job) -> Job:
        """The job, with the workers that it lacks in `error` unless it has another."""
        if job.done or job.error or not (families := self._by_job.get(job.id)):
            return job
        error = (
            f"No bulk worker of the {' or '.join(families)} family is running. "
            f"Start one with `citewalk worker --bulk --family {','.join(families)}`."
        )
        return replace(job, error_status=UnavailableError.status, error=error)
