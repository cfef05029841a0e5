"""Maps a table's header to known columns, and parses ids, names and lists in its cells."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import msgspec

from citewalk.ingest import details
from citewalk.ingest.values import arxiv_of, doi_of, pmid_of, require_utf8, split_names, text_of

# Where a table has several of a column's synonyms, the earliest here wins.
_SYNONYMS = {
    "citing": "citing citingid citingpaper citingpaperid citingdoi citingpmid citer fromnodeid "
    "from fromid src sourceid source paperid id",
    "cited": "cited citedid citedpaper citedpaperid citeddoi citedpmid citee tonodeid to toid dst "
    "targetid target paperreferenceid referenceid referencedid refid",
    "citing_date": "creation citingpublicationdate citingdate citingyear",
    "cited_date": "citedpublicationdate citeddate citedyear",
    "id": "id paperid workid articleid documentid identifier key eid",
    "title": "title papertitle articletitle documenttitle displayname",
    "year": "year publicationyear pubyear yearpublished",
    "date": "date publicationdate pubdate datepublished published",
    "authors": "authors author authornames authorfullnames creators",
    "venue": "venue journal journalname sourcetitle publicationtitle containertitle booktitle "
    "conference",
    "keywords": "keywords keyword authorkeywords tags",
    "fields": "fieldsofstudy fieldofstudy fields field fos",
    "references": "references referenceids refs referencedworks cites",
    "doi": "doi",
    "arxiv": "arxiv arxivid",
    "pmid": "pmid pubmedid",
    "abstract": "abstract abstractnote summary",
    "body": "body fulltext",
    "retracted": "retracted isretracted",
}
_DETAILS = {
    column: f"{column} {others}".replace("_", "") for column, others in details.SYNONYMS.items()
}
# Beside Zotero's "Item Type" or a "Document Type", a plain "Type" is something else.
_DETAILS["type"] = _DETAILS["type"].removeprefix("type ") + " type"
_DETAILS["worldwide_citations"] += " citedby timescitedalldatabases"
_REMOVALS = {
    "deleted": "deleted isdeleted",
    "merged_into": "mergedinto mergeinto mergeintoid",
}
_OF_CITATIONS = ("citing", "cited", "citing_date", "cited_date")
_NAMING = {"id", "doi", "arxiv", "pmid"}
_SCHEME = re.compile(
    r"(?:omid|meta|doi|pmid|pmcid|arxiv|openalex|isbn|issn|wikidata|url):\S+", re.I
)
_WHOLE_DOI = re.compile(r"(?:(?:https?://)?(?:dx\.)?doi\.org/|doi: ?)?10\.\d+[./]\S+", re.I)
_LABELLED_ID = re.compile(r"\w++:\S")
_LIST = msgspec.json.Decoder(list[str | int | float | None])


class Identity(NamedTuple):
    id: str
    doi: str | None = None
    arxiv: str | None = None
    pmid: str | None = None


def columns_of(header: Sequence[str], *, correcting: bool = False) -> dict[str, int]:
    """Where each known column is. Empty unless this heads a table of papers or of citations."""
    names = bare_names(header)
    found = _places(names, _SYNONYMS)
    # In a table of papers, "cited" is a count.
    if {"citing", "cited"} <= found.keys() and not (
        "title" in found and names[found["citing"]] in ("id", "paperid", "source", "sourceid")
    ):
        return {column: found[column] for column in _OF_CITATIONS if column in found}
    papers = {column: place for column, place in found.items() if column not in _OF_CITATIONS}
    further = _places(names, _DETAILS | _REMOVALS if correcting else _DETAILS)
    # A name and one detail describe no paper, but can correct one.
    if len(papers | further if correcting else papers) > 1 and papers.keys() & {"title", *_NAMING}:
        return papers | further
    return {}


def bare_names(header: Sequence[str]) -> list[str]:
    """The column names in lower case, without spaces or punctuation."""
    return [re.sub(r"[\W_]", "", name.lower()) for name in header]


def _places(names: list[str], synonyms: dict[str, str]) -> dict[str, int]:
    return {
        column: names.index(name)
        for column, spellings in synonyms.items()
        if (name := next((it for it in spellings.split() if it in names), None))
    }


@lru_cache(maxsize=1 << 16)
def identity_of(cell: str) -> Identity:
    """Parse an id cell: a plain id, a DOI, or OpenCitations' `omid:br/1 doi:10.1/a pmid:7`."""
    if (number := cell.removesuffix(".0")).isdigit():
        return Identity(number)
    if _WHOLE_DOI.fullmatch(cell) and (doi := doi_of(cell)):
        return Identity(f"doi:{doi}", doi, arxiv_of(doi))
    words = cell.split()
    if not all(map(_SCHEME.fullmatch, words)):
        return Identity(cell.removeprefix("https://openalex.org/"))
    ids = {scheme.lower(): value for scheme, _, value in (it.partition(":") for it in words[::-1])}
    doi, pmid = doi_of(ids.get("doi")), pmid_of(ids.get("pmid"))
    # OpenCitations' index may give nothing but its own id, so that one has to be the paper's.
    omid = ids.get("omid") or ids.get("meta")
    chosen = f"omid:{omid}" if omid else f"doi:{doi}" if doi else f"pmid:{pmid}" if pmid else None
    arxiv = arxiv_of(ids.get("arxiv")) or arxiv_of(doi)
    return Identity(chosen or ids.get("openalex") or words[0], doi, arxiv, pmid)


