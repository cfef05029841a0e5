"""Keeps the words of the latest drafts for a short time, since their gaps come in batches."""

import os
from collections.abc import Hashable
from functools import lru_cache
from threading import Timer

from citewalk import _native
from citewalk.methods.query import WorkText
from citewalk.text.markers import mask_markers

KEPT_SECONDS = 30.0

_processes_with_timer: set[int] = set()
"""By id, since a forked process does not inherit its parent's timer."""


def work_text(title: str, abstract: str, body: str, asked_of: Hashable) -> WorkText:
    """The draft's words, with what a method has derived from them for the same `asked_of`."""
    text = _kept(title, abstract, body, asked_of)
    if os.getpid() not in _processes_with_timer:
        _processes_with_timer.add(os.getpid())
        timer = Timer(KEPT_SECONDS, forget)
        timer.daemon = True
        timer.start()
    return text


def forget() -> None:
    """Drops the drafts, and with them the snapshots that they were asked of."""
    # In this order, a draft that is kept meanwhile is either dropped or gets a new timer.
    _processes_with_timer.clear()
    _kept.cache_clear()


@lru_cache(maxsize=2)
def _kept(title: str, abstract: str, body: str, asked_of: Hashable) -> WorkText:
    tokens = [_native.tokenise(mask_markers(text)) for text in (title, abstract, body)]
    return WorkText(tokens[0], tokens[1], tokens[2])
