"""Opens a manuscript's files, and tells their format by its suffix."""

from pathlib import Path

from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers.content import read_start
from citewalk.text.decoding import NotTextError, decode

DRAFT_BYTES = 8 << 20
_FORMATS = {
    **dict.fromkeys((".tex", ".ltx", ".latex"), "latex"),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".qmd", ".rmd"), "markdown"),
    **dict.fromkeys((".txt", ".text"), "plain"),
}
DRAFT_SUFFIXES = tuple(_FORMATS)


def format_of(path: Path) -> str:
    if path.suffix.lower() not in _FORMATS:
        raise InvalidInputError(f"{path} is not a draft. Use one of {', '.join(DRAFT_SUFFIXES)}.")
    return _FORMATS[path.suffix.lower()]


def regular_file(path: Path) -> Path | None:
    """The resolved path, or None if it is missing or is a folder, a pipe or a device."""
    try:
        return path.resolve() if path.is_file() else None
    except OSError:
        return None


def read_text(path: Path) -> str:
    """The file's text with its own line ends. Raises InvalidInputError with the cause."""
    content = read_start(path, DRAFT_BYTES + 1)
    if len(content) > DRAFT_BYTES:
        raise InvalidInputError(f"{path} is larger than {DRAFT_BYTES >> 20} MiB. Split it up.")
    try:
        return decode(content)
    except NotTextError as error:
        raise InvalidInputError(f"{path} {error}") from None
