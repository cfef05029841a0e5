"""Shows a changed file as a unified diff that `patch -p1` and `git apply` take."""

import io
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from citewalk.documents.applying.draft import Draft

_CONTEXT = 3


class _Change(NamedTuple):
    """The lines `start:end` of the old file became `new_start:new_end` of the new one."""

    start: int
    end: int
    new_start: int
    new_end: int


def draft_diff(draft: Draft, changed: Mapping[Path, bytes], notices: list[str]) -> bytes:
    """The diff of all changed files. A notice says so if it does not apply in this folder."""
    # `patch` and git take no path through a link or above their folder.
    real = {file: file.resolve() for file in changed}
    base = Path.cwd()
    if not all(it.is_relative_to(base) for it in real.values()):
        base = Path(os.path.commonpath([it.parent for it in real.values()]))
        notices.append(f"The diff's paths start at {base}.")
    return b"".join(
        unified_diff(real[file].relative_to(base).as_posix(), draft.files.get(file), content)
        for file, content in changed.items()
    )


def unified_diff(name: str, old: bytes | None, new: bytes) -> bytes:
    """`old` is None for a new file. The lines keep the file's own bytes and line ends."""
    before, after = io.BytesIO(old or b"").readlines(), io.BytesIO(new).readlines()
    # A tab ends a name that has spaces.
    path = os.fsencode(name) + b"\t" * (" " in name)
    source = b"/dev/null" if old is None else b"a/" + path
    return b"--- %s\n+++ b/%s\n%s" % (source, path, b"".join(_hunks(before, after)))


def _hunks(before: list[bytes], after: list[bytes]) -> Iterator[bytes]:
    for changes in _near_changes(before, after):
        first, last = changes[0], changes[-1]
        above, below = min(_CONTEXT, first.start), min(_CONTEXT, len(before) - last.end)
        old = _range(first.start - above, last.end + below)
        new = _range(first.new_start - above, last.new_end + below)
        yield b"@@ -%s +%s @@\n" % (old, new)
        shown = first.start - above
        for it in changes:
            yield from _marked(b" ", before[shown : it.start])
            yield from _marked(b"-", before[it.start : it.end])
            yield from _marked(b"+", after[it.new_start : it.new_end])
            shown = it.end
        yield from _marked(b" ", before[shown : shown + below])


def _near_changes(before: list[bytes], after: list[bytes]) -> list[list[_Change]]:
    """The changes, in groups whose lines of context touch."""
    numbers: dict[bytes, int] = {}
    old, new = ([numbers.setdefault(line, len(numbers)) for line in it] for it in (before, after))
    groups: list[list[_Change]] = []
    # With a hint, the time grows with the lines times the changes, and not with the lines squared.
    for it in Levenshtein.opcodes(old, new, score_hint=1):
        if it.tag != "equal":
            if not groups or it.src_start - groups[-1][-1].end > 2 * _CONTEXT:
                groups.append([])
            groups[-1].append(_Change(it.src_start, it.src_end, it.dest_start, it.dest_end))
    return groups


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + b"\n\\ No newline at end of file\n" * (not line.endswith(b"\n"))
