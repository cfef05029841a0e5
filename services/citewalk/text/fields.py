"""Finds identifiers, dates and titles in free text."""

import calendar
import re
import unicodedata
from datetime import date

_YEAR = r"(1[5-9]\d\d|20\d\d)[a-z]?"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

# Only styles that set the title apart. Physics styles have none to find.
_SENTENCE = r"(?P<title>[^.?!]{8,300}?(?:\.\d[^.?!]{0,200}?)?[.?!])(?:\s|$)"
_NAME = r"[^\W\d][\w'\u2019-]*"
_FULL_NAME = rf"{_NAME}\.?(?: {_NAME}\.?){{0,3}} [^\W\d][\w'\u2019-]+"
_TITLE_STYLES = [
    re.compile(style)
    for style in (
        r"^[^\u201c\"`:]{3,}?[,.:] (?:\u201c|\"|``)(?P<title>.{8,300}?)(?:\u201d|\"|'')",  # IEEE
        rf"^\D{{3,}}?(?:\. {_YEAR}\.| \({_YEAR}\)[.:]) {_SENTENCE}",  # ACL and APA
        rf"^[^\d:]{{3,}}?\.: {_SENTENCE}",  # Springer
        rf"^(?:{_FULL_NAME}, )*(?:{_FULL_NAME},? and {_FULL_NAME}|et al)\. {_SENTENCE}",  # plain
    )
]
_PLACE_OF_PUBLICATION = re.compile(r"^(?:In\b:? ?(?:Proc|Adv)|arXiv|https?:)|\d+, \d|\(\d{4}\)")
_TITLE_WORDS = 2
_RAW_CHARACTERS = 2000


def squeezed(text: str | None) -> str:
    """The text in NFC, with single spaces and none at its ends."""
    return " ".join(unicodedata.normalize("NFC", text or "").split())


def without_namesake_number(author: str) -> str:
    """DBLP tells namesakes apart by a number, as in "Wei Chen 0001"."""
    return re.sub(r" 0\d{3}$", "", author)


def find_year(text: str) -> int | None:
    """The year in brackets, or else the only number that can be one."""
    years = re.findall(rf"\({_YEAR}\)", text)[:1] or re.findall(
        rf"(?<![^\s(]){_YEAR}(?=[\s,;)]|\.(?!\d)|$)", text
    )
    return int(years[0]) if len(set(years)) == 1 else None


def day_of(year: int | None, month: str, day: str) -> date | None:
    """A date from its parts, or None if they are invalid. With no day, the month's last."""
    name = month[:3].lower()
    try:
        number = _MONTHS.index(name) + 1 if name in _MONTHS else int(month)
        return date(year or 0, number, int(day or calendar.monthrange(year or 0, number)[1]))
    except (ValueError, OverflowError):
        return None


def guess_title(raw: str) -> str | None:
    """The title in a formatted reference, or the whole of it where the style is not clear."""
    raw = raw[:_RAW_CHARACTERS]
    for style in _TITLE_STYLES:
        if found := style.search(raw):
            title = found["title"].strip(" .,")
            if len(title.split()) >= _TITLE_WORDS and not _PLACE_OF_PUBLICATION.search(title):
                return title
    return raw or None
