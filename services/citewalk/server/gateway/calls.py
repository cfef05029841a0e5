"""What every RPC passes through: its token, its limits, its log line and its status."""

import re
import traceback
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeAlias

import grpc
from google.protobuf import descriptor_pool

from citewalk.core import limits
from citewalk.core.errors import CitewalkError
from citewalk.server.gateway.access import Access
from citewalk.server.gateway.intake import Intake
from citewalk.server.telemetry.activity import Activity
from citewalk.server.wire import decode, weigh

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"
Handler: TypeAlias = "grpc.RpcMethodHandler[Any, Any]"

REQUEST_ID = "x-request-id"
# Statuses travel in trailers, which clients limit to 8 KiB after escaping.
_MOST_DETAIL_BYTES = 2000
CALLS = Activity("call")

caller: ContextVar[str] = ContextVar("caller")
"""The name of the current call's token."""


def seconds_for_workers(context: Context) -> float:
    """The caller's time, less a little in which to send whichever lists are ready."""
    remaining: float | None = context.time_remaining()
    if remaining is None:
        return limits.DEFAULT_DEADLINE_SECONDS
    return min(remaining - min(0.25, remaining / 5), limits.LONGEST_DEADLINE_SECONDS)


class CallInterceptor(grpc.aio.ServerInterceptor):
    """Wraps every RPC with the check of its token, its limits, logging and error statuses."""

    def __init__(self, access: Access, intake: Intake) -> None:
        self._access, self._intake = access, intake

    async def intercept_service(  # type: ignore[override]
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Handler]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Handler:
        handler, path = await continuation(handler_call_details), handler_call_details.method
        if handler is None or path.startswith("/grpc.health."):
            return handler
        metadata = handler_call_details.invocation_metadata
        call = _Call(path, {key: value for key, value in metadata if isinstance(value, str)})
        try:
            call.owner = self._access.admit(call.headers.get("authorization", ""))
        except CitewalkError as error:
            return call.refusing(error)
        if path.startswith("/grpc.reflection."):
            return handler
        return call.around(handler, self._intake)


class _Call:
    def __init__(self, path: str, headers: Mapping[str, str]) -> None:
        self._method, self.headers, self.owner = path[1:].replace("/", "."), headers, ""
        given = headers.get(REQUEST_ID, "")
        self._id = given if re.fullmatch(r"[\w.:-]{1,64}", given) else uuid.uuid4().hex

    def refusing(self, error: CitewalkError) -> Handler:
        async def refuse(_: object, context: Context) -> None:
            async with self._serving(context):
                raise error

        # As a stream, the request is never read.
        return grpc.stream_unary_rpc_method_handler(refuse)

    def around(self, handler: Any, intake: Intake) -> Handler:
        """The handler, wrapped so that its request is admitted and weighed before it is parsed.

        As a stream, so that the request is not read before its turn.
        """
        kind = descriptor_pool.Default().FindMethodByName(self._method).input_type
        reading = (partial(weigh, kind=kind), partial(decode, kind=kind))

        async def answer(context: Context) -> Any:
            async with intake.request(self.owner, context.read, *reading) as request:
                if not handler.response_streaming:
                    return await handler.unary_unary(request, context)
                async with aclosing(handler.unary_stream(request, context)) as replies:
                    async for reply in replies:
                        await context.write(reply)
                return None

        async def serve(_: object, context: Context) -> Any:
            async with self._serving(context):
                return await answer(context)

        if handler.response_streaming:
            return grpc.stream_stream_rpc_method_handler(serve, None, handler.response_serializer)
        return grpc.stream_unary_rpc_method_handler(serve, None, handler.response_serializer)

    @asynccontextmanager
    async def _serving(self, context: Context) -> AsyncIterator[None]:
        name = self._method.rpartition(".")[2]
        context.set_trailing_metadata(((REQUEST_ID, self._id),))
        caller.set(self.owner)
        try:
            with CALLS.one(name, self.headers, request_id=self._id, caller=self.owner):
                yield
        except CitewalkError as error:
            # Its frames hold the request, in cycles that would wait for a full collection.
            traceback.clear_frames(error.__traceback__)
            code = grpc.StatusCode[error.status]
            details = str(error).encode()[:_MOST_DETAIL_BYTES].decode(errors="ignore")
        except Exception:  # noqa: BLE001
            # It is logged. Left alone, gRPC would send its text to the caller.
            code, details = grpc.StatusCode.INTERNAL, "The gateway failed."
        else:
            return
        if code is grpc.StatusCode.INTERNAL:
            details += f" The logs have the cause, under request {self._id}."
        await context.abort(code, details)
