"""Compares where an entry says that a work appeared with where a paper did."""

import re

from citewalk.core.entry import Entry
from citewalk.text.folding import fold

YEAR = re.compile(r"(?<![\w\u2013/-])(1[5-9]\d\d|20\d\d)[a-z]?(?![\w\u2013/]|[.-]\d)")

_SMALL_WORDS = frozenset({"a", "an", "the", "and", "of", "on", "in", "for", "to", "de", "fur"})
_DATA_DOI = re.compile(r"10\.(?:5281|5061|6084|17632|7910|1594|3886|24433)/")
_DATA = re.compile(
    r"\b(?:zenodo|dryad|figshare|dataverse|pangaea|mendeley data|code ocean|icpsr)\b"
    r"|[\[(](?:data ?set|data|(?:computer )?software|source code|DS(?:/OL)?)[\])]",
    re.IGNORECASE,
)
_THESIS = re.compile(r"\b(?:thesis|dissertation|diss\.)|\[D\]", re.IGNORECASE)
_PUBLISHER = re.compile(
    r"(?<!\bin )\bpress\b|\b(?:publish\w*|verlag|books?|isbn|sage|springer|wiley|routledge|elsevier"
    r"|pearson|mcgraw|prentice|addison|palgrave|macmillan|penguin|norton|blackwell|erlbaum"
    r"|guilford|jossey|gruyter|kluwer|crc|dover|reilly|kaufmann|edition|edn|auflage)\b"
    r"|\d(?:st|nd|rd|th) ed\b|\[M\]",
    re.IGNORECASE,
)
_PART_OF_ANOTHER = re.compile(
    r"^\W*+in\b|\b(?:proc\w*|conf\w*|workshop|sympos\w*|journal|trans\w*|arxiv|\w+rxiv|preprint"
    r"|corr|ssrn|submitted|appear|forthcoming|in press|accepted|working|report|pp?\.)",
    re.IGNORECASE,
)
_ACRONYM = re.compile(r"\b[A-Z][a-z]{0,3}[A-Z]\w*+")
_LINK = re.compile(r"(?:https?://|www\.|\b10\.\d{4,9}/|arxiv:|pmid:? ?)\S*+", re.IGNORECASE)


def without_links(text: str) -> str:
    return _LINK.sub(" ", text)


def is_publisher(phrase: str) -> bool:
    """Whether a few words name a publisher or a repository of data."""
    return len(phrase.split()) <= 4 and bool(_PUBLISHER.search(phrase) or _DATA.search(phrase))


def names_venue(details: str, venue: str, *, at_start: bool = False) -> bool:
    """Whether the text has the venue's name, abbreviated or as its initials."""
    wanted, words = (
        [word for word in fold(text).split() if word not in _SMALL_WORDS and not word.isdigit()]
        for text in (venue.partition(" (")[0], details)
    )
    if not wanted:
        return False
    initials, letters = "".join(word[0] for word in wanted), "".join(wanted)
    for start, word in enumerate(words[:1] if at_start else words):
        if word[0] != letters[0]:
            continue
        if word == letters or (word == initials and len(word) > 2):
            return True
        pairs = zip(words[start:], wanted[:5], strict=False)
        if sum(_abbreviates(*sorted(pair, key=len)) for pair in pairs) == len(wanted[:5]):
            return True
    return False


def _abbreviates(short: str, long: str) -> bool:
    """As "natl" does "national"."""
    letters = iter(long)
    return short[:3] == long[: len(short[:3])] and all(letter in letters for letter in short)


def same_pages(details: str, paper: Entry) -> bool | None:
    """Whether the text has the paper's volume and first page, or neither. None if it is unclear."""
    found = re.findall(r"[1-9]\d*+", without_links(details))
    own = [re.findall(r"[1-9]\d*+", it)[:1] for it in (paper.volume, paper.pages)]
    wanted = [*own[0], *own[1]]
    if len(wanted) < 2:
        # Some publishers make a DOI of the two, as in 10.1103/PhysRevLett.116.061102.
        wanted = re.findall(r"(?<=\.)0*+([1-9]\d*+)(?=\.|$)", paper.doi.partition("/")[2])
        return (len(wanted) > 1 and _has_all(found, wanted)) or None
    if _has_all(found, wanted):
        return True
    others = [number for number in found if not YEAR.fullmatch(number)]
    return False if len(others) > 1 and not {*found} & {*wanted} else None


def _has_all(found: list[str], wanted: list[str]) -> bool:
    """Whether it has them in that order."""
    numbers = iter(found)
    return all(number in numbers for number in wanted)


def is_other_kind(entry: Entry, details: str, paper: Entry) -> bool:
    """Whether one is an article, and the other a book, a thesis, a data set or an erratum.

    Such works often have an article's title and authors: a book's review is filed under both.
    """
    if same_pages(details, paper):
        return False
    own, other = _kind(entry, details), _kind(paper, paper.venue, is_record=True)
    if "erratum" in (own, other):
        return own != other and not re.search("errat|corr|retract", entry.title, re.IGNORECASE)
    if own == other or names_venue(details, paper.venue):
        return False
    if own == "unnumbered":
        return other == "dataset" or (other == "article" and bool(paper.volume))
    return ("article" in (own, other) and bool(own and other)) or (bool(own) and other == "dataset")


def _kind(work: Entry, details: str, *, is_record: bool = False) -> str:
    """A type, "unnumbered" for what may be a book by its lack of pages, or "" if it is unknown."""
    if work.type in ("dataset", "software") or _DATA_DOI.match(work.doi) or _DATA.search(details):
        return "dataset"
    if work.type in ("book", "thesis", "erratum"):
        return work.type
    details = YEAR.sub("", without_links(details))
    if work.type == "preprint" or re.search("rxiv|corr\\b|ssrn|preprint", details, re.IGNORECASE):
        return ""
    if _THESIS.search(details):
        return "thesis"
    if is_record:
        is_part = work.type in ("article", "conference-paper", "chapter")
        return "article" if details and (is_part or not _PUBLISHER.search(details)) else ""
    if not re.search("[A-Za-z]{3}", details):
        return ""
    if work.type or _PART_OF_ANOTHER.search(details):
        return "article" if work.volume and work.pages else ""
    if re.search(r"\d\D++\d", re.sub(r"(?i)isbn[\d :x-]*+|\d(?:st|nd|rd|th)", "", details)):
        return "article"
    if _PUBLISHER.search(details):
        return "book"
    has_name = re.search(r"\b[A-Z][a-z]{2}", details) and not _ACRONYM.search(details)
    return "unnumbered" if has_name and not re.search(r"\d", details) else ""
