"""Where OpenAlex is, the user's key, and how messages tell the user what to do next."""

import os
import re
from dataclasses import dataclass, field, replace

import httpx

from citewalk.core.errors import InvalidInputError

DEFAULT_URL = "https://api.openalex.org"
URL_VARIABLE = "CITEWALK_OPENALEX_URL"
KEY_VARIABLES = ("CITEWALK_OPENALEX_KEY", "OPENALEX_API_KEY")
KEY_PAGE = "openalex.org/settings/api-key"


@dataclass(frozen=True)
class Wording:
    """The phrases of a message that depend on the front. The defaults are the command line's."""

    key_place: str = KEY_VARIABLES[0]
    resume: str = "Run it again"
    more_budget: str = "raise --budget"
    """Empty where the user cannot set a budget."""
    diagnose: str = "`citewalk doctor --online` shows what has changed."


@dataclass(frozen=True)
class Settings:
    """OpenAlex's address, the user's key, and the wording of advice."""

    url: httpx.URL
    key: str = field(default="", repr=False)
    wording: Wording = Wording()

    @classmethod
    def from_environment(cls) -> "Settings":
        for name in KEY_VARIABLES:
            if key := _checked_key(os.environ.get(name, ""), name):
                return cls(_base_url(), key, Wording(key_place=name))
        return cls(_base_url())

    def with_key(self, key: str) -> "Settings":
        """The same settings with this key, unless it is empty."""
        return replace(self, key=_checked_key(key, "The key") or self.key)


def _base_url() -> httpx.URL:
    # The message does not repeat the value, which may hold a key.
    fault = InvalidInputError(
        f"{URL_VARIABLE} must be a plain base URL, such as {DEFAULT_URL}. "
        f"A key goes in {KEY_VARIABLES[0]}."
    )
    try:
        url = httpx.URL(os.environ.get(URL_VARIABLE, "").strip() or DEFAULT_URL)
    except (httpx.InvalidURL, UnicodeError):
        raise fault from None
    if url.scheme not in ("http", "https") or not url.host or url.query or url.userinfo:
        raise fault
    return url


def _checked_key(key: str, called: str) -> str:
    if not re.fullmatch(r"[!-~]{0,1000}", key.strip()):
        raise InvalidInputError(f"{called} holds spaces or characters that no key has.")
    return key.strip()
