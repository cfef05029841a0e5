"""The gRPC client behind `citewalk.connect`."""

from pathlib import Path

from msgspec import UNSET
from msgspec.structs import replace

from citewalk.core import limits
from citewalk.core.progress import Progress
from citewalk.fronts.client.channel import Connection
from citewalk.fronts.client.jobs import Jobs
from citewalk.fronts.python.recommender import Recommender
from citewalk.operations.messages.jobs import SUMMARY_FILE, JobRequest
from citewalk.operations.messages.recommend import RecommendRequest
from citewalk.operations.messages.status import Status
from citewalk.operations.table import Operation, Request, Result
from citewalk.server.wire import from_message, to_message
from citewalk.v1 import recommender_pb2, recommender_pb2_grpc, status_pb2, status_pb2_grpc


class Client(Recommender):
    """Asks a gateway. It connects on first use, and again after a failure."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._recommender = recommender_pb2_grpc.RecommenderServiceStub(self._connection.channel)
        self.jobs = Jobs(self._connection)

    def status(self) -> Status:
        """Which families are up, on which snapshot, and how many tasks wait."""
        ask = status_pb2_grpc.StatusServiceStub(self._connection.channel).GetStatus
        with self._connection.own_errors():
            reply = ask(status_pb2.GetStatusRequest(), timeout=limits.DEFAULT_DEADLINE_SECONDS)
        return from_message(reply, Status)

    def _answer(
        self, operation: Operation[Request, Result], request: Request, timeout: float | None
    ) -> Result:
        sent = _without_unread_draft(request) if isinstance(request, RecommendRequest) else request
        message = to_message(sent, getattr(recommender_pb2, f"{operation.name}Request"))
        seconds = limits.DEFAULT_DEADLINE_SECONDS if timeout is None else timeout
        with self._connection.own_errors():
            reply = getattr(self._recommender, operation.name)(message, timeout=seconds)
        return from_message(reply, operation.result)

    def _run(self, request: JobRequest, folder: Path, progress: Progress, *, brief: bool) -> None:
        job = self.jobs.wait(self.jobs.create(request.work).id, progress)
        self.jobs.fetch(job.id, folder, [SUMMARY_FILE] if brief else None)

    def close(self) -> None:
        self._connection.channel.close()


def _without_unread_draft(request: RecommendRequest) -> RecommendRequest:
    """A draft may be unpublished, so its text is sent only if it is of use."""
    if not (request.draft and (request.seeds or request.bibliographies)):
        return request
    from citewalk.operations.recommend import reads_text

    return request if reads_text(request) else replace(request, draft=UNSET)
