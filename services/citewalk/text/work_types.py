"""The types of work that citewalk tells apart, and what other tools call them."""

import re
from functools import lru_cache
from typing import Literal

WorkType = Literal[
    "article",
    "conference-paper",
    "preprint",
    "book",
    "chapter",
    "thesis",
    "report",
    "dataset",
    "software",
    "erratum",
    "other",
]

ISSUED_BY_INSTITUTIONS = ("thesis", "report")
"""The types whose publisher is a university or the like, and stands in for a venue."""
IN_SERIES = ("book", *ISSUED_BY_INSTITUTIONS)
"""The types that are not part of a larger work, so that a venue is their series."""

# From Crossref, OpenAlex, CSL, BibTeX, RIS, JATS, Zotero, Scopus and Semantic Scholar.
_SPELLINGS: dict[WorkType, str] = {
    "article": """article journalarticle articlejournal journal jour ejour researcharticle review
        reviewarticle letter editorial note shortsurvey briefreport casereport datapaper
        softwarepaper bookreview articlecommentary discussion rapidcommunication magazinearticle
        articlemagazine""",
    "conference-paper": """conferencepaper proceedingsarticle proceedingspaper paperconference
        inproceedings conference conf cpaper confproc conferenceabstract
        conferenceobject conferenceproceedingsarticle""",
    "preprint": "preprint postedcontent repository",
    "book": "book monograph editedbook referencebook ebook edbook proceedings",
    "chapter": "chapter bookchapter booksection bookpart incollection inbook chap referenceentry",
    "thesis": "thesis dissertation phdthesis mastersthesis thes",
    "report": "report techreport rprt workingpaper",
    "dataset": "dataset data",
    "software": "software computerprogram comp",
    "erratum": "erratum correction corrigendum retraction",
    "other": """other misc gen document paratext peerreview standard patent webpage web
        supplementarymaterials journalissue journalvolume reportseries libguides""",
}
_TYPES = {name: kind for kind, names in _SPELLINGS.items() for name in names.split()}


@lru_cache(maxsize=256)
def work_type(name: str) -> WorkType | None:
    """The type that a source's name for it stands for, or None if the name is unknown."""
    return _TYPES.get(re.sub("[^a-z]", "", name.lower()))
