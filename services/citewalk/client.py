"""The gRPC client behind `citewalk.connect`."""

from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from citewalk import limits
from citewalk.address import split_address
from citewalk.api.recommend import Comparison, RecommendRequest
from citewalk.api.recommender import Recommender
from citewalk.errors import UnavailableError, error_for
from citewalk.v1 import recommender_pb2, recommender_pb2_grpc
from citewalk.wire import from_message, to_message

# The longest lists, from every method at once, pass gRPC's default of 4 MiB.
_LARGEST_REPLY_BYTES = 256 << 20


class Client(Recommender):
    """Asks a gateway. It connects on first use, and again after a failure."""

    def __init__(self, address: str) -> None:
        host, port = split_address(address)
        self._address = f"{host}:{port}"
        options = [
            ("grpc.max_receive_message_length", _LARGEST_REPLY_BYTES),
            ("grpc.max_reconnect_backoff_ms", 2000),
        ]
        self._channel = grpc.insecure_channel(self._address, options)
        self._recommender = recommender_pb2_grpc.RecommenderServiceStub(self._channel)

    def _recommend(self, request: RecommendRequest, timeout: float | None) -> Comparison:
        message = to_message(request, recommender_pb2.RecommendRequest)
        with self._own_errors():
            reply = self._recommender.Recommend(message, timeout=_or_default(timeout))
        return from_message(reply, Comparison)

    def close(self) -> None:
        self._channel.close()

    @contextmanager
    def _own_errors(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            details = error.details() or ""
            if error.code() == grpc.StatusCode.UNAVAILABLE and "failed to connect" in details:
                raise UnavailableError(
                    f"Cannot reach a gateway at {self._address}. Start one with `citewalk serve`."
                ) from error
            raise error_for(error.code().name, details) from None


def _or_default(timeout: float | None) -> float:
    return limits.DEFAULT_DEADLINE_SECONDS if timeout is None else timeout
