"""Finding a paper by its id, DOI, arXiv id or PMID."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from citewalk.core.errors import NotFoundError
from citewalk.core.validation import some_of
from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.text.fields import find_arxiv, find_doi, find_pmid

DOI_PREFIX = r"^(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|doi:?\s*)"
"""What may stand before a lower-cased DOI. The builder strips the same."""

_OPENALEX = re.compile(r"(?:(?:https?://)?(?:api\.)?openalex\.org/(?:works/)?)?(w\d+)")


def find_papers(snapshot: Snapshot, identifiers: Sequence[str]) -> list[int | None]:
    """Each paper's number, or None. An id must match exactly; the others may be in any form."""
    identifiers = [identifier.strip() for identifier in identifiers]
    by_id = snapshot.ids.find(snapshot.array("ids.order"), identifiers)
    return [
        _find_otherwise(snapshot, identifier) if paper is None else paper
        for identifier, paper in zip(identifiers, by_id, strict=True)
    ]


def require_papers(snapshot: Snapshot, identifiers: Sequence[str], called: str) -> Numbers:
    found = find_papers(snapshot, identifiers)
    if absent := [name for name, paper in zip(identifiers, found, strict=True) if paper is None]:
        raise NotFoundError(f"{called} not in the corpus: {some_of(absent)}.")
    return numbers(paper for paper in found if paper is not None)


def _find_otherwise(snapshot: Snapshot, identifier: str) -> int | None:
    dois, names = list(_dois(identifier)), [identifier]
    if arxiv := find_arxiv(identifier):
        names.append(f"arxiv:{arxiv}")
    if pmid := find_pmid(identifier):
        names.append(f"pmid:{pmid}")
    work = _OPENALEX.fullmatch(identifier.lower())
    works = [work[1].upper()] if work else []
    aliases = snapshot.aliases.find(None, [*names, *works, *(f"doi:{doi}" for doi in dois)])
    found = [
        *snapshot.dois.find(snapshot.array("dois.order"), dois),
        *snapshot.ids.find(snapshot.array("ids.order"), [*works, *(f"doi:{it}" for it in dois)]),
        *(int(snapshot.array("aliases.papers")[it]) for it in aliases if it is not None),
    ]
    return next((paper for paper in found if paper is not None), None)


def _dois(identifier: str) -> Iterator[str]:
    doi = re.sub(DOI_PREFIX, "", identifier.lower())
    yield doi
    # As pasted: inside a publisher's URL, or with the sentence's punctuation.
    if inner := re.search(r"10\.\d{4,9}/\S+", unquote(doi).lower().replace("\\_", "_")):
        yield inner[0]
        yield find_doi(inner[0]) or inner[0]
        yield re.sub(r"(?:v\d+)?(?:[/.](?:full|abstract|pdf|meta))*(?:[?#].*)?$", "", inner[0])
