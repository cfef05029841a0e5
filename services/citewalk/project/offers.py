"""The latest list that each feature showed, so that a later command knows a paper's source."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from citewalk.project.files import read_if_there

_OFFERS = "offers.json"


def offered_sources(cache: Path) -> dict[str, str]:
    """By the papers' ids."""
    try:
        return msgspec.json.decode(read_if_there(cache / _OFFERS), type=dict[str, str])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return {}


def save_offer(cache: Path, ids: Sequence[str], source: str) -> None:
    """The caller holds the project's lock."""
    others = {paper: it for paper, it in offered_sources(cache).items() if it != source}
    (cache / _OFFERS).write_bytes(msgspec.json.encode(others | dict.fromkeys(ids, source)))
