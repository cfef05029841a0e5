"""A connection to a gateway, whose failures are citewalk's own errors."""

from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from citewalk.address import split_address
from citewalk.errors import UnavailableError, error_for

# The longest lists, from every method at once, pass gRPC's default of 4 MiB.
_LARGEST_REPLY_BYTES = 256 << 20


class Connection:
    def __init__(self, address: str) -> None:
        host, port = split_address(address)
        self._address = f"{host}:{port}"
        options = [
            ("grpc.max_receive_message_length", _LARGEST_REPLY_BYTES),
            ("grpc.max_reconnect_backoff_ms", 2000),
        ]
        self.channel = grpc.insecure_channel(self._address, options)

    @contextmanager
    def own_errors(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            details = error.details() or ""
            if error.code() == grpc.StatusCode.UNAVAILABLE and "failed to connect" in details:
                raise UnavailableError(
                    f"Cannot reach a gateway at {self._address}. Start one with `citewalk serve`."
                ) from error
            raise error_for(error.code().name, details) from None
