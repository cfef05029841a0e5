"""Turns the bytes of a user's file into text."""

import io
import logging
from typing import IO, NamedTuple

# Windows-1252 leaves five bytes undefined. Latin-1 takes any byte, so the library never goes on
# to a declared encoding, or to a guess by whichever detector is installed.
_ENCODINGS = ("utf-8", "windows-1252", "iso-8859-1")
# By what the library calls each mark: the codec that drops it, and what an invalid byte becomes.
_STREAM_CODECS: dict[str | None, tuple[str, str]] = {
    **dict.fromkeys((None, "utf-8"), ("utf-8-sig", "surrogateescape")),
    **dict.fromkeys(("utf-16le", "utf-16be"), ("utf-16", "replace")),
    **dict.fromkeys(("utf-32le", "utf-32be"), ("utf-32", "replace")),
}

# The library warns of replaced characters when a file is merely empty.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class Decoded(NamedTuple):
    """A file's text. Its bytes are `bom + text.encode(encoding)`."""

    text: str
    encoding: str
    bom: bytes


def decode_with_encoding(content: bytes) -> Decoded:
    """Follows a byte-order mark, or else reads UTF-8, or else Windows-1252. Never fails."""
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(content, user_encodings=_ENCODINGS)
    bom = content[: len(content) - len(found.markup)]
    return Decoded(str(found.unicode_markup), str(found.original_encoding), bom)


def decode(content: bytes) -> str:
    """The text of a whole file, without a byte-order mark and with its line endings unchanged."""
    return decode_with_encoding(content).text


def decode_stream(content: IO[bytes]) -> IO[str]:
    """The text of a corpus or a query file, decoded as it is read, with line feeds as line endings.

    These may be too large to hold, so they are UTF-8 unless a byte-order mark says otherwise. An
    invalid byte of UTF-8 becomes a lone surrogate, so that a reader can reject just that record.
    Closing or dropping the result closes `content`.
    """
    from bs4.dammit import EncodingDetector

    buffered = content if hasattr(content, "peek") else io.BufferedReader(content)  # type: ignore[type-var]
    _, marked = EncodingDetector.strip_byte_order_mark(buffered.peek(4))
    return io.TextIOWrapper(buffered, *_STREAM_CODECS[marked])


def replace_surrogates(text: str) -> str:
    """Puts `?` for each lone surrogate, so that a file name, say, can be stored and printed."""
    return text.encode(errors="replace").decode()
