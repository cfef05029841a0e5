"""The gateway's certificate, which is renewed without a restart."""

import ssl
from pathlib import Path

import grpc

from citewalk.errors import InvalidInputError
from citewalk.gateway.watched import Watched


def credentials(certificate: Path, key: Path) -> grpc.ServerCredentials:
    watched = Watched([certificate, key], _read)
    in_use = watched.get()

    def renewed() -> grpc.ServerCertificateConfiguration | None:
        nonlocal in_use
        before, in_use = in_use, watched.get()
        return None if in_use is before else in_use

    return grpc.dynamic_ssl_server_credentials(in_use, renewed)  # type: ignore[arg-type]


def _read(certificate: Path, key: Path) -> grpc.ServerCertificateConfiguration:
    pair = (key.read_bytes(), certificate.read_bytes())
    try:
        # gRPC would only say that it cannot bind the port.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise InvalidInputError(
            f"{certificate} and {key} are not a PEM certificate and its unencrypted key."
        ) from None
    return grpc.ssl_server_certificate_configuration([pair])
