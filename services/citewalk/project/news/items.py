"""A list of new papers, as it is returned and as the history keeps it."""

import re
from datetime import date, datetime
from urllib.parse import quote

from msgspec import Struct, field

from citewalk.operations.messages.recommend import Paper
from citewalk.project.decisions import OPENALEX_ID
from citewalk.project.shown import names_of

DEFAULT_MIN_RELEVANCE = 0.2
AUTHORS_NAMED = 3
_LINK = re.compile(r"https://[\w.~%/-]+", re.ASCII)


class News(Struct, frozen=True, kw_only=True):
    snapshot: str
    papers: list[Paper]
    """The most relevant first. Their `score` is that relevance."""
    retracted: list[Paper]
    """Included papers that have been retracted since, and that no earlier list had."""
    credits: int
    stopped: str
    """Why the refresh is not complete, and what to do. Empty if it is."""
    notices: list[str]


class Item(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Enough of a paper to show it again, whatever becomes of the corpus."""

    name: str
    title: str = ""
    details: str = ""
    url: str = ""
    reasons: list[str] = field(default_factory=list)

    @property
    def link(self) -> str:
        """Its `url`, unless someone edited that in the history into anything but a plain link."""
        return self.url if _LINK.fullmatch(self.url) else ""

    @classmethod
    def of(cls, paper: Paper) -> "Item":
        authors = ", ".join(paper.authors[:AUTHORS_NAMED])
        authors += " et al." * (len(paper.authors) > AUTHORS_NAMED)
        name = names_of(paper.as_entry())[0]
        return cls(
            name=name,
            title="RETRACTED: " * paper.retracted + (paper.title or "(no title)"),
            details=", ".join(filter(None, [authors, paper.venue, str(paper.year or ""), name])),
            url=_url(paper),
            reasons=paper.reasons,
        )


class Listing(Struct, frozen=True, kw_only=True):
    """The data of a `new` event."""

    time: datetime
    snapshot: str
    since: date
    """Of a harvest, no paper from before this day is listed."""
    min_relevance: float
    papers: list[Item]
    retracted: list[Item]


def _url(paper: Paper) -> str:
    sites = {
        "https://doi.org/": paper.doi,
        "https://arxiv.org/abs/": paper.arxiv,
        "https://pubmed.ncbi.nlm.nih.gov/": paper.pmid,
        "https://openalex.org/": paper.id if OPENALEX_ID.fullmatch(paper.id) else "",
    }
    return next((site + quote(name) for site, name in sites.items() if name), "")
