"""The gRPC client behind `citewalk.connect`."""

from pathlib import Path

from citewalk import limits
from citewalk.api.cite import Citations, CiteRequest
from citewalk.api.jobs import SUMMARY_FILE, JobRequest
from citewalk.api.progress import Progress
from citewalk.api.recommend import Comparison, RecommendRequest
from citewalk.api.recommender import Recommender
from citewalk.client.channel import Connection
from citewalk.client.jobs import Jobs
from citewalk.v1 import recommender_pb2, recommender_pb2_grpc
from citewalk.wire import from_message, to_message


class Client(Recommender):
    """Asks a gateway. It connects on first use, and again after a failure."""

    def __init__(self, address: str) -> None:
        self._connection = Connection(address)
        self._recommender = recommender_pb2_grpc.RecommenderServiceStub(self._connection.channel)
        self.jobs = Jobs(self._connection)

    def _recommend(self, request: RecommendRequest, timeout: float | None) -> Comparison:
        message = to_message(request, recommender_pb2.RecommendRequest)
        with self._connection.own_errors():
            reply = self._recommender.Recommend(message, timeout=_or_default(timeout))
        return from_message(reply, Comparison)

    def _cite(self, request: CiteRequest, timeout: float | None) -> Citations:
        message = to_message(request, recommender_pb2.CiteRequest)
        with self._connection.own_errors():
            return from_message(
                self._recommender.Cite(message, timeout=_or_default(timeout)), Citations
            )

    def _run(self, request: JobRequest, folder: Path, progress: Progress, *, brief: bool) -> None:
        job = self.jobs.wait(self.jobs.create(request.work).id, progress)
        self.jobs.fetch(job.id, folder, [SUMMARY_FILE] if brief else None)

    def close(self) -> None:
        self._connection.channel.close()


def _or_default(timeout: float | None) -> float:
    return limits.DEFAULT_DEADLINE_SECONDS if timeout is None else timeout
