"""The gateway's certificate, which is renewed without a restart."""

import ssl
from pathlib import Path
from typing import NamedTuple

import grpc

from citewalk.core.errors import InvalidInputError
from citewalk.server.gateway.watched import Watched


class _Loaded(NamedTuple):
    for_grpc: grpc.ServerCertificateConfiguration
    for_https: ssl.SSLContext


class Certificate:
    """The gateway's TLS certificate and key, for gRPC and for the page."""

    def __init__(self, chain: Path, key: Path) -> None:
        self._watched = Watched([chain, key], _read)

    def for_grpc(self) -> grpc.ServerCredentials:
        in_use = self._watched.get().for_grpc

        def renewed() -> grpc.ServerCertificateConfiguration | None:
            nonlocal in_use
            before, in_use = in_use, self._watched.get().for_grpc
            return None if in_use is before else in_use

        return grpc.dynamic_ssl_server_credentials(in_use, renewed)  # type: ignore[arg-type]

    def for_https(self) -> ssl.SSLContext:
        def use_latest(connection: ssl.SSLObject | ssl.SSLSocket, *_: object) -> None:
            connection.context = self._watched.get().for_https

        first = self._watched.get().for_https
        first.sni_callback = use_latest
        return first


def _read(chain: Path, key: Path) -> _Loaded:
    pair, context = (key.read_bytes(), chain.read_bytes()), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(chain, key, password="")
    except ssl.SSLError:
        raise InvalidInputError(
            f"{chain} and {key} are not a PEM certificate and its unencrypted key."
        ) from None
    return _Loaded(grpc.ssl_server_certificate_configuration([pair]), context)
