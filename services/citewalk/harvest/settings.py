"""Where OpenAlex is, and the user's key. Only the environment says."""

import os
import re
from dataclasses import dataclass, field

import httpx

from citewalk.errors import InvalidInputError

DEFAULT_URL = "https://api.openalex.org"
URL_VARIABLE = "CITEWALK_OPENALEX_URL"
KEY_VARIABLES = ("CITEWALK_OPENALEX_KEY", "OPENALEX_API_KEY")


@dataclass(frozen=True)
class Settings:
    url: httpx.URL
    key: str = field(default="", repr=False)

    @classmethod
    def from_environment(cls) -> "Settings":
        return cls(_base_url(), _key())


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


def _key() -> str:
    for name in KEY_VARIABLES:
        if key := os.environ.get(name, "").strip():
            if not re.fullmatch(r"[!-~]+", key):
                raise InvalidInputError(f"{name} holds spaces or characters that no key has.")
            return key
    return ""
