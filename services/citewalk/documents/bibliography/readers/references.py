"""Makes an entry from free text: an identifier, a title or a formatted reference."""

import re

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.markup import plain_text
from citewalk.documents.bibliography.readers.records import make_entry
from citewalk.text.fields import find_year, guess_title

_LABEL = re.compile(r"^(doi|arxiv|pmid)(?: ?: ?| )(?=\S++(?: \[[\w.-]++\])?$)", re.IGNORECASE)
_VANCOUVER = re.compile(
    r"(?:[^\d,.]{2,40} [A-Z]{1,3}, ){0,30}+(?:[^\d,.]{2,40} [A-Z]{1,3}|et al)\. "
    r"(?P<title>[^.?!]{8,300}+[?!]?)"
)
# In a bare title, a number such as 2008 is not the year of publication.
_CITATION_DETAILS = re.compile(r"\(\d{4}[a-z]?\)|[,.] \d{4}\b|\bet al\b|\b[A-Z]\.")
_DETAILS_AFTER_TITLE = re.compile(r" \(\d{4}\)\.?$|[ ,.]{1,3}(?:https?://|doi:|arXiv:)\S++$")
_OLD_ARXIV_ID = re.compile(r"(?<![\w/.-])[a-z-]{4,8}(?:\.[A-Z]{2})?/\d{7}\b")


def entry_from_line(line: int, text: str, *, key: str = "", title: str = "") -> Entry:
    word = text.strip()
    text = plain_text(text)[: limits.FIELD_CHARACTERS]
    if " " not in text or _LABEL.match(text):
        bare = _LABEL.sub(r"\1:", text).strip("<>\"'`,;")
        identifier = word if len(word.split()) == 1 else ""
        doi = "" if "://" in bare and "doi.org/" not in bare else bare
        entry = make_entry(
            line=line, key=key, id=identifier, doi=doi, arxiv=bare, pmid=bare, links=[bare]
        )
        if entry.doi or entry.arxiv or entry.pmid:
            return entry
    else:
        identifier = ""
    title = title or _title_in(text)
    # A title's own words, such as "comment" or "data", say nothing about the identifiers after it.
    details = text.replace(title, " ") if title != text else text
    unlabelled = _OLD_ARXIV_ID.search(details)
    year = find_year(details) if title != text or _CITATION_DETAILS.search(text) else None
    return make_entry(
        line=line,
        key=key,
        id=identifier,
        title=title,
        date=str(year),
        text=text,
        arxiv=unlabelled[0] if unlabelled else "",
        notes=[_without_subject_words(details)],
    )


def _title_in(text: str) -> str:
    if found := _VANCOUVER.match(text):
        return found["title"]
    return _DETAILS_AFTER_TITLE.sub("", guess_title(text) or "")


def _without_subject_words(reference: str) -> str:
    """Only the words that hold or label an identifier, or that start an erratum or retraction."""
    wanted = r"\d|arxiv|pmid|^\W?(?:errat|corrigend|addend|retract)|^in:"
    return " ".join(word for word in reference.split() if re.search(wanted, word, re.IGNORECASE))
