"""Finds a work's own identifiers, in whichever field a tool has put them."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from citewalk.core import limits
from citewalk.text.identifiers import find_arxiv, find_doi, find_pmid, is_link, possible_dois

ID_LABEL = "Citewalk ID"

_CORPUS_ID = re.compile(rf"^{ID_LABEL}: (\S++)", re.MULTILINE)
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
    links = [_cut(link) for link in links if link]
    remarks = [_cut(remark) for note in notes for remark in _about_this_work(note)]
    # In these places a bare number could be anything.
    named = [text for text in (*links, *remarks, venue) if re.search("[A-Za-z]", text)]
    doi_field = _cut(doi)
    doi = _first(doi_in, [doi_field, *links]) or _first(_only_doi, remarks)
    arxiv = _first(find_arxiv, [_unbraced(text) for text in (_cut(arxiv), doi_field, doi, *named)])
    pmid = _first(find_pmid, [_unbraced(_cut(pmid)).removesuffix(".0"), *named])
    if labelled_id := _CORPUS_ID.search("\n".join(notes)):
        return Identifiers(unquote(labelled_id[1]), doi, arxiv, pmid)
    # A page whose DOI is only likely stands as the id, so that no DOI is made up.
    page = "" if doi or arxiv or pmid else _first(_page_with_doi, [doi_field, *links])
    return Identifiers(page, doi, arxiv, pmid)


def doi_in(text: str) -> str:
    doi = find_doi(text) or ""
    return doi if doi.isprintable() and " " not in doi else ""


def quoted_id(identifier: str) -> str:
    """The id as one word that every format can hold. `unquote` gives it back."""
    return quote(identifier, safe="/:()+=,;")


def _first(find: Callable[[str], str | None], texts: Iterable[str]) -> str:
    return next(filter(None, map(find, filter(None, texts))), "")


def _cut(text: str) -> str:
    return text[: limits.FIELD_CHARACTERS].strip()


def _unbraced(text: str) -> str:
    return text.replace("{", "").replace("}", "")


def _page_with_doi(link: str) -> str:
    return link if is_link(link) and link.isprintable() and possible_dois(link) else ""


def _only_doi(remark: str) -> str:
    dois = {doi_in(word) for word in remark.split() if "10." in word} - {""}
    return doi_in(remark) if len(dois) <= 1 else ""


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
