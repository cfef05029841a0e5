"""Gives each chosen paper its key: the author's own, or a new one that nothing else has."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from msgspec.structs import replace

from citewalk.core import limits
from citewalk.core.entry import Bibliography, Entry
from citewalk.documents.applying.draft import Draft
from citewalk.documents.applying.markers import can_cite

_WORD = re.compile(r"[a-z0-9]++")


class Exported(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def keys(self) -> list[str]: ...


Exporter = Callable[[list[str], str, list[Bibliography]], Exported]
"""Runs the Export operation for paper ids, a format and the user's bibliographies."""


def own_keys(
    papers: Sequence[str], entries: Iterable[Entry], syntax: str, export: Exporter
) -> dict[str, str]:
    """The key of each paper that is among the entries, in any version."""
    first: dict[str, Entry] = {}
    for entry in entries:
        if can_cite(entry.key, syntax):
            # BibTeX takes only the first of the keys that differ in case.
            first.setdefault(entry.key.casefold() if syntax == "latex" else entry.key, entry)
    # An export keeps only the keys that it can write, so each entry goes by its number.
    numbered = {f"own-{number}": entry for number, entry in enumerate(first.values())}
    renamed = [replace(entry, key=key) for key, entry in numbered.items()]
    found: dict[str, str] = {}
    for start in range(0, len(renamed) if papers else 0, limits.ENTRIES):
        batch = Bibliography(entries=renamed[start : start + limits.ENTRIES])
        for paper, key in zip(papers, export(list(papers), "ris", [batch]).keys, strict=True):
            if key in numbered:
                found.setdefault(paper, numbered[key].key)
    return found


def new_keys(papers: Sequence[str], draft: Draft, export: Exporter) -> dict[str, str]:
    """Keys that are no word of any file, so no entry, label or undefined citation has them."""
    if not papers:
        return {}
    keys = export(list(papers), "ris", []).keys
    starts = tuple({key[:3] for key in keys})
    files = [it for it in draft.files if draft.syntax != "word" or it != draft.name]
    words = {word for file in files for word in _WORD.findall(draft.text(file).casefold())}
    if words.intersection(keys):
        near = sorted((it for it in words if it.startswith(starts)), key=lambda it: it not in keys)
        taken = Bibliography(entries=[Entry(key=it) for it in near[: limits.ENTRIES]])
        keys = export(list(papers), "ris", [taken]).keys
    return dict(zip(papers, keys, strict=True))


def exported(keys: dict[str, str], format: str, export: Exporter) -> str:
    """The papers in one of Export's formats, under these keys."""
    wanted = Bibliography(entries=[Entry(key=key, id=paper) for paper, key in keys.items()])
    return export(list(keys), format, [wanted]).text
