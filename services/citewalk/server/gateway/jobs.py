"""JobService: the job store over gRPC."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import TypeVar

from citewalk.core import limits
from citewalk.core.errors import UnavailableError
from citewalk.evaluation.workloads import WORKLOADS
from citewalk.methods.base import Family
from citewalk.operations.messages.jobs import Job, JobFile, JobRequest
from citewalk.server.gateway.calls import Context, caller
from citewalk.server.gateway.missing_workers import MissingWorkers
from citewalk.server.gateway.seed_sets import check_seed_sets
from citewalk.server.jobs.database import Database
from citewalk.server.jobs.store import JobStore
from citewalk.server.wire import from_message, to_message
from citewalk.v1 import jobs_pb2 as pb
from citewalk.v1.jobs_pb2_grpc import JobServiceServicer

T = TypeVar("T")

WATCH_SECONDS = 0.2
POLLS_A_SECOND = 50
"""For all of one owner's watches together, so that they leave the store to others."""

log = logging.getLogger(__name__)


class JobService(JobServiceServicer):
    """The RPCs that create, watch, cancel and fetch jobs. The page calls it too."""

    def __init__(
        self,
        database: Database,
        missing: MissingWorkers,
        created: asyncio.Event,
        stopping: asyncio.Event,
    ) -> None:
        self._database, self._created, self._stopping = database, created, stopping
        self._missing = missing
        self._polls_until: dict[str, float] = {}

    async def ask(self, work: Callable[[JobStore], T]) -> T:
        """Run some work on the caller's own jobs, off the event loop and within a deadline."""
        store = JobStore(self._database, caller.get(), self._missing.explain)
        try:
            async with asyncio.timeout(limits.DEFAULT_DEADLINE_SECONDS):
                return await asyncio.to_thread(work, store)
        except TimeoutError:
            raise UnavailableError("The job store does not answer. Try again shortly.") from None

    async def create(self, read: Callable[[], tuple[JobRequest, Family | None]]) -> Job:
        """Check and store a job, and wake the relay that sends its first step.

        `read` runs off the event loop. It gives a family if it has checked the work.
        """

        def create(store: JobStore) -> Job:
            checked, family = read()
            return store.create(checked, family or WORKLOADS[checked.kind].check(checked.work))

        job = await self.ask(create)
        log.info("Job %s is stored", job.id, extra={"job": job.id})
        self._created.set()
        return job

    async def pieces(self, job_id: str, file: JobFile) -> AsyncIterator[bytes]:
        start = 0
        while start < file.size:
            piece = await self.ask(
                partial(JobStore.piece, job_id=job_id, name=file.name, start=start)
            )
            yield piece
            start += len(piece)

    async def CreateJob(
        self, request: pb.CreateJobRequest, context: Context
    ) -> pb.CreateJobResponse:
        def read() -> tuple[JobRequest, Family | None]:
            is_bulk = request.HasField("recommendations")
            family = check_seed_sets(request.recommendations.requests) if is_bulk else None
            return from_message(request, JobRequest), family

        job = await self.create(read)
        return pb.CreateJobResponse(job=to_message(job, pb.Job))

    async def GetJob(self, request: pb.GetJobRequest, context: Context) -> pb.GetJobResponse:
        job = await self.ask(lambda store: store.get(request.id))
        return pb.GetJobResponse(job=to_message(job, pb.Job))

    async def ListJobs(self, request: pb.ListJobsRequest, context: Context) -> pb.ListJobsResponse:
        page = await self.ask(lambda store: store.page(request.page_size, request.page_token))
        return to_message(page, pb.ListJobsResponse)

    async def WatchJob(
        self, request: pb.WatchJobRequest, context: Context
    ) -> AsyncIterator[pb.WatchJobResponse]:
        sent = None
        while not self._stopping.is_set():
            job = await self.ask(lambda store: store.get(request.id))
            if job != sent:
                yield pb.WatchJobResponse(job=to_message(sent := job, pb.Job))
            if job.done:
                return
            await asyncio.sleep(self._next_poll())
        raise UnavailableError("The gateway is stopping. The job is kept: watch it again.")

    def _next_poll(self) -> float:
        now = time.monotonic()
        turn = max(self._polls_until.get(caller.get(), 0) + 1 / POLLS_A_SECOND, now + WATCH_SECONDS)
        self._polls_until[caller.get()] = turn
        return turn - now

    async def CancelJob(
        self, request: pb.CancelJobRequest, context: Context
    ) -> pb.CancelJobResponse:
        job = await self.ask(lambda store: store.cancel(request.id))
        return pb.CancelJobResponse(job=to_message(job, pb.Job))

    async def DeleteJob(
        self, request: pb.DeleteJobRequest, context: Context
    ) -> pb.DeleteJobResponse:
        await self.ask(lambda store: store.delete(request.id))
        return pb.DeleteJobResponse()

    async def FetchJobFile(
        self, request: pb.FetchJobFileRequest, context: Context
    ) -> AsyncIterator[pb.FetchJobFileResponse]:
        file = await self.ask(lambda store: store.file(request.id, request.name))
        async for content in self.pieces(request.id, file):
            yield pb.FetchJobFileResponse(content=content)
