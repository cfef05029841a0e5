"""A draft's format and its text."""

from pathlib import Path

from citewalk.core.errors import InvalidInputError
from citewalk.text.markers import without_reserved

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
    """The real path, unless a draft names nothing there, a folder, a pipe or a device."""
    try:
        return path.resolve() if path.is_file() else None
    except OSError:
        return None


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(DRAFT_BYTES + 1)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > DRAFT_BYTES:
        raise InvalidInputError(f"{path} is larger than {DRAFT_BYTES >> 20} MiB. Split it up.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        cause = f"line {line} has the byte 0x{error.object[error.start]:02x}"
    else:
        if "\0" not in text:
            return normalised(text)
        cause = "it has NUL bytes"
    raise InvalidInputError(f"{path} is not UTF-8 text: {cause}. Save it as UTF-8.")


def normalised(text: str) -> str:
    return without_reserved(text).replace("\r\n", "\n").replace("\r", "\n")
