"""The program that runs PDFium, apart from its caller. `extraction.py` starts it.

It imports nothing of citewalk, so that it starts quickly. It says "ready". A request is then a
line of JSON and a PDF's bytes, and its answer is a line of JSON: an `extraction.Document`.
"""

import ctypes
import faulthandler
import json
import math
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat
from typing import Any, NamedTuple

import pypdfium2_raw as pdfium

_ERRORS = {pdfium.FPDF_ERR_PASSWORD: "password", pdfium.FPDF_ERR_SECURITY: "protected"}
_METADATA = ("Title", "Subject", "doi", "DOI")
_MOST_LINKS = 2_000
_LEAST_WORD_LENGTH = 5
"""What a word counts for in the limit on characters, since the caller pays for each word."""
_LINE_END_HYPHEN = "\x02"
_WORD = re.compile(rf"[^\s{_LINE_END_HYPHEN}]++{_LINE_END_HYPHEN}?|{_LINE_END_HYPHEN}")
_ACCENTS = dict(
    zip(
        "`\xb4\u02c6\u02dc\xaf\u02d8\u02d9\xa8\u02da\u02dd\u02c7\xb8\u02db",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
"""Each accent that stands by itself, and the one that combines with a letter."""
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_BOLD = re.compile(rb"bold|black|demi|-medi|bx|cmb\d|[.-]B\b|(?-i:T[BZ]I?$)", re.IGNORECASE)
# TeX's bitmap fonts have no name and no table of characters, so they give TeX's own codes.
_TEX_CODES = {
    **dict(zip("\v\f\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬂﬃﬄ" * 2, strict=True)),
    **dict(zip('\x10\x11\\"\x15{\x16|', "“”“”\u2013\u2013\u2014\u2014", strict=True)),
    **dict(zip("\x12\x13\x14\x7f", "`\xb4\u02c7\xa8", strict=True)),
}
_TEX_CODE = re.compile(f"(?!\r\n)[{re.escape(''.join(_TEX_CODES))}]")
_UNDEFINED_CITATION = re.compile(r"\(\?++\)")
_SPELLINGS = str.maketrans(
    {_LINE_END_HYPHEN: "-", "\xad": "-", "\u200b": "", "\ufeff": ""}
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
)


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    """The function without ctypes' conversion of arguments, which costs more than these calls."""
    return ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_unicode = _unchecked(pdfium.FPDFText_GetUnicode, ctypes.c_uint)
_text_object = _unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
_origin = _unchecked(pdfium.FPDFText_GetCharOrigin)
_loose_box = _unchecked(pdfium.FPDFText_GetLooseCharBox)


class _Style(NamedTuple):
    size: float
    angle: int
    """In degrees."""
    bold: bool
    has_name: bool


class _PageText:
    """A page's characters, and where they are drawn."""

    def __init__(self, handle: Any) -> None:
        self.handle = ctypes.byref(handle.contents) if handle else None
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._box = pdfium.FS_RECTF()
        self._to_x, self._to_y, self._to_box = map(ctypes.byref, (self._x, self._y, self._box))
        self._styles: dict[int | None, _Style] = {}

    def style(self, index: int) -> _Style:
        """The characters that one command draws share one value."""
        key = _text_object(self.handle, index)
        if key not in self._styles:
            matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(256)
            pdfium.FPDFText_GetMatrix(self.handle, index, matrix)
            pdfium.FPDFText_GetFontInfo(self.handle, index, name, len(name), None)
            size = pdfium.FPDFText_GetFontSize(self.handle, index)
            a, b = matrix.a * size, matrix.b * size
            angle = math.degrees(math.atan2(b, a)) if math.isfinite(a + b) else 0
            # The height at right angles to the baseline, which stretching and slanting keep.
            size = abs(a * matrix.d - b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
            bold = bool(_BOLD.search(name.value))
            self._styles[key] = _Style(size, round(angle / 10) * 10 % 360, bold, bool(name.value))
        return self._styles[key]

    def origin(self, index: int, angle: int) -> tuple[float, float]:
        _origin(self.handle, index, self._to_x, self._to_y)
        return _upright(self._x.value, self._y.value, angle)

    def edges(self, index: int, angle: int) -> tuple[float, float]:
        box = self._box
        _loose_box(self.handle, index, self._to_box)
        one, other = (
            _upright(box.left, box.top, angle)[0],
            _upright(box.right, box.bottom, angle)[0],
        )
        return (one, other) if one < other else (other, one)

    def words(self, count: int) -> Iterator[list[Any]]:
        """Each is an `extraction.Word`, and then its angle."""
        characters = self._characters(count)
        for found in _WORD.finditer("".join([it[:1] or " " for it in characters])):
            for start, end, (size, angle, bold, _) in self._pieces(*found.span()):
                text = _printable("".join(characters[start:end]))
                # Where natbib cites by author and year, it prints a bold question mark instead.
                if _UNDEFINED_CITATION.match(text) and self.style(start + 1).bold:
                    text = _UNDEFINED_CITATION.sub("[?]", text, count=1)
                left, y = self.origin(start, angle)
                right = max(left, self.edges(end - 1, angle)[1])
                spaced = start > 1 and characters[start - 1] == " " and characters[start - 2] != ""
                if text and abs(left) + abs(right) + abs(y) + size < 1e6:
                    place = [round(it * 100) / 100 for it in (left, right, y, max(0.1, size))]
                    yield [text, *place, bold, spaced, angle]

    def _characters(self, count: int) -> list[str]:
        codes = map(_unicode, repeat(self.handle), range(count))
        characters = [chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes]
        for code in _TEX_CODE.finditer("".join(characters)):
            if not self.style(code.start()).has_name:
                characters[code.start()] = _TEX_CODES[code[0]]
        for accent in _ACCENT.finditer("".join(characters)):
            self._put_accent(characters, accent.start())
        return characters

    def _pieces(self, start: int, end: int) -> Iterator[tuple[int, int, _Style]]:
        """Divides a word where its size or baseline changes, as at a superscript."""
        style = self.style(start)
        if self.style(end - 1) is not style:
            x, y = self.origin(start, style.angle)
            for index in range(start + 1, end):
                if (other := self.style(index)) is style:
                    continue
                new_x, new_y = self.origin(index, other.angle)
                change = abs(new_y - y) + abs(other.size - style.size)
                if change > 0.1 * style.size or new_x < x - style.size:
                    yield start, index, style
                    start, style, x, y = index, other, new_x, new_y
        yield start, end, style

    def _put_accent(self, characters: list[str], index: int) -> None:
        """TeX draws an accent apart from its letter, and PDFium may list it at the line's end."""
        size, angle, *_ = self.style(index)
        middle, y = sum(self.edges(index, angle)) / 2, self.origin(index, angle)[1]
        for other in (index + 1, index + 2, *range(index - 1, index - 120, -1)):
            letter = characters[other] if 0 <= other < len(characters) else ""
            if letter.isalpha() and letter not in _ACCENTS:
                left, right = self.edges(other, angle)
                if left < middle < right and abs(self.origin(other, angle)[1] - y) < size / 2:
                    letter = letter.replace("\u0131", "i") + _ACCENTS[characters[index]]
                    characters[other], characters[index] = unicodedata.normalize("NFC", letter), ""
                    return


def _upright(x: float, y: float, angle: int) -> tuple[float, float]:
    """Turns a point so that text at this angle runs to the right, and its lines go down."""
    return (x, -y) if not angle else {90: (y, x), 180: (-x, y), 270: (-y, -x)}.get(angle, (x, -y))


def _printable(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_SPELLINGS)
    return "".join(it if it.isprintable() else "\ufffd" for it in text)


def _links(document: Any, page: Any, angle: int) -> list[list[Any]]:
    links, position, link, box = [], ctypes.c_int(), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
    while position.value < _MOST_LINKS and pdfium.FPDFLink_Enumerate(page, position, link):
        address = ctypes.create_string_buffer(1_000)
        if action := pdfium.FPDFLink_GetAction(link):
            pdfium.FPDFAction_GetURIPath(document, action, address, len(address))
        if address.value and address.value.isascii() and pdfium.FPDFLink_GetAnnotRect(link, box):
            x, y = _upright((box.left + box.right) / 2, (box.top + box.bottom) / 2, angle)
            if abs(x) + abs(y) < 1e6:
                links.append([address.value.decode("ascii"), x, y])
    return links


def _document(
    content: bytes, first_pages: int, most_pages: int, most_characters: int
) -> dict[str, Any]:
    if not (document := pdfium.FPDF_LoadMemDocument64(content, len(content), None)):
        return {"error": _ERRORS.get(pdfium.FPDF_GetLastError(), "damaged")}
    try:
        count = pdfium.FPDF_GetPageCount(document)
        if not first_pages and count > most_pages:
            return {"error": "pages"}
        pages: list[dict[str, Any]] = []
        for number in range(min(count, first_pages or count)):
            if not (page := pdfium.FPDF_LoadPage(document, number)):
                pages.append({"damaged": True})
                continue
            text = pdfium.FPDFText_LoadPage(page)
            characters = max(0, pdfium.FPDFText_CountChars(text))
            words = list(_PageText(text).words(characters)) if characters <= most_characters else []
            most_characters -= max(characters, _LEAST_WORD_LENGTH * len(words))
            pages.append(_page(document, page, words))
            pdfium.FPDFText_ClosePage(text)
            pdfium.FPDF_ClosePage(page)
            if most_characters < 0:
                return {"error": "characters"}
        return {"pages": pages, "metadata": {key: _metadata(document, key) for key in _METADATA}}
    finally:
        pdfium.FPDF_CloseDocument(document)


def _page(document: Any, page: Any, words: list[list[Any]]) -> dict[str, Any]:
    angles = Counter(word[-1] for word in words)
    angle = max(angles, key=angles.__getitem__, default=0)
    return {
        "words": [word[:-1] for word in words if word[-1] == angle],
        "sideways": " ".join(word[0] for word in words if word[-1] != angle),
        "links": _links(document, page, angle),
    }


def _metadata(document: Any, key: str) -> str:
    value = ctypes.create_string_buffer(4_000)
    size = pdfium.FPDF_GetMetaText(document, key.encode(), value, len(value))
    return value.raw[: max(0, size - 2)].decode("utf-16-le", "ignore") if size <= len(value) else ""


def _serve(memory: int, seconds: float) -> None:
    if sys.platform != "win32":
        import resource

        for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, memory)):
            with suppress(ValueError, OSError):  # macOS may refuse, or the limit is lower already.
                resource.setrlimit(limit, (most, most))
    pdfium.FPDF_InitLibrary()
    print("ready", flush=True)
    while request := sys.stdin.buffer.readline():
        # Its thread ends the process even while PDFium is busy, and even if the caller has died.
        faulthandler.dump_traceback_later(seconds, exit=True)
        size, *bounds = json.loads(request)
        answer = _document(sys.stdin.buffer.read(size), *bounds)
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.buffer.write(json.dumps(answer).encode() + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(int(sys.argv[1]), float(sys.argv[2]))
