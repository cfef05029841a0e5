"""One spelling for a title or a name, however it was typeset."""

from citewalk import _native


def fold(text: str) -> str:
    """Lower-case words between single spaces, without TeX, HTML or accents."""
    return _native.fold(text.encode(errors="replace").decode())
