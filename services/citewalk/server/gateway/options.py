"""How a gateway is exposed, from its flags and the environment."""

from dataclasses import dataclass

from citewalk.core import limits
from citewalk.core.address import is_loopback, split_address
from citewalk.core.errors import InvalidInputError
from citewalk.server import settings
from citewalk.server.gateway.access import Access
from citewalk.server.gateway.tls import Certificate

KEEP_JOBS_DAYS = 30


@dataclass(frozen=True)
class GatewayOptions:
    """A gateway's addresses, tokens, certificate and retention of jobs."""

    listen: str
    http: str | None
    monitor: str | None
    access: Access
    certificate: Certificate | None
    is_private: bool
    """On loopback and without tokens, as on one person's laptop."""
    keep_jobs_days: float

    @classmethod
    def read(
        cls, listen: str, monitor: str | None, http: str | None = None, *, allow_anonymous: bool
    ) -> "GatewayOptions":
        host = min((split_address(it)[0] for it in (listen, http or listen)), key=is_loopback)
        tokens = settings.path("TOKENS_FILE")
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
            http,
            monitor,
            Access(tokens, rate),
            Certificate(certificate, key) if certificate and key else None,
            is_private,
            settings.number("KEEP_JOBS_DAYS", KEEP_JOBS_DAYS),
        )
