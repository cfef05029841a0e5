"""The gRPC client behind `citewalk.connect`."""

from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from citewalk.core import limits
from citewalk.core.progress import Progress
from citewalk.fronts.client.channel import Connection
from citewalk.fronts.client.jobs import Jobs
from citewalk.fronts.python.recommender import Recommender
from citewalk.operations.messages.catalog import (
    Export,
    ExportRequest,
    Resolution,
    ResolveRequest,
    SearchRequest,
    SearchResult,
)
from citewalk.operations.messages.cite import Citations, CiteRequest
from citewalk.operations.messages.describe import DescribeRequest, Description
from citewalk.operations.messages.jobs import SUMMARY_FILE, JobRequest
from citewalk.operations.messages.recommend import Comparison, RecommendRequest
from citewalk.operations.messages.status import Status
from citewalk.server.wire import from_message, to_message
from citewalk.v1 import recommender_pb2, recommender_pb2_grpc, status_pb2, status_pb2_grpc

T = TypeVar("T")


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

    def _recommend(self, request: RecommendRequest, timeout: float | None) -> Comparison:
        return self._call("Recommend", request, Comparison, timeout)

    def _cite(self, request: CiteRequest, timeout: float | None) -> Citations:
        return self._call("Cite", request, Citations, timeout)

    def _resolve(self, request: ResolveRequest, timeout: float | None) -> Resolution:
        return self._call("Resolve", request, Resolution, timeout)

    def _search(self, request: SearchRequest, timeout: float | None) -> SearchResult:
        return self._call("Search", request, SearchResult, timeout)

    def _describe(self, request: DescribeRequest, timeout: float | None) -> Description:
        return self._call("Describe", request, Description, timeout)

    def _export(self, request: ExportRequest, timeout: float | None) -> Export:
        return self._call("Export", request, Export, timeout)

    def _call(self, rpc: str, request: Struct, answer: type[T], timeout: float | None) -> T:
        message = to_message(request, getattr(recommender_pb2, f"{rpc}Request"))
        seconds = limits.DEFAULT_DEADLINE_SECONDS if timeout is None else timeout
        with self._connection.own_errors():
            return from_message(getattr(self._recommender, rpc)(message, timeout=seconds), answer)

    def _run(self, request: JobRequest, folder: Path, progress: Progress, *, brief: bool) -> None:
        job = self.jobs.wait(self.jobs.create(request.work).id, progress)
        self.jobs.fetch(job.id, folder, [SUMMARY_FILE] if brief else None)

    def close(self) -> None:
        self._connection.channel.close()
