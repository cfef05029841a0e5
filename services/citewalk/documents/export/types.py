"""A work's type where no source gave one, and what each format calls the types."""

import re
from typing import NamedTuple

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.matching import PREPRINT_DOI


class Names(NamedTuple):
    bibtex: str
    ris: str
    csl: str
    zotero: str


TYPE_NAMES = {
    "article": Names("article", "JOUR", "article-journal", "journalArticle"),
    "conference-paper": Names("inproceedings", "CONF", "paper-conference", "conferencePaper"),
    "preprint": Names("misc", "UNPB", "article", "preprint"),
    "book": Names("book", "BOOK", "book", "book"),
    "chapter": Names("incollection", "CHAP", "chapter", "bookSection"),
    "thesis": Names("phdthesis", "THES", "thesis", "thesis"),
    "report": Names("techreport", "RPRT", "report", "report"),
    "dataset": Names("dataset", "DATA", "dataset", "dataset"),
    "software": Names("software", "COMP", "software", "computerProgram"),
    "other": Names("misc", "GEN", "document", "document"),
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