def without_ids(cell: str) -> tuple[str, str | None]:
    """The name and the id in `Li, Ann [orcid:0000-0001 omid:ra/1]`."""
    # A DOI may hold a bracket, but no space.
    start = cell.rfind(" [") + 1 or cell.find("[")
    ids = cell[start + 1 : -1].split()
    if start < 0 or not cell.endswith("]") or not all(map(_LABELLED_ID.match, ids)):
        return cell, None
    # OpenCitations gives a person without an ORCID a new id of its own for each paper.
    lasting = (
        it for scheme in ("orcid:", "omid:br", "issn:") for it in ids if it.startswith(scheme)
    )
    return cell[:start].removesuffix(" "), next(lasting, None)


def items_of(cell: str) -> list[str]:
    if (written := _written_list(cell)) is not None:
        return written
    # Old DOIs of Wiley's end in ";2-X", and some hold a comma.
    gap = (
        r";(?!2-[\w#]\b)|\|"
        if ";" in cell or "|" in cell
        else r",(?:\s|(?=10\.))"
        if cell.startswith("10.")
        else ","
    )
    return list(filter(None, map(text_of, re.split(gap, cell))))


def authors_of(cell: str) -> list[str]:
    if (written := _written_list(cell)) is not None:
        return written
    if ";" in cell or "|" in cell or cell.endswith("]"):
        return split_names(cell.replace("|", ";") + ";")
    return [name for piece in re.split(r",? (?:and|&) ", cell) for name in _between_commas(piece)]


def _between_commas(text: str) -> list[str]:
    """`Li, Ann` and `van Dam, A.` are one person. `Ann Li, Bo Wu` and `Li, A., Wu, B.` are two."""
    pieces = split_names(text)
    names: list[str] = []
    for piece in pieces:
        only_initials = not any(map(str.islower, piece)) and all(
            len(word) <= 2 for word in re.findall(r"\w+", piece)
        )
        is_pair = len(pieces) == 2 and any(" " not in it for it in pieces)
        if names and "," not in names[-1] and (only_initials or is_pair):
            names[-1] += f", {piece}"
        else:
            names.append(piece)
    return names


def _written_list(cell: str) -> list[str] | None:
    """The items of a cell that holds a JSON or Python list, and None for any other cell."""
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(msgspec.DecodeError):
            return list(filter(None, map(text_of, _LIST.decode(cell))))
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return list(map(require_utf8, filter(None, map(text_of, ast.literal_eval(cell)))))
    return None
