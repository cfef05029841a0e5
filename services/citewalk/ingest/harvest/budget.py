"""What a harvest may spend, and what it has spent."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from citewalk.core.errors import InvalidInputError

SINGLE_CREDITS = 0
PAGE_CREDITS = 1
SEARCH_CREDITS = 10
PAGES_SHARE = 0.75
"""Of a budget, less its allowance for searches. The rest is for finding the entries."""


def default_budget(entries: int, without_identifier: int) -> int:
    """200 credits for 30 entries, and 400 if none has an identifier. Never a whole keyless day."""
    return _base(entries) + _search_allowance(without_identifier)


def default_pages(entries: int) -> int:
    """How many pages of the literature around so many entries make a whole harvest."""
    return int(_base(entries) * PAGES_SHARE)


def _base(entries: int) -> int:
    return min(50 + 5 * entries, 600)


def _search_allowance(titles: int) -> int:
    """Most titles of a long list turn up among the references and citers of the others."""
    return SEARCH_CREDITS * min(titles, 20 + max(titles - 30, 0) // 10, 30)


@dataclass
class Budget:
    """The credits that a run may spend, and what it has spent and OpenAlex has left."""

    limit: int
    credits: int = 0
    requests: int = 0
    left_today: float = math.inf
    reset_seconds: float | None = None
    highest_price: int = SEARCH_CREDITS
    """Of the requests that the run may have to make."""

    @property
    def left(self) -> int:
        return int(min(self.limit - self.credits, self.left_today))

    @property
    def is_bound_by_server(self) -> bool:
        return self.left_today < self.limit - self.credits

    def charge(self, price: int, headers: Mapping[str, str]) -> None:
        """Count the credits of one reply.

        The server's own account, where it gives one, outranks the price list.
        """
        used = header_number(headers, "X-RateLimit-Credits-Used")
        self.credits += price if used is None else math.ceil(used)
        remaining = header_number(headers, "X-RateLimit-Remaining")
        if remaining is None or header_number(headers, "X-RateLimit-Prepaid-Remaining-USD"):
            self.left_today = math.inf
        else:
            one_time = header_number(headers, "X-RateLimit-Onetime-Remaining") or 0
            self.left_today = remaining + one_time
        self.reset_seconds = header_number(headers, "X-RateLimit-Reset")


def budget_of(given: int | None, default: int) -> Budget:
    if given is not None and given < 0:
        raise InvalidInputError(f"A budget is 0 or more credits, not {given}.")
    return Budget(default if given is None else given)


def header_number(headers: Mapping[str, str], name: str) -> float | None:
    try:
        number = float(headers.get(name, ""))
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None
