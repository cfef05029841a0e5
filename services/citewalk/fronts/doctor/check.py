"""The outcome of one check."""

from collections.abc import Callable

from msgspec import Struct

from citewalk.core.errors import CitewalkError


class Check(Struct, frozen=True):
    name: str
    ok: bool
    found: str = ""
    """What was seen, if it passed."""
    advice: str = ""
    """What is wrong and what to do, if it failed."""


def checked(name: str, check: Callable[[], str]) -> Check:
    """Run a check, which gives what it found or raises an error that says what to do."""
    try:
        return Check(name, ok=True, found=check())
    except CitewalkError as error:
        return Check(name, ok=False, advice=str(error))
