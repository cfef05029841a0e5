"""What OpenAlex means when it says no, and what the user can do about it."""

import math
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import httpx
import msgspec

from citewalk.core.errors import BusyError, CitewalkError, InvalidInputError, UnavailableError
from citewalk.ingest.harvest.budget import SEARCH_CREDITS, Budget, header_number
from citewalk.ingest.harvest.settings import KEY_PAGE, Settings
from citewalk.ingest.harvest.transport import Reply

MESSAGE_CHARACTERS = 400
_RATES = {"requests_per_second", "semantic_search", "broad_boolean_query", "wide_or_filter"}


class StoppedError(Exception):
    """Nothing more can be fetched for now. `error` is to be raised if nothing was fetched."""

    def __init__(self, error: CitewalkError) -> None:
        super().__init__(str(error))
        self.error = error


class RejectedError(Exception):
    """This request will not do, though others may."""


class TooWideError(RejectedError):
    """The filter has too many values. Its `halves` may do."""

    def __init__(self, message: str, halves: list[str]) -> None:
        super().__init__(message)
        self.halves = halves


@dataclass(frozen=True)
class Refusal:
    """A reply that is no answer."""

    status: int
    reason: str
    """OpenAlex's code for it, if any."""
    words: str
    retry_after: float | None

    @classmethod
    def read(cls, reply: Reply, key: str) -> "Refusal":
        try:
            body = msgspec.json.decode(reply.body, type=dict[str, object])
        except (ValueError, RecursionError):
            body = {}

        def first(*names: str) -> str:
            return next((it for it in map(body.get, names) if it and isinstance(it, str)), "")

        words = " ".join(without_key(first("message", "error"), key).split())
        cut = words[:MESSAGE_CHARACTERS] + "…" * (len(words) > MESSAGE_CHARACTERS)
        reason = first("reason", "code", "error")
        return cls(reply.status, reason, cut, _retry_after(reply.headers))

    @property
    def is_rate(self) -> bool:
        return self.status == 429 and self.reason in _RATES

    @property
    def is_daily_budget(self) -> bool:
        return self.status == 429 and (
            self.reason in ("daily_budget", "not_enough_credits")
            or "insufficient budget" in self.words.lower()
        )

    @property
    def is_about_key(self) -> bool:
        return self.status == 401 or self.reason == "key_not_activated"

    def __str__(self) -> str:
        return f"status {self.status}" + (f': "{self.words}"' if self.words else "")


def without_key(text: str, key: str) -> str:
    return text.replace(key, "[key]") if key else text


def key_refused(settings: Settings, refusal: Refusal) -> StoppedError:
    place = settings.wording.key_place
    if not settings.key:
        message = f"OpenAlex wants a key for this ({refusal}). {_get_a_key(settings)}."
    elif refusal.reason == "key_not_activated":
        message = (
            f"OpenAlex has not activated your key ({refusal}). Confirm your account by the link "
            f"in its e-mail, or clear {place} to go on without a key."
        )
    else:
        message = (
            f"OpenAlex refused your key ({refusal}). Check the key in {place} against "
            f"{KEY_PAGE}, or clear it to go on without one."
        )
    return StoppedError(InvalidInputError(message))


def day_spent(settings: Settings, seconds: float | None, refusal: Refusal | None) -> StoppedError:
    words = f" ({refusal})" if refusal else ""
    when = f"in {_duration(seconds)}" if seconds else "tomorrow"
    sooner = "" if settings.key else f" {_get_a_key(settings)} for ten times the credits."
    resume = f"{settings.wording.resume} {when} to go on."
    return StoppedError(BusyError(f"OpenAlex's daily budget ran out{words}. {resume}{sooner}"))


def out_of_credits(settings: Settings, budget: Budget) -> StoppedError:
    if budget.is_bound_by_server:
        return day_spent(settings, budget.reset_seconds, None)
    more = settings.wording.more_budget
    advice = f"{settings.wording.resume} to go on{f', or {more}' if more else ''}."
    # With less than that, another run would stop at the same request.
    if more and budget.limit < budget.highest_price:
        advice = f"To go on, {more}: a page costs 1, and a search {SEARCH_CREDITS}."
    return StoppedError(
        InvalidInputError(f"The budget of {budget.limit:,} credits ran out. {advice}")
    )


def search_shed(settings: Settings, refusal: Refusal) -> StoppedError:
    """The stop for a search that was turned away.

    Under load, OpenAlex turns away the searches of those who have no key.
    """
    return StoppedError(
        UnavailableError(
            f"OpenAlex is not taking searches without a key just now ({refusal}). "
            f"{_later(settings, refusal.retry_after)} {_get_a_key(settings)} to search at once."
        )
    )


def unavailable(settings: Settings, fault: Refusal | str) -> StoppedError:
    """The stop for an outage or a rate that waiting did not cure.

    A fault that is only words is the network's, or that of something in between.
    """
    subject = f"OpenAlex at {settings.url.host}"
    if isinstance(fault, str):
        message = f"{subject} is not answering ({fault}). Check your connection and any proxy."
        return StoppedError(UnavailableError(f"{message} {_later(settings, None)}"))
    state = "is limiting your requests" if fault.status == 429 else "is not answering"
    later = _later(settings, fault.retry_after)
    return StoppedError(UnavailableError(f"{subject} {state} ({fault}). {later}"))


def refuses_everything(settings: Settings, refusal: Refusal) -> StoppedError:
    message = f"OpenAlex at {settings.url.host} refuses one request after another ({refusal})."
    return StoppedError(UnavailableError(f"{message} {settings.wording.diagnose}"))


def _get_a_key(settings: Settings) -> str:
    return f"Put a free key from {KEY_PAGE} in {settings.wording.key_place}"


def _later(settings: Settings, seconds: float | None) -> str:
    return (
        f"{settings.wording.resume} {f'in {_duration(seconds)}' if seconds else 'later'} to go on."
    )


def _retry_after(headers: httpx.Headers) -> float | None:
    if (seconds := header_number(headers, "Retry-After")) is not None:
        return seconds
    try:
        return max(0, parsedate_to_datetime(headers["Retry-After"]).timestamp() - time.time())
    except (KeyError, ValueError):
        return None


def _duration(seconds: float) -> str:
    if seconds > 5400:
        return f"{math.ceil(seconds / 3600)} hours"
    return f"{math.ceil(seconds / 60)} minutes" if seconds > 60 else "a minute"
