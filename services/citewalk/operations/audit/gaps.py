"""Reports the placeholders that a draft still has."""

from collections.abc import Iterator
from pathlib import Path

from citewalk.documents.manuscripts.files import unit_of
from citewalk.operations.messages.audit import GAP, AuditRequest, DraftCitation, Finding

PLACES_SHOWN = 5


def findings(request: AuditRequest) -> Iterator[Finding]:
    """In a PDF, a question mark is all that is left of an undefined key."""
    for it in request.citations:
        if it.key == GAP and _unit(it) == "page":
            yield Finding(
                kind="undefined",
                key=GAP,
                file=it.file,
                line=it.line,
                evidence="A placeholder is printed here, as LaTeX does for a key with no entry.",
                remedy="Cite a paper or correct the key in the source, and compile it again.",
            )


def notices(request: AuditRequest) -> list[str]:
    gaps = [it for it in request.citations if it.key == GAP and _unit(it) != "page"]
    if not gaps:
        return []
    places = [*dict.fromkeys(f"{it.file} {_unit(it)} {it.line or 1}".strip() for it in gaps)]
    shown = ", ".join(places[:PLACES_SHOWN]) + " and elsewhere" * (len(places) > PLACES_SHOWN)
    return [f"The draft still has {len(gaps):,} gap{'s' * (len(gaps) > 1)} to fill: {shown}."]


def _unit(gap: DraftCitation) -> str:
    return unit_of(Path(gap.file))
