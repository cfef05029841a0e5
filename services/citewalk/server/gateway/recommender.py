"""RecommenderService: the routes over gRPC."""

from typing import Any

from google.protobuf.message import Message

from citewalk.server.gateway.calls import Context, seconds_for_workers
from citewalk.server.gateway.routing import ROUTES, Workers
from citewalk.server.wire import from_message, to_message
from citewalk.v1 import recommender_pb2 as pb
from citewalk.v1.recommender_pb2_grpc import RecommenderServiceServicer


def _rpc(name: str) -> Any:
    async def answer(self: "RecommenderService", request: Message, context: Context) -> Any:
        route, seconds = ROUTES[name], seconds_for_workers(context)
        found = await route.ask(self.workers, from_message(request, route.request), seconds)
        return to_message(found, getattr(pb, f"{name}Response"))

    return answer


class RecommenderService(RecommenderServiceServicer):
    def __init__(self, workers: Workers) -> None:
        self.workers = workers

    Recommend = _rpc("Recommend")
    Cite = _rpc("Cite")
    Resolve = _rpc("Resolve")
    Search = _rpc("Search")
    Describe = _rpc("Describe")
    Export = _rpc("Export")
