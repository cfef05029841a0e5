"""Finds a work's own identifiers, in whichever field a tool has put them."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from citewalk.core import limits
from citewalk.text.fields import find_arxiv, find_doi, find_pmid

ID_LABEL = "Citewalk ID"

_CORPUS_ID = re.compile(rf"^{ID_LABEL}: (\S++)", re.MULTILINE)
_TEX_ESCAPE = re.compile(r"\\textunderscore\b ?|[\\{}]")
_NEXT_DOI = re.compile(r"[,;](?=10\.\d{4,9}/|https?:|doi:)")
_END_OF_LINK = re.compile(r"[?&]|#(?!$)|(?<=\))\]|\]\(")
_PAGE_OF_WORK = re.compile(r"(?:[/.](?:full|fulltext|abstract|e?pdf|html|meta|short))*+/?$")
_PREPRINT_VERSION = re.compile(r"^(10\.1101/[\d.]++)v\d++$")
_LABELLED = re.compile(r"\s*+(?:doi|pmid|arxiv)\s*+:", re.IGNORECASE)
_REFERENCE_LIST = re.compile(r"\b(?:references|bibliography)\s*+:", re.IGNORECASE)
_OTHER_WORK = re.compile(
    r"\b(?:errat|corrigend|correction|corrected|addend|comment|repl(?:y|ies)|response to|retract"
    r"|see also|cf\.|cite[sd] (?!by:? \d)|review(?:ed)? (?:of|in)|reprint|translat|supersed"
    r"|updated? (?:of|in)|based on|related|companion|supplement|(?:code|data|dataset|software)\b)",
    re.IGNORECASE,
)


class Identifiers(NamedTuple):
    id: str
    doi: str
    arxiv: str
    pmid: str


def find_identifiers(
    *, doi: str, arxiv: str, pmid: str, venue: str, links: Iterable[str], notes: list[str]
) -> Identifiers:
    """Takes each identifier from its own field, or else from the links, or else from the notes."""
    links = [_unescaped(link) for link in links if link]
    remarks = [_unescaped(remark) for note in notes for remark in _about_this_work(note)]
    # In these places a bare number could be anything.
    named = [text for text in (*links, *remarks, venue) if re.search("[A-Za-z]", text)]
    doi_field = _unescaped(doi)
    doi = doi_in(doi_field) or _first(_doi_in_link, links) or _first(_only_doi, remarks)
    labelled_id = _CORPUS_ID.search("\n".join(notes))
    return Identifiers(
        id=unquote(labelled_id[1]) if labelled_id else "",
        doi=doi,
        arxiv=_first(find_arxiv, [_unescaped(arxiv), doi_field, doi, *named]),
        pmid=_first(find_pmid, [_unescaped(pmid).removesuffix(".0"), *named]),
    )


def doi_in(text: str) -> str:
    doi = text
    while doi != (trimmed := _NEXT_DOI.split(find_doi(doi) or "")[0]):
        doi = trimmed  # Brackets and punctuation come off one layer at a time.
    return doi if doi.isprintable() and " " not in doi else ""


def quoted_id(identifier: str) -> str:
    """The id as one word that every format can hold. `unquote` gives it back."""
    return quote(identifier, safe="/:()+=,;")


def _first(find: Callable[[str], str | None], texts: Iterable[str]) -> str:
    return next(filter(None, map(find, filter(None, texts))), "")


def _unescaped(text: str) -> str:
    return _TEX_ESCAPE.sub(
        lambda escape: "_" * (len(escape[0]) > 1), text[: limits.FIELD_CHARACTERS].strip()
    )


def _doi_in_link(link: str) -> str:
    doi = _PAGE_OF_WORK.sub("", _END_OF_LINK.split(doi_in(link))[0])
    return doi_in(_PREPRINT_VERSION.sub(r"\1", doi))


def _only_doi(remark: str) -> str:
    words = (word for word in remark.split() if "10." in word)
    dois = {_doi_in_link(word) if "://" in word else doi_in(word) for word in words} - {""}
    return dois.pop() if len(dois) == 1 else ""


def _about_this_work(note: str) -> Iterator[str]:
    """A note's lines up to where it turns to another work, and labelled lines after that."""
    turned, previous = False, ""
    for line in _REFERENCE_LIST.split(note[: limits.FIELD_CHARACTERS])[0].splitlines():
        if line.startswith(ID_LABEL):
            continue
        own, *others = _OTHER_WORK.split(line, maxsplit=1)
        if not turned or (_LABELLED.match(line) and not previous.rstrip().endswith(":")):
            # A word of the DOI itself, as in 10.3390/data5010001, turns nothing.
            yield own + (line[len(own) :].split()[0] if others and own[-1:] in ("/", ".") else "")
        turned, previous = turned or bool(others), line
