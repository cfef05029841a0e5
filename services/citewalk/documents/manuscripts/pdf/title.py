"""Finds a paper's title on its first page."""

import re
from typing import NamedTuple

from citewalk.documents.bibliography.readers.wrapped import join_lines
from citewalk.documents.manuscripts.pdf.lines import Line, usual_size
from citewalk.text.folding import fold

_NOT_A_TITLE = re.compile(
    r"(?:(?:original|research|review|regular|short|brief|full|open|accepted|author|invited|technical) )*+"
    r"(?:articles?|papers?|research|reviews?|letters?|reports?|communications?|access|manuscript|preprint)"
    r"|abstract|(?:\d|i)? ?introduction|contents|references|(?:graphical abstract|highlights)|article in press"
    r"|(?:the )?(?:international |european |american )?(?:journal|proceedings|transactions|annals) o[fn] .*"
    r"|(?:ieee|acm) transactions .*|physical review .{1,40}|arxiv \d.*|(?:hhs|nih) public access|nature \w+"
    r"|scientific reports|plos \w+|science ?direct|jou?rnal pre proofs?|hal open science|for peer review.*"
)
_COVER_SHEET = re.compile(
    r"researchgate\.net/publication|JSTOR is a not-for-profit|HAL is a multi-disciplinary"
    r"|To cite this (?:article|version)|This is a PDF file of an|Citation for published version"
    r"|Articles you may be interested in|You may also like|^Graphical Abstract$|^Highlights$",
    re.IGNORECASE,
)
_MASTHEAD = re.compile(r"journal homepage|Contents lists available", re.IGNORECASE)
_MOST_LINES = 6


class Title(NamedTuple):
    """A title, and the range of lines that it takes."""

    text: str
    start: int
    end: int


def find_title(lines: list[Line], stated: str) -> Title | None:
    """`stated` is the title in the file's metadata, which counts only if the page shows it."""
    pages = sorted({line.page for line in lines[:1000]})[:3]
    covers = {line.page for line in lines[:1000] if _COVER_SHEET.search(line.text)}
    # A paper's own first page may say how to cite it too, but it is full of text.
    covers = {
        page for page in covers if sum(len(it.text) for it in lines if it.page == page) < 2500
    }
    for page in sorted(pages, key=lambda page: page in covers and page == pages[0]):
        places = [place for place, line in enumerate(lines) if line.page == page]
        if title := _on_page(lines, places, stated):
            return title
    return None


def _on_page(lines: list[Line], places: list[int], stated: str) -> Title | None:
    body = usual_size(lines[places[0] : places[-1] + 1])
    candidates = []
    start = places[0]
    while start <= places[-1]:
        end = start + 1
        while end <= places[-1] and _runs_on(lines[end - 1], lines[end]):
            end += 1
        if end - start <= _MOST_LINES:
            text = join_lines([line.without_superscripts() for line in lines[start:end]])
            title = Title(text.rstrip("*\u2217\u22c6†‡ "), start, end)
            if _could_be_title(title, lines):
                candidates.append(title)
        start = end
    if not candidates:
        return None
    wanted = _letters(stated)
    for title in candidates:
        shown, line = _letters(title.text), lines[title.start]
        if len(shown) > 15 and (line.size > 1.05 * body or line.bold) and wanted.startswith(shown):
            for end in range(title.end, title.end + 4):
                if wanted == _letters(
                    "".join(it.without_superscripts() for it in lines[title.start : end])
                ):
                    return Title(" ".join(stated.split()), title.start, end)
    largest = max(lines[it.start].size for it in candidates)
    large = [it for it in candidates if lines[it.start].has_size(largest, 0.02)]
    if largest > 1.1 * body:
        return large[0]
    near_top = [it for it in candidates[:6] if lines[it.start].size > 0.95 * body]
    marked = (it for it in near_top if lines[it.start].bold or it.text.isupper())
    return next(marked, None) or next((it for it in near_top[:1] if it.start == places[0]), None)


def _runs_on(before: Line, line: Line) -> bool:
    near = 0 < line.y - before.y < 2.3 * line.size and line.left < before.right
    capitals = (
        before.text.isupper()
        and len(before.text) > 20
        and not line.text.isupper()
        and len(line.text) > 12
    )
    return (
        near
        and line.has_size(before.size, 0.04)
        and (line.bold == before.bold or line.size > 14)
        and not capitals
    )


def _could_be_title(title: Title, lines: list[Line]) -> bool:
    words = fold(title.text)
    if len(_letters(title.text)) < 6 or len(title.text) > 400 or _NOT_A_TITLE.fullmatch(words):
        return False
    # Elsevier prints the journal's name, in the largest type, just above its address.
    under = lines[title.end : title.end + 1]
    if any(_MASTHEAD.search(line.text) for line in [*lines[title.start : title.end], *under]):
        return False
    return (
        " " in words
        or not words.isascii()
        or lines[title.start].page == 1
        and title.start == 0
        and len(lines) < 5
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, fold(text)))
