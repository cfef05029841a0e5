"""Finds the paper that each of a manuscript's entries means, even where the entry has a fault."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from citewalk._native import Deadline
from citewalk.core.entry import Bibliography, Entry
from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.documents.bibliography.comparison import ComparableEntry
from citewalk.documents.bibliography.matching import YEARS_TO_PUBLISH
from citewalk.documents.bibliography.titles import Similarity
from citewalk.operations.messages.audit import GAP, AuditRequest, Finding
from citewalk.operations.messages.recommend import Paper
from citewalk.operations.resolve import Outcome, match_entry
from citewalk.operations.results.papers import records


@dataclass(frozen=True)
class Reference:
    """An entry, in the order of the request's bibliographies, and what became of it."""

    entry: Entry
    file: str
    is_cited: bool
    outcome: Outcome | None = None
    """None for an entry of a .bib file that the draft does not cite, and so does not print."""
    paper: int | None = None

    @property
    def is_checked(self) -> bool:
        return self.outcome is not None

    def finding(
        self, kind: str, evidence: str, remedy: str, papers: Sequence[Paper] = ()
    ) -> Finding:
        entry = self.entry
        return Finding(
            kind=kind,
            key=entry.key,
            file=self.file,
            line=entry.line,
            subject=entry.title or entry.text or entry.doi or entry.arxiv or entry.pmid or entry.id,
            evidence=evidence,
            remedy=remedy,
            papers=list(papers),
        )


def printed_entries(request: AuditRequest) -> dict[int, Entry]:
    """The entries that an audit checks, by their places."""
    entries = [entry for it in request.bibliographies for entry in it.entries]
    cited = _are_cited(request, entries)
    return {place: it for place, it in enumerate(entries) if _is_printed(it, cited[place])}


def _are_cited(request: AuditRequest, entries: Iterable[Entry]) -> list[bool]:
    keys = {it.key.casefold() for it in request.citations} - {GAP}
    return [not keys or "*" in keys or not it.key or it.key.casefold() in keys for it in entries]


def _is_printed(entry: Entry, is_cited: bool) -> bool:
    """A formatted reference stands in the manuscript, whether or not it is cited."""
    return is_cited or bool(entry.text)


def references_of(
    snapshot: Snapshot, request: AuditRequest, read: Sequence[Bibliography], deadline: Deadline
) -> list[Reference]:
    entries = [(entry, it.name) for it in read for entry in it.entries]
    references = []
    for (entry, file), is_cited in zip(
        entries, _are_cited(request, (entry for entry, _ in entries)), strict=True
    ):
        outcome = match_entry(snapshot, entry, deadline) if _is_printed(entry, is_cited) else None
        references.append(
            Reference(entry, file, is_cited, outcome, outcome and _meant(snapshot, outcome))
        )
    return references


def papers_of(snapshot: Snapshot, papers: Iterable[int]) -> list[Paper]:
    return records(snapshot, Sparse.zeros(numbers(papers)))


def _meant(snapshot: Snapshot, outcome: Outcome) -> int | None:
    """An ambiguous entry means a paper that has its very title, and only one other fault."""
    if outcome.status != "ambiguous":
        return next(iter(outcome.papers), None)
    [paper] = papers_of(snapshot, outcome.papers[:1])
    it = ComparableEntry(outcome.entry).by_title(paper.as_entry())
    if not it or it.similarity < Similarity.TYPO or it.is_other_kind or it.title.is_stock:
        return None
    # Elsewhere, and much later or by other people, it is a reprint or another work of that name.
    has_venues = paper.venue and (outcome.entry.venue or outcome.entry.text)
    is_late = (it.years_apart or 0) > YEARS_TO_PUBLISH
    if has_venues and not it.same_venue and (is_late or (it.authors and max(it.authors) < 0.5)):
        return None
    return outcome.papers[0]
