"""A file's bytes as text, or the reason why they are no bibliography."""

import re
from pathlib import Path

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers.records import UnreadableError

_EXPORT = "Export the references as BibTeX, RIS or CSL-JSON."
_PASTE = "Put its references in a text file, one a line."
_START = rb"(?:\xef\xbb\xbf)?\s*+"
# What copying from a chat or a terminal adds: code fences and colours.
_PASTED = re.compile(r"^```[\w-]*+ *+$|\x1b\[[\d;]*+m", re.MULTILINE)
_HEAD_BYTES = 4096
_OTHER_KINDS = {
    rb"%PDF-": f"a PDF. {_PASTE}",
    rb"PK\x03\x04.*(?:xl/|opendocument\.spreadsheet)": "a spreadsheet. Save it as CSV UTF-8.",
    rb"PK\x03\x04.*(?:word/|opendocument\.text)": f"a word processor's document. {_PASTE}",
    rb"PK\x03\x04": f"a zip archive or an Office document. Unpack it. {_EXPORT}",
    rb"\xd0\xcf\x11\xe0": "an old Word or Excel file. Save it as UTF-8 text or CSV.",
    rb"\{\\rtf": f"an RTF document. {_PASTE}",
    rb"\x1f\x8b": "compressed with gzip. Unpack it first.",
    rb"SQLite format": f"a database, such as a Zotero or EndNote library. {_EXPORT}",
    rb"\xff\xfe|\xfe\xff": "UTF-16 or UTF-32 text. Save it as UTF-8.",
    _START + rb"(?:<\?xml[^>]*+>\s*+)?<xml>\s*+<records": f"EndNote XML. {_EXPORT}",
    _START + rb"(?i:<!doctype html|<html)": f"a web page. {_EXPORT}",
    _START + rb"<(?:\?xml|!DOCTYPE|[\w:]++ xmlns|PubmedArticle)": f"XML. {_EXPORT}",
    _START + rb"(?:---\s++)?(?:references:\s++)?- (?:id|type): ": f"CSL YAML. {_EXPORT}",
}


def read_start(path: Path, size: int) -> bytes:
    """At most `size` bytes of a file. Raises InvalidInputError if it cannot be read."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None


def decoded(content: bytes) -> str:
    """The text, with every line ending as a line feed."""
    if len(content) > limits.BIBLIOGRAPHY_BYTES:
        raise UnreadableError(f"is larger than {limits.BIBLIOGRAPHY_BYTES >> 20} MiB. Split it up.")
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, content[:_HEAD_BYTES], re.DOTALL):
            raise UnreadableError(f"is {kind}")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        cause = f"line {line} has the byte 0x{error.object[error.start]:02x}"
        raise UnreadableError(f"is not UTF-8 text: {cause}. Save it as UTF-8.") from None
    if "\0" in text:
        raise UnreadableError("is not UTF-8 text: it has NUL bytes. Save it as UTF-8.")
    # Exports that were joined into one file keep their byte-order marks.
    text = text.replace("\ufeff", "").replace("\xa0", " ")
    return _PASTED.sub("", re.sub(r"\r{1,2}\n|\r", "\n", text))
