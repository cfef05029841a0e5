"""From tokens to the terms that searching uses."""

import re
import threading

import Stemmer

from citewalk.text.stopwords import STOP_WORDS

_JOINERS = re.compile(r"[-_']")
_own = threading.local()


def terms_of(token: str) -> list[str]:
    """The stems of its parts, less stop words. "gpt-4" also gives "gpt4", as others write it."""
    if not hasattr(_own, "stemmer"):
        _own.stemmer = Stemmer.Stemmer("english", 0)
    parts = _JOINERS.split(token.removesuffix("'s"))
    words = [part for part in parts if len(part) > 1 and part not in STOP_WORDS]
    if len(parts) > 1 and any(len(part) <= 2 or part.isdigit() for part in parts):
        words.append("".join(parts))
    stems: list[str] = _own.stemmer.stemWords(words)
    return stems


def is_plain_word(token: str) -> bool:
    """Of letters, dashes, underscores and apostrophes only, as naive Bayes wants."""
    return not any(map(str.isdigit, token))
