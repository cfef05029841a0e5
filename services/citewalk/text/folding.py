"""Normalises a title or a name for comparison, however it was typeset."""

from citewalk import _native
from citewalk.text.decoding import replace_surrogates


def fold(text: str) -> str:
    """Lower-case words between single spaces, without TeX, HTML or accents."""
    return _native.fold(replace_surrogates(text))
