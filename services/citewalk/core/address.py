"""`HOST:PORT`, to listen on or to connect to."""

import ipaddress
import re

from citewalk.core.errors import InvalidInputError

DEFAULT_ADDRESS = "127.0.0.1:50051"


def split_address(address: str) -> tuple[str, int]:
    """The host and port of HOST:PORT. A missing host means loopback."""
    found = re.fullmatch(r"(?:([\w.-]*|\[[0-9a-fA-F:.]+\]):)?([0-9]{1,5})", address.strip())
    if not found or int(found[2]) > 65535:
        raise InvalidInputError(f"Write the address as HOST:PORT, not {address!r}.")
    return found[1] or "127.0.0.1", int(found[2])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def cannot_listen(host: str, port: int, flag: str) -> InvalidInputError:
    return InvalidInputError(
        f"Cannot listen on {host}:{port}: it is in use, or not this machine's. "
        f"Choose another with {flag}."
    )
