"""Finding a paper by its id, DOI, arXiv id or PMID."""

import re
from collections.abc import Sequence

from citewalk.core.errors import NotFoundError
from citewalk.core.validation import some_of
from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.text.identifiers import ARXIV_DOI_PREFIX, find_arxiv, find_pmid, possible_dois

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
    dois = [re.sub(DOI_PREFIX, "", identifier.lower()), *possible_dois(identifier)]
    work = _OPENALEX.fullmatch(identifier.lower())
    ids = [work[1].upper()] if work else []
    names = [identifier]
    if arxiv := find_arxiv(identifier):
        names.append(f"arxiv:{arxiv}")
    if pmid := find_pmid(identifier):
        names.append(f"pmid:{pmid}")
    paper = _first_known(snapshot, list(dict.fromkeys(dois)), ids, names)
    if paper is None and arxiv:
        # A corpus may have the id only within a DOI, or as the paper's own id.
        return _first_known(snapshot, [ARXIV_DOI_PREFIX + arxiv], [arxiv, f"arxiv:{arxiv}"], [])
    return paper


def _first_known(
    snapshot: Snapshot, dois: list[str], ids: list[str], aliases: list[str]
) -> int | None:
    ids = [*ids, *(f"doi:{doi}" for doi in dois)]
    rows = snapshot.aliases.find(None, [*aliases, *ids])
    found = [
        *snapshot.dois.find(snapshot.array("dois.order"), dois),
        *snapshot.ids.find(snapshot.array("ids.order"), ids),
        *(int(snapshot.array("aliases.papers")[row]) for row in rows if row is not None),
    ]
    return next((paper for paper in found if paper is not None), None)
