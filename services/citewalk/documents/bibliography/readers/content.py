"""Turns a file's bytes into text, or says what other kind of file it is and what to do."""

import codecs
import re
from pathlib import Path

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers.records import UnreadableError
from citewalk.text.decoding import decode

_EXPORT = "Export the references as BibTeX, RIS or CSL-JSON."
_PASTE = "Put its references in a text file, one a line."
# By the extension that filetype gives.
_BINARY_FORMATS = {
    "pdf": f"a PDF. {_PASTE}",
    **dict.fromkeys(("xlsx", "ods"), "a spreadsheet. Save it as CSV UTF-8."),
    **dict.fromkeys(("docx", "odt"), f"a word processor's document. {_PASTE}"),
    **dict.fromkeys(
        ("zip", "pptx", "odp", "epub"), f"a zip archive or an Office document. Unpack it. {_EXPORT}"
    ),
    **dict.fromkeys(("doc", "xls"), "an old Word or Excel file. Save it as UTF-8 text or CSV."),
    "rtf": f"an RTF document. {_PASTE}",
    "gz": "compressed with gzip. Unpack it first.",
    "sqlite": f"a database, such as a Zotero or EndNote library. {_EXPORT}",
}
# Text formats that have no reader, and would be taken for a list of titles.
_TEXT_FORMATS = {
    rb"(?:<\?xml[^>]*+>\s*+)?<xml>\s*+<records": "EndNote XML",
    rb"(?i:<!doctype html|<html)": "a web page",
    rb"<(?:\?xml|!DOCTYPE|[\w:]++ xmlns|PubmedArticle)": "XML",
    rb"(?:---\s++)?(?:references:\s++)?- (?:id|type): ": "CSL YAML",
}
_HEAD_BYTES = 8192
# What copying from a chat or a terminal adds: code fences and colours.
_PASTED = re.compile(r"^```[\w-]*+ *+$|\x1b\[[\d;]*+m", re.MULTILINE)


def read_start(path: Path, size: int) -> bytes:
    """At most `size` bytes of a file. Raises InvalidInputError if it cannot be read."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None


def decoded(content: bytes) -> str:
    """The text, with line feeds for its line ends. Raises UnreadableError with the remedy."""
    if len(content) > limits.BIBLIOGRAPHY_BYTES:
        raise UnreadableError(f"is larger than {limits.BIBLIOGRAPHY_BYTES >> 20} MiB. Split it up.")
    if kind := _other_format(content[:_HEAD_BYTES]):
        raise UnreadableError(f"is {kind}")
    text = decode(content)
    if "\0" in text:
        raise UnreadableError("is not text: it has NUL bytes. Save it as UTF-8.")
    # Exports that were joined into one file keep their byte-order marks.
    text = text.replace("\ufeff", "").replace("\xa0", " ")
    return _PASTED.sub("", re.sub(r"\r{1,2}\n|\r", "\n", text))


def _other_format(head: bytes) -> str | None:
    import filetype

    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    for pattern, name in _TEXT_FORMATS.items():
        if re.match(pattern, start):
            return f"{name}. {_EXPORT}"
    # filetype would take a BibTeX comment such as "%PDFs are in papers/" for a PDF.
    is_comment = head.startswith(b"%") and not head.startswith(b"%PDF-")
    return None if is_comment else _BINARY_FORMATS.get(filetype.guess_extension(head))
