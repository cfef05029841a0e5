"""Divides a list of references into its references, where each may run over several lines."""

import re
from collections.abc import Sequence

from citewalk.documents.bibliography.readers.line_breaks import join_lines

__all__ = ["join_lines", "split_references"]

_MARKER = re.compile(r"\s*+(?:\[\w{1,12}\]|\(?\d{1,3}[.)]\s)")
_AUTHOR = re.compile(r"\s*+[A-Z][\w'-]++,? [A-Z]{1,3}\b")


def split_references(lines: Sequence[str]) -> list[tuple[int, str]]:
    """The index of each reference's first line, and its text with any marker."""
    filled = [index for index, line in enumerate(lines) if line.strip()]
    start = _MARKER if filled and _MARKER.match(lines[filled[0]]) else _AUTHOR
    starts = [index for index in filled if index == filled[0] or start.match(lines[index])]
    ends = [*starts[1:], len(lines)]
    return [(first, join_lines(lines[first:end])) for first, end in zip(starts, ends, strict=False)]
