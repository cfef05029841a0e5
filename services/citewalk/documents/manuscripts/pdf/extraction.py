"""Gets a PDF's words and their places from PDFium, which runs in a child process.

PDFium is not thread-safe, and a damaged file can crash it, stall it or unpack to gigabytes.
"""

import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.documents import child_processes

_CAUSES = {
    "password": "is encrypted. Save a copy without a password.",
    "protected": "is encrypted by a rights-management system. Save a copy without it.",
    "damaged": "is damaged or cut short. Download or export it again.",
    "pages": f"has over {limits.PDF_PAGES:,} pages. Split it up.",
    "characters": f"has over {limits.PDF_CHARACTERS:,} characters. Split it up.",
}
_RECOGNISE = "Run text recognition (OCR) on it."


class Word(Struct, array_like=True, gc=False):
    """Lengths are in points. `y` is the baseline, and grows down the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool = False
    spaced: bool = True
    """Whether PDFium reads a space before it."""


class Link(Struct, array_like=True):
    """A web address, and the middle of the area that leads to it."""

    address: str
    x: float
    y: float


class Page(Struct):
    words: list[Word] = []
    """In the order of drawing, and turned upright."""
    sideways: str = ""
    """Text at another angle than most, such as a stamp in the margin."""
    links: list[Link] = []
    damaged: bool = False


class Document(Struct):
    pages: list[Page] = []
    metadata: dict[str, str] = {}
    error: str = ""


class Extractor:
    """Reads PDFs in turn with one child process, which it replaces if a file ends it."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        child_processes.RUNNING.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        child_processes.RUNNING.release()

    def extract(self, name: Path, content: bytes, first_pages: int = 0) -> Document:
        """All pages, or only the first. Raises InvalidInputError with the cause."""
        if b"%PDF-" not in content[:1030]:
            raise InvalidInputError(f"{name} {_not_a_pdf(content)}")
        bounds = [len(content), first_pages, limits.PDF_PAGES, limits.PDF_CHARACTERS]
        child = self._child = self._child or _start()
        assert child.stdin
        assert child.stdout
        started, answer = time.monotonic(), b""
        with suppress(OSError):
            child.stdin.writelines([msgspec.json.encode(bounds), b"\n", content])
            child.stdin.flush()
            answer = child.stdout.readline()
        if not answer.endswith(b"\n"):
            self._stop()
            if time.monotonic() - started >= limits.PDF_SECONDS:
                raise InvalidInputError(f"{name} takes over {limits.PDF_SECONDS} seconds to read.")
            most = limits.PDF_MEMORY_BYTES >> 20
            raise InvalidInputError(f"{name} is damaged, or needs over {most:,} MiB to unpack.")
        document = msgspec.json.decode(answer, type=Document)
        if document.error or all(page.damaged for page in document.pages):
            raise InvalidInputError(f"{name} {_CAUSES[document.error or 'damaged']}")
        return document

    def _stop(self) -> None:
        if child := self._child:
            self._child = None
            with suppress(OSError), child:
                child.kill()


def why_unreadable(pages: list[Page]) -> str:
    """What to say after the file's name if these pages have no usable text, or else nothing."""
    texts = ["".join(word.text for word in page.words) for page in pages]
    # A scan may have a line that a library has stamped on every page.
    distinct = {re.sub(r"\d", "", text) for text in texts}
    is_stamp = len(distinct) == 1 and len(texts) > 1 and len(texts[0]) < 300
    if is_stamp or sum(map(len, distinct)) < 20:
        return f"has no text, so it is probably a scan. {_RECOGNISE}"
    text = "".join(texts)
    if sum(map(str.isalpha, text)) < 0.3 * len(text) or text.count("\ufffd") > 0.1 * len(text):
        return f"has fonts that do not say which letters they draw. {_RECOGNISE}"
    return ""


def _not_a_pdf(content: bytes) -> str:
    if not content:
        return "is empty."
    if content[:200].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "is a web page, not a PDF. Download it again."
    return "is not a PDF."


def _start() -> subprocess.Popen[bytes]:
    program = Path(__file__).with_name("child.py")
    bounds = limits.PDF_MEMORY_BYTES, limits.PDF_SECONDS
    return child_processes.start(program, *bounds, library="pypdfium2", files="PDFs")
