"""Guesses a work's type where no source gave one, and names the types in each format."""

import re
from typing import NamedTuple

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.matching import PREPRINT_DOI


class TypeNames(NamedTuple):
    bibtex: str
    ris: str
    csl: str
    zotero: str


TYPE_NAMES = {
    "article": TypeNames("article", "JOUR", "article-journal", "journalArticle"),
    "conference-paper": TypeNames("inproceedings", "CONF", "paper-conference", "conferencePaper"),
    "preprint": TypeNames("misc", "UNPB", "article", "preprint"),
    "book": TypeNames("book", "BOOK", "book", "book"),
    "chapter": TypeNames("incollection", "CHAP", "chapter", "bookSection"),
    "thesis": TypeNames("phdthesis", "THES", "thesis", "thesis"),
    "report": TypeNames("techreport", "RPRT", "report", "report"),
    "dataset": TypeNames("dataset", "DATA", "dataset", "dataset"),
    "software": TypeNames("software", "COMP", "software", "computerProgram"),
    "other": TypeNames("misc", "GEN", "document", "document"),
}

_PREPRINT_SERVER = re.compile(r"rxiv\b|^corr$|\bssrn\b|^research square|\bpreprints?\b", re.I)
_MEETING = re.compile(
    r"\b(?:conference|conf\.|workshop|symposium|symp\.|congress\b|annual meeting"
    r"|extended abstracts|advances in neural information processing systems)",
    re.IGNORECASE,
)
_MEETING_ACRONYM = re.compile(
    r"\b(?:AAAI|ACL|AISTATS|CHI|CIKM|COLING|CSCW|CVPR|EACL|ECCV|EMNLP|ICASSP|ICCV|ICLR|ICML|IJCAI"
    r"|JCDL|KDD|LREC|NAACL|NIPS|NeurIPS|RecSys|SIGIR|UIST|WSDM|WWW)\b"
)
_JOURNAL = re.compile(r"\b(?:journal|transactions|forum|newsletter|bulletin)\b", re.IGNORECASE)
_PROCEEDINGS = re.compile(r"\bproc(?:eedings\b|\.)", re.IGNORECASE)
# Learned societies' journals, such as PNAS, are called proceedings too.
_SOCIETY = re.compile(
    r"\b(?:acad|soc\b|societ|royal|institut|inst\b|endowment|clinic\b|acm on\b)|\bieee\W*$",
    re.IGNORECASE,
)


def type_of(work: Entry) -> str:
    """One of `TYPE_NAMES`. It is guessed from the venue only if the work has none."""
    if work.type in TYPE_NAMES:
        return work.type
    if work.type == "erratum":
        return "article"
    if is_preprint(work):
        return "preprint"
    if not work.venue:
        return "other"
    return "conference-paper" if _is_meeting(work.venue) else "article"


def is_preprint(work: Entry) -> bool:
    if work.type == "preprint" or _PREPRINT_SERVER.search(work.venue):
        return True
    return not work.venue and bool(
        re.match(PREPRINT_DOI, work.doi) or (work.arxiv and not work.doi)
    )


def _is_meeting(venue: str) -> bool:
    if _MEETING.search(venue):
        return True
    if _JOURNAL.search(venue):
        return False
    return bool(
        _MEETING_ACRONYM.search(venue)
        or (_PROCEEDINGS.search(venue) and not _SOCIETY.search(venue))
    )
