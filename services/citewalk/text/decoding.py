"""Turns the bytes of a user's file into text. The encoding is UTF-8, with or without a BOM."""

import io
from typing import IO

from citewalk.core.errors import InvalidInputError

_ENCODING = "utf-8-sig"


class NotTextError(InvalidInputError):
    """The message is a predicate, such as `is not UTF-8 text: …`. Put the file's name before it."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"is not UTF-8 text: {cause}. Save it as UTF-8.")


def decode(content: bytes) -> str:
    """The text of a whole file, with its line endings unchanged. Raises `NotTextError`."""
    try:
        text = content.decode(_ENCODING)
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise NotTextError(f"line {line} has the byte 0x{error.object[error.start]:02x}") from None
    if "\0" in text:
        raise NotTextError("it has NUL bytes")
    return text


def decode_stream(content: IO[bytes]) -> IO[str]:
    """The text of a file of records, decoded as it is read, with line feeds as line endings.

    An invalid byte becomes a lone surrogate, so that a reader can reject just that record.
    Closing or dropping the result closes `content`.
    """
    return io.TextIOWrapper(content, _ENCODING, errors="surrogateescape")


def replace_surrogates(text: str) -> str:
    """Puts `?` for each lone surrogate, so that a file name, say, can be stored and printed."""
    return text.encode(errors="replace").decode()
