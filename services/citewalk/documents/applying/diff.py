"""Shows a changed file as a unified diff that `patch -p1` and `git apply` take."""

import io
import os
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path

from citewalk.documents.applying.draft import Draft

_CONTEXT = 3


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
    # A long bibliography changes only at its end, and matching all its lines would be slow.
    pairs = enumerate(zip(before, after, strict=False))
    same = next((at for at, (old, new) in pairs if old != new), min(len(before), len(after)))
    skipped = max(same - _CONTEXT, 0)
    before, after = before[skipped:], after[skipped:]
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT):
        old = _range(skipped + group[0][1], skipped + group[-1][2])
        new = _range(skipped + group[0][3], skipped + group[-1][4])
        yield b"@@ -%s +%s @@\n" % (old, new)
        for kind, old_start, old_end, new_start, new_end in group:
            yield from _marked(b" " if kind == "equal" else b"-", before[old_start:old_end])
            yield from _marked(b"+", after[new_start:new_end] if kind != "equal" else [])


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + b"\n\\ No newline at end of file\n" * (not line.endswith(b"\n"))
