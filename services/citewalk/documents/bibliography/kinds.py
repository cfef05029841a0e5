"""Tells an article from a book, a thesis, a data set or an erratum, by where it appeared."""

import re

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.venues import YEAR, names_venue, same_pages, without_links

_DATA_DOI = re.compile(r"10\.(?:5281|5061|6084|17632|7910|1594|3886|24433)/")
_DATA = re.compile(
    r"\b(?:zenodo|dryad|figshare|dataverse|pangaea|mendeley data|code ocean|icpsr)\b"
    r"|(?<![/.])\b(?:git(?:hub|lab)|bitbucket|slideshare|(?:r|python) package version)\b(?!\.\w)"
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
    r"|corr|ssrn|submitted|appear|forthcoming|in press|accepted|working|report)"
    r"|\b(?:pp\.|(?-i:p\.)|p\. ?\d)",
    re.IGNORECASE,
)
_ACRONYM = re.compile(r"\b[A-Z][a-z]{0,3}[A-Z]\w*+")


def is_publisher(phrase: str) -> bool:
    """Whether a few words name a publisher or a repository of data."""
    return len(phrase.split()) <= 4 and bool(_PUBLISHER.search(phrase) or _DATA.search(phrase))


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
    if own == "possible book":
        return other == "dataset" or (other == "article" and bool(paper.volume))
    return ("article" in (own, other) and bool(own and other)) or (bool(own) and other == "dataset")


def _kind(work: Entry, details: str, *, is_record: bool = False) -> str:
    """A type, "possible book" if it names a publisher and no pages, or "" if it is unknown."""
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
    return "possible book" if has_name and not re.search(r"\d", details) else ""
