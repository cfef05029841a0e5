"""Finds narrative citations: authors' names in running text, which reveal the cited work."""

import re
import unicodedata
from collections.abc import Iterator, Set

from citewalk.ingest.fulltext.article import Reference

_PARTICLES = r"(?:(?i:van|von|de[lnr]?|d[aiu]|dos|l[ae]|te[nr]) ){0,2}"
_WORD = r"(?:d['\u2019])?[^\W\d_a-z][^\W\d_]{0,40}(?:[-'\u2019][^\W\d_]{2,40}){0,3}"
_NAME = rf"(?<![\w-]){_PARTICLES}{_WORD}"
_OTHERS = r",? (?:et\.? al\b\.?|(?:and|&) (?:colleagues|co-?workers|collaborators))"

_LAST_NAME = re.compile(
    rf"(?P<name>{_NAME})(?P<others>{_OTHERS})?(?:['\u2019]s?)?,? ?(?:[(\[] ?)?$"
)
_EARLIER_NAME = re.compile(rf"(?P<name>{_NAME})(?:(?P<paired>,? (?:and|&) )|,? )$")
_LOOSE_NAMES = re.compile(rf"(?P<name>{_NAME})(?:{_OTHERS}| (?:and|&) (?P<second>{_NAME}))")
_BARE_YEAR = re.compile(r"[(\[]?(?:1[5-9]|20)\d\d(?!\d)")
_REACH = 100
# The names are gathered again for each marker, and prose gives only the first few.
_BYLINE_CHARACTERS = 2000


def name_words(reference: Reference) -> set[str]:
    names = " ".join(reference.work.authors or ())
    if not names:
        # In a formatted reference the authors come before the title, or before any number.
        title = reference.work.title or reference.raw
        parsed = title != reference.raw and title in reference.raw
        names = reference.raw.partition(title)[0] if parsed else re.split(r"\d", reference.raw)[0]
    return {word for word in _words(names[:_BYLINE_CHARACTERS]) if len(word) > 1}


def start_of_names(text: str, floor: int, start: int, known: Set[str]) -> int:
    """Where the names begin that lead up to the marker at `start`, or `start` if none do."""
    floor = max(floor, start - _REACH)
    bare_year = _BARE_YEAR.match(text, start)
    found = _LAST_NAME.search(text, floor, start)
    if not found or not (bare_year or found["others"] or _is_known(found["name"], known)):
        return start
    start = found.start()
    while found := _EARLIER_NAME.search(text, floor, start):
        if not (_is_known(found["name"], known) or (bare_year and found["paired"])):
            break
        start = found.start()
    return start


def loose_names(text: str, start: int, end: int, known: Set[str]) -> Iterator[tuple[int, int]]:
    """Names away from their marker, as in "Smith et al. found this [3]"."""
    for found in _LOOSE_NAMES.finditer(text, start, end):
        if not found["second"] or all(_is_known(found[n], known) for n in ("name", "second")):
            yield found.span()


def _is_known(name: str, known: Set[str]) -> bool:
    return any(word in known for word in _words(name)[-1:])


def _words(text: str) -> list[str]:
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W\d_]+", "".join(letters).casefold())
