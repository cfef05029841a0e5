"""Which Zotero to talk to, from the environment."""

import os
import re
from dataclasses import dataclass, field

import httpx

from citewalk.core.errors import InvalidInputError

LOCAL_URL = "CITEWALK_ZOTERO_LOCAL_URL"
WEB_URL = "CITEWALK_ZOTERO_WEB_URL"
KEY = "CITEWALK_ZOTERO_KEY"
LIBRARY = "CITEWALK_ZOTERO_LIBRARY"
KEY_PAGE = "zotero.org/settings/keys"
USE_THE_WEB = f"To use the web API instead, set {KEY} and {LIBRARY}, from {KEY_PAGE}."
_DEFAULT_URLS = {LOCAL_URL: "http://localhost:23119/api", WEB_URL: "https://api.zotero.org"}


@dataclass(frozen=True)
class Settings:
    """With a key, it is the web API. Without one, it is the running application."""

    url: httpx.URL
    library: str
    """The start of its paths: `users/ID` or `groups/ID`."""
    key: str = field(default="", repr=False)

    @property
    def is_local(self) -> bool:
        return not self.key

    @classmethod
    def from_environment(cls) -> "Settings":
        # No message repeats a value, since a key may have been put in the wrong variable.
        key, library = os.environ.get(KEY, "").strip(), os.environ.get(LIBRARY, "").strip()
        if not re.fullmatch("[!-~]{0,1000}", key):
            raise InvalidInputError(f"{KEY} holds spaces or characters that no key has.")
        named = re.fullmatch("/?(?:(user|group)s?/)?([0-9]{1,12})/?", library)
        if not named and (key or library):
            raise InvalidInputError(
                f"{LIBRARY} must be your numeric user ID, which is shown at {KEY_PAGE}, or "
                f"groups/ID. To use the running application, unset it and {KEY}."
            )
        kind, number = (named[1] or "user", named[2]) if named else ("user", "0")
        # The application knows its own user as 0, whether or not they have an account.
        path = f"{kind}s/{number}" if key or kind == "group" else "users/0"
        return cls(_base_url(WEB_URL if key else LOCAL_URL), path, key)


def _base_url(variable: str) -> httpx.URL:
    """An empty variable is refused, so that a failed override never reaches the real library."""
    default = _DEFAULT_URLS[variable]
    fault = InvalidInputError(
        f"{variable} must be unset, or a plain base URL such as {default}. A key goes in {KEY}."
    )
    try:
        url = httpx.URL(os.environ.get(variable, default).strip())
    except (httpx.InvalidURL, UnicodeError):
        raise fault from None
    if url.scheme not in ("http", "https") or not url.host or url.query or url.userinfo:
        raise fault
    path = url.path.rstrip("/")
    return url.copy_with(path=f"{path or '/api' * (variable == LOCAL_URL)}/", fragment=None)
