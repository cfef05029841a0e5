"""Makes an entry from free text: an identifier, a title or a formatted reference."""

import re

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.markup import plain_text
from citewalk.documents.bibliography.readers.records import make_entry
from citewalk.text.fields import find_year, guess_title
from citewalk.text.identifiers import find_doi, find_old_arxiv, is_link

_LABEL = re.compile(r"^(doi|arxiv|pmid)(?: ?: ?| )(?=\S++(?: \[[\w.-]++\])?$)", re.IGNORECASE)
_VANCOUVER = re.compile(
    r"(?:[^\d,.]{2,40} [A-Z]{1,3}, ){0,30}+(?:[^\d,.]{2,40} [A-Z]{1,3}|et al\.?)"
    r"(?:\.| \(\d{4}[a-z]?\)) (?P<title>[^.?!]{8,300}+[?!]?)"
)
# In a bare title, a number such as 2008 is not the year of publication.
_CITATION_DETAILS = re.compile(r"\(\d{4}[a-z]?\)|[,.] \d{4}\b|\bet al\b|\b[A-Z]\.")
_DETAILS_AFTER_TITLE = re.compile(r" \(\d{4}\)\.?$|[ ,.]{1,3}(?:https?://|doi:|arXiv:)\S++$")
_INITIALS = r"(?:[A-Z][a-z]?\.[ -]?){1,4}+"
_FAMILY = (
    r"(?:[a-z]{2,3} ){0,2}+[^\W\d_a-z][\w'\u2019-]{1,40}+(?: [A-Z][\w-]{1,40}+(?=[,;:]| and ))?"
)
_NAMES = (
    rf"(?:(?:{_INITIALS}{_FAMILY}|{_FAMILY},? {_INITIALS})(?: et al\.?)?"
    r"[,;:]? ?(?:and |& )?){1,60}+"
    r"(?:et al\.[,:]? )?(?:\(?\d{4}[a-z]?\)?[.,:]? )?"
)
_AFTER_INITIALED_NAMES = re.compile(
    rf"{_NAMES}(?P<title>[^.?!]{{8,300}}?[?!]?)(?:[.?!] |, (?:[Ii]n:? |[A-Z][^,]*?\d|[A-Z]\w*+\.))"
)
_QUOTED = re.compile(r"[,.):] \u2018(?P<title>.{8,300}?)[,.]?\u2019(?!\w)")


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
        if entry.doi or entry.arxiv or entry.pmid or is_link(bare):
            return entry
    else:
        identifier = ""
    title = title or title_in(text)
    # A title's own words, such as "comment" or "data", say nothing about the identifiers after it.
    details = text.replace(title, " ") if title != text else text
    year = find_year(details) if title != text or _CITATION_DETAILS.search(text) else None
    return make_entry(
        line=line,
        key=key,
        id=identifier,
        title=title,
        date=str(year),
        text=text,
        arxiv=find_old_arxiv(details) or "",
        notes=[_without_subject_words(details)],
    )


def title_in(text: str) -> str:
    """What seems to be a reference's title, or all of it. It is for showing and searching."""
    if found := _VANCOUVER.match(text) or _QUOTED.search(text):
        return found["title"]
    title = guess_title(text) or ""
    is_reference = title == text and _CITATION_DETAILS.search(text)
    if is_reference and (found := _AFTER_INITIALED_NAMES.match(text)) and " " in found["title"]:
        return found["title"]
    return _DETAILS_AFTER_TITLE.sub("", title)


def _without_subject_words(reference: str) -> str:
    """Only the words that hold or label an identifier, or that start an erratum or retraction."""
    wanted = r"[\d/]|arxiv|pmid|^\W?(?:errat|corrigend|addend|retract)|^in:"
    if "co;" in reference.lower() and (sici := find_doi(reference)):
        return sici  # It may have spaces in it.
    return " ".join(word for word in reference.split() if re.search(wanted, word, re.IGNORECASE))
