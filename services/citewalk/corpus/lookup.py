"""Finding a paper by its id or DOI."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from citewalk.corpus.snapshot import Snapshot

DOI_PREFIX = r"^(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|doi:?\s*)"
"""What may stand before a lower-cased DOI. The builder strips the same."""


def find_papers(snapshot: Snapshot, identifiers: Sequence[str]) -> list[int | None]:
    """Each paper's number, or None. An id must match exactly; a DOI may be a URL, in any case."""
    identifiers = [identifier.strip() for identifier in identifiers]
    by_id = snapshot.ids.find(snapshot.array("ids.order"), identifiers)
    return [
        _find_doi(snapshot, identifier) if paper is None else paper
        for identifier, paper in zip(identifiers, by_id, strict=True)
    ]


def _find_doi(snapshot: Snapshot, identifier: str) -> int | None:
    doi = re.sub(DOI_PREFIX, "", identifier.lower())
    spellings = [doi]
    # As pasted: inside a publisher's URL, or with the sentence's punctuation.
    if inner := re.search(r"10\.\d{4,9}/\S+", unquote(doi).lower()):
        spellings += [inner[0], inner[0].rstrip(".,;"), re.split("[?#]", inner[0])[0]]
    found = snapshot.dois.find(snapshot.array("dois.order"), spellings)
    return next((paper for paper in found if paper is not None), None)
