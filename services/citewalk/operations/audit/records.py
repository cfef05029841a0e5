"""Checks each reference against its record: retracted, published, mismatch and unmatched."""

import re
from collections.abc import Iterator, Sequence

from citewalk.core.entry import Entry
from citewalk.corpus.arrays import numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.documents.bibliography.comparison import ComparableEntry, Comparison
from citewalk.documents.bibliography.kinds import is_publisher
from citewalk.documents.bibliography.matching import PREPRINT_DOI, YEARS_TO_PUBLISH
from citewalk.documents.export.types import is_preprint
from citewalk.operations.audit.references import Reference, papers_of
from citewalk.operations.messages.audit import NOT_ON_OPENALEX, AuditRequest, Finding
from citewalk.operations.messages.recommend import Paper
from citewalk.operations.resolve import Outcome
from citewalk.text.fields import without_namesake_number

NAMES_SHOWN = 4
_FIND_IT = (
    "Find the work itself, and check the entry. OpenAlex lacks many books, reports and "
    "web pages, but an article that it lacks may be mistyped or may not exist."
)
_SAYS_PREPRINT = re.compile(r"rxiv|\bcorr\b|\bssrn\b|\bpreprint\b", re.IGNORECASE)
_SAYS_PUBLISHED = re.compile(
    r"\b(?:In:? |Proc|pp\.|pages \d)|\d ?[(:,] ?\d++[-\u2013)]|\d \(\d{4}\) \d"
)
# A corpus from arXiv may have a subject as a venue, and one mined from references any place at all.
_NO_VENUE = re.compile(
    r"^[a-z\d -]*+(?:\.[\w-]++)?$|(?i:openai|openreview|blog|github|hugging|report|thesis|http"
    r"|submitted|under review|^(?:jan|febr)uary|^(?:march|april|may|june|july|august|\w+ber)$)"
)


def findings(
    snapshot: Snapshot, request: AuditRequest, references: Sequence[Reference]
) -> Iterator[Finding]:
    asked_online = set(request.not_on_openalex)
    for place, it in enumerate(references):
        if not it.outcome:
            continue
        versions = [] if it.paper is None else _versions(snapshot, it.paper)
        if it.entry.retracted or any(paper.retracted for paper in versions):
            yield _retracted(it, [paper for paper in versions if paper.retracted])
        if it.outcome.named:
            yield _wrong_identifier(snapshot, it, it.outcome)
            # An invented reference often has a real paper's DOI.
            if it.paper is None and place in asked_online:
                yield it.finding("unmatched", NOT_ON_OPENALEX, _FIND_IT)
        elif not versions:
            yield _unmatched(snapshot, it, it.outcome, place in asked_online)
        elif faults := list(_faults(it.entry, it.outcome, versions)):
            remedy = "Check the entry against the paper itself, since records have errors too."
            yield it.finding("mismatch", " ".join(faults), remedy, versions[:1])
        yield from _published(it, versions)


def _versions(snapshot: Snapshot, paper: int) -> list[Paper]:
    """The paper itself comes first."""
    others = snapshot.with_versions(numbers([paper])).tolist()
    return papers_of(snapshot, dict.fromkeys([paper, *others]))


def _retracted(it: Reference, papers: list[Paper]) -> Finding:
    source = "Its record" if papers else "Your own entry"
    remedy = "Cite another source, or say in the text that it was retracted."
    return it.finding("retracted", f"{source} marks it as retracted.", remedy, papers)


def _wrong_identifier(snapshot: Snapshot, it: Reference, outcome: Outcome) -> Finding:
    named = papers_of(snapshot, outcome.named[:1])
    meant = papers_of(snapshot, [] if it.paper in (None, *outcome.named) else [it.paper or 0])
    other = named[0].title or named[0].id
    evidence = f"{outcome.how[0].upper()}{outcome.how[1:]}, \u201c{other}\u201d."
    if meant and meant[0].doi and it.entry.doi:
        return it.finding("mismatch", evidence, f"Change it to {meant[0].doi}.", meant + named)
    remedy = "Correct it, or the rest of the entry if you meant that paper."
    return it.finding("mismatch", evidence, remedy, meant + named)


