"""Makes an entry from free text: an identifier, a title or a formatted reference."""

import re

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.bylines import YEAR, Byline, byline
from citewalk.documents.bibliography.readers.markup import plain_text
from citewalk.documents.bibliography.readers.records import make_entry
from citewalk.text.fields import find_year, guess_title
from citewalk.text.identifiers import find_doi, find_old_arxiv, is_link

_LABEL = re.compile(r"^(doi|arxiv|pmid)(?: ?: ?| )(?=\S++(?: \[[\w.-]++\])?$)", re.IGNORECASE)
# In a bare title, a number such as 2008 is not the year of publication.
_CITATION_DETAILS = re.compile(r"\(\d{4}[a-z]?\)|[,.] \d{4}\b|\bet al\b|\b[A-Z]\.")
_DETAILS_AFTER_TITLE = re.compile(r" \(\d{4}\)\.?$|[ ,.]{1,3}(?:https?://|doi:|arXiv:)\S++$")
_DATE = re.compile(rf"[ .,:]*+(?:\(?(?:{YEAR})\b(?:, [\w ]{{3,15}}+(?=\)))?\)?[.,:]? )?")
_UP_TO_LAST_INITIAL = re.compile(r".*(?:\b[^\W\d_a-z]{1,3}\.|\bet al\b\.?)")
_TITLE = re.compile(
    r"(?P<title>[^.?!]{8,300}?[?!]?)(?:[.?!] |\.$|, (?:[Ii]n:? |[A-Z][^,]*?\d|[A-Z]\w*+\.))"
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
    if found := _QUOTED.search(text):
        return found["title"]
    names = byline(text) if ". " in text else Byline()
    # No punctuation but a full stop sets these names apart, so other rules would run past them.
    if names.form in ("Small H", "Small H.") and (title := _title_after(names, text)):
        return title
    title = guess_title(text) or ""
    if title == text and names.form and _CITATION_DETAILS.search(text):
        title = _title_after(names, text) or title
    return _DETAILS_AFTER_TITLE.sub("", title)


def _title_after(names: Byline, text: str) -> str:
    """The sentence after the names and any date, if it has several words."""
    end = names.end
    # The byline takes in a title's first words if they have capitals.
    if initial := _UP_TO_LAST_INITIAL.match(text, 0, end):
        if re.match(r" and [a-z]", text[end:]):
            end = initial.end()
        elif names.form == "H. Small":
            end = min(end, initial.end() + len(text[initial.end() :].partition(",")[0]))
        elif names.form in ("Small H", "Small H.", "Small, H."):
            end = initial.end()
    date = _DATE.match(text, end)
    found = _TITLE.match(text, date.end() if date else end)
    return found["title"] if found and " " in found["title"] else ""


def _without_subject_words(reference: str) -> str:
    """Only the words that hold or label an identifier, or that start an erratum or retraction."""
    wanted = r"[\d/]|arxiv|pmid|^\W?(?:errat|corrigend|addend|retract)|^in:"
    if "co;" in reference.lower() and (sici := find_doi(reference)):
        return sici  # It may have spaces in it.
    return " ".join(word for word in reference.split() if re.search(wanted, word, re.IGNORECASE))
