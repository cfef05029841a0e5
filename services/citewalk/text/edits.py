"""Replacing ranges of a text."""

from collections.abc import Iterable

Edit = tuple[int, int, str]
"""The start and end of a range of text, and what replaces it."""


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The text after edits that are in order and do not overlap."""
    pieces, copied = [], 0
    for start, end, replacement in edits:
        pieces += [text[copied:start], replacement]
        copied = end
    return "".join([*pieces, text[copied:]])
