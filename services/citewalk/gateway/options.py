"""How a gateway is exposed, from its flags and the environment."""

from dataclasses import dataclass

import grpc

from citewalk import limits
from citewalk.address import is_loopback, split_address
from citewalk.errors import InvalidInputError
from citewalk.gateway import tls
from citewalk.gateway.access import Access
from citewalk.operation import settings

KEEP_JOBS_DAYS = 30


@dataclass(frozen=True)
class GatewayOptions:
    listen: str
    monitor: str | None
    access: Access
    credentials: grpc.ServerCredentials | None
    keep_jobs_days: float

    @classmethod
    def read(cls, listen: str, monitor: str | None, *, allow_anonymous: bool) -> "GatewayOptions":
        host, tokens = split_address(listen)[0], settings.path("TOKENS_FILE")
        is_private = is_loopback(host) and not tokens
        if not (is_private or tokens or allow_anonymous):
            raise InvalidInputError(
                f"Anyone who can reach {host} could use this gateway and its jobs. Set "
                "CITEWALK_TOKENS_FILE, or give --allow-anonymous."
            )
        certificate, key = settings.path("TLS_CERT_FILE"), settings.path("TLS_KEY_FILE")
        if bool(certificate) != bool(key):
            raise InvalidInputError("Set both CITEWALK_TLS_CERT_FILE and CITEWALK_TLS_KEY_FILE.")
        rate = settings.number("RATE_LIMIT", 0 if is_private else limits.CALLS_A_SECOND)
        return cls(
            listen,
            monitor,
            Access(tokens, rate),
            tls.credentials(certificate, key) if certificate and key else None,
            settings.number("KEEP_JOBS_DAYS", KEEP_JOBS_DAYS),
        )
