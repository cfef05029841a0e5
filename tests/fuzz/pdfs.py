"""Fuzzes what is made of a PDF's words, with each line of input as one line of a page."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from citewalk import InvalidInputError
from citewalk.documents.manuscripts.pdf import manuscript_of
from citewalk.documents.manuscripts.pdf.extraction import Document, Link, Page, Word
from citewalk.documents.manuscripts.pdf.identity import entry_of

_LINE = re.compile(r"(\d{1,3}) (\d{1,3}) (\d{1,2})(b?) (.*)")
_OPENING = """72 80 18b A title of a paper
72 100 10 Ada Author
72 120 10b Abstract
72 132 10 We walk the graph [?] and find what
72 144 10 there is to read.
72 170 12b 1 Introduction
72 700 8 doi:10.1234/own.
page
"""
_NUMBERED = "".join(
    f"{x} {100 + 24 * row} 10 [{first + row}] A. Adams, A study of walks in\n"
    f"{x + 12} {112 + 24 * row} 10 graphs, Tests 3, 4 (1999).\n"
    for x, first in ((72, 1), (320, 4))
    for row in range(3)
)
SEEDS = [
    _OPENING + _NUMBERED,
    _OPENING + "72 80 12b References\n" + re.sub(r"\[\d\] ", "", _NUMBERED) + "300 750 10 2",
]


def read_words(data):
    pages = [Page()]
    for line in data.decode(errors="ignore").splitlines():
        if line == "page":
            pages.append(Page())
        elif found := _LINE.match(line):
            x, y, size = int(found[1]), int(found[2]), max(0.1, int(found[3]))
            for text in filter(str.isprintable, found[5].split()):
                right = x + 0.5 * size * len(text)
                pages[-1].words.append(Word(text, x, right, y, size, bool(found[4])))
                pages[-1].links += [Link(text, x, y)] * ("/" in text)
                x = right + 0.3 * size
    document = Document(pages, {"Title": "A title of a paper"})
    with suppress(InvalidInputError):
        msgspec.json.encode(entry_of(Path("a.pdf"), document))
    found = manuscript_of(Path("a.pdf"), document)
    msgspec.json.encode([found.paragraphs, found.gaps, found.bibliographies], enc_hook=str)
