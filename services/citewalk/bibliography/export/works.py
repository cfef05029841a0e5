"""What all formats say about a work."""

import re
from typing import Literal
from urllib.parse import quote

from msgspec.structs import replace

from citewalk.bibliography.entry import Entry
from citewalk.bibliography.export.keys import citation_key
from citewalk.bibliography.readers.identifiers import ID_LABEL, quoted_id
from citewalk.bibliography.readers.markup import plain_text
from citewalk.bibliography.readers.names import family_and_given, tidy_name
from citewalk.bibliography.readers.records import make_entry

_MEETING = re.compile(r"\b(?:conference|workshop|symposium|annual meeting)", re.IGNORECASE)


def as_exported(entry: Entry) -> Entry:
    """What reading an export gives back, but for its line."""
    work = make_entry(
        line=None,
        key=citation_key(entry),
        id=entry.id,
        title=entry.title or entry.text,
        authors=entry.authors,
        date=str(entry.year),
        venue=entry.venue,
        doi=entry.doi,
        arxiv=entry.arxiv or entry.id.removeprefix("arxiv:"),
        pmid=entry.pmid,
        retracted=entry.retracted,
    )
    authors = [tidy_name(plain_text(", ".join(family_and_given(name)))) for name in work.authors]
    return replace(work, authors=list(filter(None, authors)))


def kind_of(work: Entry) -> Literal["article", "conference", "other"]:
    if not work.venue:
        return "other"
    return "conference" if _MEETING.search(work.venue) else "article"


def flagged_title(work: Entry) -> str:
    """The title is the one field that every citation style prints."""
    return f"RETRACTED: {work.title}".strip() if work.retracted else work.title


def written_doi(work: Entry) -> str:
    """With percent signs for the few characters that could end a field or start a TeX command."""
    return re.sub(r"[%^$]", lambda character: quote(character[0]), work.doi)


def link(work: Entry) -> str:
    if work.doi:
        return f"https://doi.org/{quote(work.doi, safe='/:();')}"
    if work.arxiv:
        return f"https://arxiv.org/abs/{work.arxiv}"
    return f"https://pubmed.ncbi.nlm.nih.gov/{work.pmid}/" if work.pmid else ""


def extra_lines(work: Entry) -> list[str]:
    """Identifiers as Zotero keeps them in its Extra field."""
    labelled = {"arXiv": work.arxiv, "PMID": work.pmid, ID_LABEL: quoted_id(work.id)}
    return [f"{label}: {value}" for label, value in labelled.items() if value]