def _unmatched(snapshot: Snapshot, it: Reference, outcome: Outcome, is_online: bool) -> Finding:
    similar = papers_of(snapshot, outcome.papers[:3])
    if outcome.status == "ambiguous":
        asked = "OpenAlex was asked too" if is_online else "only the corpus was asked"
        evidence = f"No record is surely this work, and {asked}."
        remedy = "If you mean a similar one, give the entry its DOI, authors and year."
    elif is_online:
        evidence, remedy = NOT_ON_OPENALEX, _FIND_IT
    else:
        evidence = "It is not in the corpus, and only the corpus was asked."
        remedy = "That says nothing against it. To check it, audit with a harvest from OpenAlex."
    return it.finding("unmatched", evidence, remedy, similar)


def _faults(entry: Entry, outcome: Outcome, versions: list[Paper]) -> Iterator[str]:
    """How the entry differs from the record, unless some version of the work agrees with it."""
    own, paper = ComparableEntry(entry), versions[0]
    records = [it.as_entry() for it in versions]
    compared = [(own.by_title(it) or own.without_title(it), it) for it in records]
    if outcome.how != "DOI" and _has_other_doi(entry, records):
        yield f"Its DOI is {entry.doi}, and the record's is {paper.doi}."
    is_named = outcome.how in ("DOI", "PMID", "id")
    if (is_named or not _may_be_reissue(entry, *compared[0])) and all(
        _has_other_year(entry, *pair) for pair in compared
    ):
        yield f"Its year is {compared[0][0].year}, and the record's is {paper.year}."
    if all(_has_other_authors(entry, it) for it, _ in compared):
        names = ", ".join(map(without_namesake_number, paper.authors[:NAMES_SHOWN]))
        more = " and others" * (len(paper.authors) > NAMES_SHOWN)
        yield f"Its authors differ from the record's, who are {names.rstrip('.')}{more}."


def _has_other_doi(entry: Entry, records: list[Entry]) -> bool:
    if not entry.doi or not records[0].doi or is_preprint(records[0]):
        return False
    own, *others = (it.doi.replace("-", "") for it in (entry, *records) if it.doi)
    # A printed DOI may have lost its end, or a hyphen, where its line was broken.
    is_alike = any(it == own or (entry.text and it.startswith(own)) for it in others)
    return not is_alike and not re.match(PREPRINT_DOI, entry.doi)


def _may_be_reissue(entry: Entry, it: Comparison, record: Entry) -> bool:
    """Books have editions, and papers are reprinted or extended under the same title."""
    if "book" in (entry.type, record.type) or any(is_publisher(it.venue) for it in (entry, record)):
        return True
    if not record.venue:
        return not (record.arxiv or entry.volume)
    return bool(entry.venue or entry.text) and not (it.same_venue or it.same_pages)


def _has_other_year(entry: Entry, it: Comparison, record: Entry) -> bool:
    """One year off is usual, since a paper is online before its issue, and a preprint earlier."""
    if not (it.year and record.year):
        return False
    later = YEARS_TO_PUBLISH if record.arxiv or is_preprint(record) else 1
    earlier = YEARS_TO_PUBLISH if _cites_preprint(entry) or is_preprint(record) else 1
    return not -earlier <= it.year - record.year <= later


def _has_other_authors(entry: Entry, it: Comparison) -> bool:
    """The names in a formatted reference are less surely read."""
    if not it.authors or (not entry.authors and it.title.letters == ""):
        return False
    return max(it.authors) <= 0.5 if entry.authors else max(it.authors) < 0.5 and bool(it.year)


def _cites_preprint(entry: Entry) -> bool:
    if entry.doi and not re.match(PREPRINT_DOI, entry.doi):
        return False
    if entry.text:
        details = entry.text.replace(entry.title, "") if entry.title != entry.text else entry.text
        return bool(_SAYS_PREPRINT.search(details)) and not _SAYS_PUBLISHED.search(details)
    # A bare identifier does not say how the work is cited.
    return bool(entry.title) and is_preprint(entry)


def _published(it: Reference, versions: list[Paper]) -> Iterator[Finding]:
    records = ((paper, paper.as_entry()) for paper in versions)
    published = [paper for paper, record in records if _is_published(record)]
    if published and _cites_preprint(it.entry):
        paper = published[0]
        where = f" in {paper.venue.rstrip('.')}" if paper.venue else ""
        doi = f" as {paper.doi}" if paper.doi and not re.match(PREPRINT_DOI, paper.doi) else ""
        evidence = f"You cite the preprint, and it has appeared{where}{doi}."
        yield it.finding("published", evidence, "Cite the published version.", [paper])


def _is_published(record: Entry) -> bool:
    has_venue = not _NO_VENUE.search(record.venue)
    has_doi = bool(record.doi) and not re.match(PREPRINT_DOI, record.doi)
    return not is_preprint(record) and (has_venue or has_doi)
