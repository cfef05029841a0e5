"""Where the services are, the user's keys, and how messages tell the user what to do next."""

import os
import re
from dataclasses import dataclass, field, replace

import httpx

from citewalk.core.errors import InvalidInputError

DEFAULT_URL = "https://api.openalex.org"
URL_VARIABLE = "CITEWALK_OPENALEX_URL"
KEY_VARIABLES = ("CITEWALK_OPENALEX_KEY", "OPENALEX_API_KEY")
KEY_PAGE = "openalex.org/settings/api-key"
SEMANTIC_SCHOLAR_DEFAULT_URL = "https://api.semanticscholar.org"
SEMANTIC_SCHOLAR_URL = "CITEWALK_SEMANTIC_SCHOLAR_URL"
SEMANTIC_SCHOLAR_KEY = "CITEWALK_SEMANTIC_SCHOLAR_KEY"
SENTENCE_LISTS = "CITEWALK_SENTENCE_LISTS"
DEFAULT_LISTS = 200
MOST_LISTS = 10_000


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
        url = _base_url(URL_VARIABLE, DEFAULT_URL, KEY_VARIABLES[0])
        for name in KEY_VARIABLES:
            if key := _checked_key(os.environ.get(name, ""), name):
                return cls(url, key, Wording(key_place=name))
        return cls(url)

    def with_key(self, key: str) -> "Settings":
        """The same settings with this key, unless it is empty."""
        return replace(self, key=_checked_key(key, "The key") or self.key)


@dataclass(frozen=True)
class SemanticScholarSettings:
    """Semantic Scholar's address, the user's key, and how many lists of sentences to read."""

    url: httpx.URL
    key: str = field(default="", repr=False)
    lists: int = DEFAULT_LISTS

    @classmethod
    def from_environment(cls) -> "SemanticScholarSettings":
        url = _base_url(SEMANTIC_SCHOLAR_URL, SEMANTIC_SCHOLAR_DEFAULT_URL, SEMANTIC_SCHOLAR_KEY)
        key = _checked_key(os.environ.get(SEMANTIC_SCHOLAR_KEY, ""), SEMANTIC_SCHOLAR_KEY)
        lists = os.environ.get(SENTENCE_LISTS, "").strip() or str(DEFAULT_LISTS)
        if not (re.fullmatch("[0-9]{1,9}", lists) and 1 <= int(lists) <= MOST_LISTS):
            raise InvalidInputError(f"{SENTENCE_LISTS} must be a number from 1 to {MOST_LISTS:,}.")
        # Its documentation gives the base URL with the API's own path.
        path = url.path.rstrip("/").removesuffix("/graph/v1")
        return cls(url.copy_with(path=path), key, int(lists))


def _base_url(variable: str, default: str, key_variable: str) -> httpx.URL:
    # The message does not repeat the value, which may hold a key.
    fault = InvalidInputError(
        f"{variable} must be a plain base URL, such as {default}. A key goes in {key_variable}."
    )
    try:
        url = httpx.URL(os.environ.get(variable, "").strip() or default)
    except (httpx.InvalidURL, UnicodeError):
        raise fault from None
    if url.scheme not in ("http", "https") or not url.host or url.query or url.userinfo:
        raise fault
    return url


def _checked_key(key: str, called: str) -> str:
    if not re.fullmatch(r"[!-~]{0,1000}", key.strip()):
        raise InvalidInputError(f"{called} holds spaces or characters that no key has.")
    return key.strip()
