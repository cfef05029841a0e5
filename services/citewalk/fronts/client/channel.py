"""A connection to a gateway, whose failures are citewalk's own errors."""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc

from citewalk.core.address import is_loopback, split_address
from citewalk.core.errors import InvalidInputError, UnavailableError, error_for

_OPTIONS = [
    # The longest lists, from every method at once, pass gRPC's default of 4 MiB.
    ("grpc.max_receive_message_length", 256 << 20),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # A stream has no deadline, so only a ping shows that its connection has stalled.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class Connection:
    """A gRPC channel with its token, which turns statuses into citewalk's errors."""

    def __init__(
        self, address: str, token: str | None, ca_file: str | os.PathLike[str] | None
    ) -> None:
        scheme, _, rest = address.strip().rpartition("://")
        if (scheme := scheme.lower()) not in ("", "tls", "tcp"):
            raise InvalidInputError("Write the gateway's address as HOST:PORT or tls://HOST:PORT.")
        host, port = split_address(rest)
        self._address, self._is_secure = f"{host}:{port}", scheme == "tls"
        token = (os.environ.get("CITEWALK_TOKEN", "") if token is None else token).strip()
        if not re.fullmatch("[!-~]*", token):
            raise InvalidInputError("The token holds spaces or characters that no token has.")
        if token and not scheme and not is_loopback(host):
            raise InvalidInputError(
                f"The token would cross the network in the clear. Use tls://{self._address}, or "
                f"tcp://{self._address} on a network that you trust."
            )
        if self._is_secure:
            trusted = _authorities(ca_file or os.environ.get("CITEWALK_TLS_CA_FILE"))
            channel = grpc.secure_channel(self._address, trusted, _OPTIONS)
        elif ca_file:
            raise InvalidInputError(f"A ca_file needs TLS. Use tls://{self._address}.")
        else:
            channel = grpc.insecure_channel(self._address, _OPTIONS)
        self.channel = grpc.intercept_channel(channel, _Bearer(token)) if token else channel

    @contextmanager
    def own_errors(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            details = error.details() or ""
            if error.code() == grpc.StatusCode.UNAVAILABLE and "failed to connect" in details:
                raise UnavailableError(
                    f"Cannot reach a gateway at {self._address}. {self._advice(details)}"
                ) from error
            if error.code() == grpc.StatusCode.CANCELLED:
                raise UnavailableError("The connection closed during the call.") from error
            raise error_for(error.code().name, details) from None

    def _advice(self, details: str) -> str:
        if re.search("refused|timed out|unreachable", details, re.I):
            return "Start one with `citewalk serve`."
        if not self._is_secure:
            return f"If it uses TLS, ask for tls://{self._address}."
        return (
            "TLS failed. Check that it uses TLS, that its certificate names this host, and that "
            "CITEWALK_TLS_CA_FILE holds the authority that signed it."
        )


def _authorities(path: str | os.PathLike[str] | None) -> grpc.ChannelCredentials:
    if not path:
        return grpc.ssl_channel_credentials()
    try:
        ssl.create_default_context(cafile=path)
    except OSError:
        raise InvalidInputError(f"{path} is not a readable file of PEM certificates.") from None
    return grpc.ssl_channel_credentials(Path(path).read_bytes())


class _Bearer(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor):
    """gRPC's own call credentials need TLS, which may end at a proxy before the gateway."""

    def __init__(self, token: str) -> None:
        self._metadata = (("authorization", f"Bearer {token}"),)

    def intercept_unary_unary(
        self, continuation: Any, client_call_details: Any, request: Any
    ) -> Any:
        return continuation(client_call_details._replace(metadata=self._metadata), request)

    intercept_unary_stream = intercept_unary_unary
