"""JobService: the job store over gRPC, and the loop that keeps its steps moving."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress

from citewalk.api.jobs import Job, JobRequest
from citewalk.engine.workloads import WORKLOADS
from citewalk.errors import UnavailableError
from citewalk.gateway.calls import Context, statuses
from citewalk.jobs.relay import Relay
from citewalk.jobs.store import JobStore
from citewalk.v1 import jobs_pb2 as pb
from citewalk.v1.jobs_pb2_grpc import JobServiceServicer
from citewalk.wire import from_message, to_message

RELAY_SECONDS = 1.0
WATCH_SECONDS = 0.2

log = logging.getLogger(__name__)


class JobService(JobServiceServicer):
    def __init__(self, store: JobStore, relay: Relay, stopping: asyncio.Event) -> None:
        self._store, self._relay, self._stopping = store, relay, stopping
        self._created = asyncio.Event()

    async def keep_relaying(self) -> None:
        while True:
            self._created.clear()
            try:
                await asyncio.to_thread(self._relay.reclaim_lost)
                await asyncio.to_thread(self._relay.send_waiting)
            except UnavailableError:
                pass  # The steps stay stored until the broker and the store are both back.
            except Exception:
                log.exception("Relaying steps failed")
            with suppress(TimeoutError):
                await asyncio.wait_for(self._created.wait(), RELAY_SECONDS)

    def _create(self, message: pb.CreateJobRequest) -> Job:
        request = from_message(message, JobRequest)
        return self._store.create(request, WORKLOADS[request.kind].check(request.work))

    async def CreateJob(
        self, request: pb.CreateJobRequest, context: Context
    ) -> pb.CreateJobResponse:
        async with statuses(context):
            job = await asyncio.to_thread(self._create, request)
            self._created.set()
            return pb.CreateJobResponse(job=to_message(job, pb.Job))

    async def GetJob(self, request: pb.GetJobRequest, context: Context) -> pb.GetJobResponse:
        async with statuses(context):
            job = await asyncio.to_thread(self._store.get, request.id)
            return pb.GetJobResponse(job=to_message(job, pb.Job))

    async def ListJobs(self, request: pb.ListJobsRequest, context: Context) -> pb.ListJobsResponse:
        async with statuses(context):
            page = await asyncio.to_thread(self._store.page, request.page_size, request.page_token)
            return to_message(page, pb.ListJobsResponse)

    async def WatchJob(
        self, request: pb.WatchJobRequest, context: Context
    ) -> AsyncIterator[pb.WatchJobResponse]:
        async with statuses(context):
            sent = None
            while not self._stopping.is_set():
                job = await asyncio.to_thread(self._store.get, request.id)
                if job != sent:
                    yield pb.WatchJobResponse(job=to_message(sent := job, pb.Job))
                if job.done:
                    return
                await asyncio.sleep(WATCH_SECONDS)
            raise UnavailableError("The gateway is stopping. The job is kept: watch it again.")

    async def CancelJob(
        self, request: pb.CancelJobRequest, context: Context
    ) -> pb.CancelJobResponse:
        async with statuses(context):
            job = await asyncio.to_thread(self._store.cancel, request.id)
            return pb.CancelJobResponse(job=to_message(job, pb.Job))

    async def DeleteJob(
        self, request: pb.DeleteJobRequest, context: Context
    ) -> pb.DeleteJobResponse:
        async with statuses(context):
            await asyncio.to_thread(self._store.delete, request.id)
            return pb.DeleteJobResponse()

    async def FetchJobFile(
        self, request: pb.FetchJobFileRequest, context: Context
    ) -> AsyncIterator[pb.FetchJobFileResponse]:
        async with statuses(context):
            file = await asyncio.to_thread(self._store.file, request.id, request.name)
            start = 0
            while start < file.size:
                content = await asyncio.to_thread(self._store.piece, request.id, file.name, start)
                yield pb.FetchJobFileResponse(content=content)
                start += len(content)
