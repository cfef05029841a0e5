"""RecommenderService: an RPC for each operation in the table."""

from functools import partial
from types import SimpleNamespace
from typing import Any

from google.protobuf.message import Message

from citewalk.operations.table import OPERATIONS, Operation
from citewalk.server.gateway.calls import Context, seconds_for_workers
from citewalk.server.gateway.routing import Workers, ask
from citewalk.server.wire import from_message, to_message
from citewalk.v1 import recommender_pb2 as pb


def recommender_service(workers: Workers) -> Any:
    """The servicer. The gateway fails to start if the proto has an RPC that the table lacks."""

    async def answer(operation: Operation[Any, Any], message: Message, context: Context) -> Any:
        request = from_message(message, operation.request)
        result = await ask(workers, operation, request, seconds_for_workers(context))
        return to_message(result, getattr(pb, f"{operation.name}Response"))

    return SimpleNamespace(**{it.name: partial(answer, it) for it in OPERATIONS if it.has_rpc})
