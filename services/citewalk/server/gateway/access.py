"""Who may call, and how often."""

import hashlib
import re
import time
from collections.abc import Callable
from pathlib import Path

from citewalk.core.errors import BusyError, InvalidInputError, UnauthenticatedError
from citewalk.server.gateway.watched import Watched
from citewalk.text.decoding import decode

ANONYMOUS = ""
"""The owner of every job on a gateway without tokens."""
BURST_SECONDS = 10
"""A caller may spend this many seconds' worth of calls at once."""

_LINE = re.compile(r"([\w.@+-]{1,64})[ \t]+([!-~]{16,512})")


class Access:
    """Checks callers' tokens, and limits the rate of their calls.

    Each call asks `admit`, on the event loop's thread.
    """

    def __init__(
        self, tokens_file: Path | None, rate: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._owners = tokens_file and Watched([tokens_file], _read_tokens)
        self.has_tokens = bool(tokens_file)
        self._rate, self._clock = rate, clock
        self._spent_until: dict[str, float] = {}

    def admit(self, authorization: str) -> str:
        """The name of the token in an Authorization header."""
        owner = self._identify(authorization)
        if self._rate:
            now = self._clock()
            until = max(self._spent_until.get(owner, now), now)
            if until - now >= BURST_SECONDS:
                raise BusyError(f"Over the limit of {self._rate:g} calls a second. Slow down.")
            self._spent_until[owner] = until + 1 / self._rate
        return owner

    def _identify(self, authorization: str) -> str:
        if not self._owners:
            return ANONYMOUS
        scheme, _, token = authorization.strip().partition(" ")
        if scheme.lower() != "bearer":
            raise UnauthenticatedError(
                "This gateway needs a token. Set CITEWALK_TOKEN, or send `authorization: Bearer`."
            )
        if owner := self._owners.get().get(_digest(token.strip())):
            return owner
        raise UnauthenticatedError("The gateway does not know this token. Ask its operator.")


def _digest(token: str) -> bytes:
    """Tokens are looked up by digest, so that the time of a look-up says nothing about them."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


def _read_tokens(path: Path) -> dict[bytes, str]:
    """An error gives the line's number, and never its text."""
    owners: dict[bytes, str] = {}
    for number, line in enumerate(decode(path.read_bytes()).splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if not (found := _LINE.fullmatch(line.strip())):
            raise InvalidInputError(
                f"Line {number} of {path} is not a name, a space and a token of 16 to 512 "
                "characters. `openssl rand -hex 24` makes a token."
            )
        if owners.setdefault(_digest(found[2]), found[1]) != found[1]:
            raise InvalidInputError(f"Line {number} of {path} has another name's token.")
    return owners
