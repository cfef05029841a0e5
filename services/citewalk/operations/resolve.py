"""Matches a bibliography's entries to papers: by identifier, then by title, authors and year."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from citewalk import _native
from citewalk.core import limits
from citewalk.core.entry import Bibliography, Entry
from citewalk.core.validation import check_range, some_of
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.documents.bibliography.matching import (
    Status,
    contradicts,
    has_title_of,
    has_volume_and_page,
    lacks_title,
    match_among,
    similar_titles,
)
from citewalk.documents.bibliography.problems import problem_notices
from citewalk.documents.bibliography.venues import YEAR, without_links
from citewalk.operations.messages.catalog import Match, Resolution, ResolveRequest
from citewalk.operations.results.papers import as_entries, records
from citewalk.text.folding import fold

CANDIDATES = 12
CANDIDATES_WITHOUT_TITLE = 30
NAMES_SHOWN = 5
_DETAILS = ("type", "volume", "pages")


class Outcome(NamedTuple):
    """What one entry matched, as paper numbers, and on what evidence."""

    entry: Entry
    status: Status
    papers: Sequence[int] = ()
    """The match, or the candidates."""
    how: str = ""
    named: Sequence[int] = ()
    """What its identifiers name, if the rest of it describes something else."""

    @property
    def name(self) -> str:
        entry = self.entry
        return entry.key or entry.title or entry.text or _identifier(entry) or f"line {entry.line}"


def _identifier(entry: Entry) -> str:
    return entry.doi or entry.arxiv or entry.pmid or entry.id


def resolve(snapshot: Snapshot, request: ResolveRequest, deadline: _native.Deadline) -> Resolution:
    with blaming_damage(snapshot):
        outcomes, problems = match_all(snapshot, request.bibliographies, deadline)
        found = numbers({paper for outcome in outcomes for paper in outcome.papers})
        papers = dict(zip(found.tolist(), records(snapshot, Sparse.zeros(found)), strict=True))
        work_ids = dict(zip(papers, snapshot.ids.take(snapshot.works[found]), strict=True))
    matches = []
    for entry, status, candidates, how, _ in outcomes:
        paper = papers[candidates[0]] if status == "matched" else None
        matches.append(
            Match(
                key=entry.key or ("" if entry.title or entry.text else _identifier(entry)),
                title=entry.title or entry.text,
                id=paper.id if paper else None,
                status=status,
                how=how,
                line=entry.line,
                retracted=entry.retracted or bool(paper and paper.retracted),
                paper=paper,
                work=work_ids[candidates[0]] if paper else "",
                candidates=[] if paper else [papers[it] for it in candidates],
                entry=None if paper else entry,
            )
        )
    return Resolution(snapshot=snapshot.id, entries=matches, notices=problems)


def match_all(
    snapshot: Snapshot, bibliographies: Sequence[Bibliography], deadline: _native.Deadline
) -> tuple[list[Outcome], list[str]]:
    """Each entry's outcome, and notices of what could not be read."""
    read = read_all(bibliographies)
    outcomes = [match_entry(snapshot, entry, deadline) for it in read for entry in it.entries]
    return outcomes, problem_notices(read)


def read_all(bibliographies: Sequence[Bibliography]) -> list[Bibliography]:
    """The bibliographies, with entries in place of any content."""
    read: list[Bibliography] = []
    for bibliography in bibliographies:
        if bibliography.content:
            from citewalk.documents.bibliography.readers import parse_bibliography

            bibliography = parse_bibliography(bibliography.content, bibliography.name or "The file")
        read.append(bibliography)
        check_range("The number of entries", sum(len(it.entries) for it in read), 0, limits.ENTRIES)
    return read


def summary(outcomes: Sequence[Outcome]) -> list[str]:
    """Notices that count the matches, and name entries that are unmatched or retracted."""
    counts = Counter(outcome.status for outcome in outcomes)
    notice = f"Matched {counts['matched']:,} of {len(outcomes):,} entries."
    for status, label in (("ambiguous", "Ambiguous"), ("not_found", "Not in the corpus")):
        if names := [outcome.name for outcome in outcomes if outcome.status == status]:
            notice += f" {label} ({len(names):,}): {some_of(names, NAMES_SHOWN)}."
    if counts["matched"] < len(outcomes):
        notice += " `citewalk resolve` reports on each."
    retracted = [outcome.name for outcome in outcomes if outcome.entry.retracted]
    flagged = [f"Retracted, by the bibliography's word: {some_of(retracted)}."] * bool(retracted)
    return [notice, *flagged] if outcomes else []


def match_entry(snapshot: Snapshot, entry: Entry, deadline: _native.Deadline) -> Outcome:
    deadline.check()
    identifiers = {
        "DOI": entry.doi,
        "arXiv id": entry.arxiv and f"arxiv:{entry.arxiv}",
        "PMID": entry.pmid and f"pmid:{entry.pmid}",
        "id": entry.id,
    }
    given = {kind: value for kind, value in identifiers.items() if value}
    if entry.id and snapshot.ids.find(snapshot.array("ids.order"), [entry.id]) != [None]:
        given = {"id": entry.id} | given
    named = [
        (kind, paper, _papers(snapshot, numbers([paper]))[0])
        for kind, paper in zip(given, find_papers(snapshot, list(given.values())), strict=True)
        if paper is not None
    ]
    for kind, paper, record in named:
        if has_title_of(entry, record) or (kind == "id" and not contradicts(entry, record)):
            return Outcome(entry, "matched", [paper], kind)

    found = _by_description(snapshot, entry)
    works = snapshot.works
    is_described = found.status == "matched" or _is_title_of(snapshot, entry, found.papers[:1])
    for kind, paper, record in named:
        is_rivalled = is_described and works[found.papers[0]] != works[paper]
        if not is_rivalled and not contradicts(entry, record):
            return Outcome(entry, "matched", [paper], kind)
    if not named or (found.status == "matched" and _is_cut_short(snapshot, entry, found.papers[0])):
        return found
    others = [paper for _, paper, _ in named]
    papers = list(dict.fromkeys([*found.papers, *others]))
    return Outcome(
        entry, "ambiguous", papers, f"its {named[0][0]} is that of another paper", others
    )


def _is_title_of(snapshot: Snapshot, entry: Entry, papers: Sequence[int]) -> bool:
    """Whether what could be a remark beside an identifier is the title of one of these papers."""
    is_remark = bool(entry.text) and entry.text.startswith(entry.title) and not entry.authors
    return is_remark and any(has_title_of(entry, it) for it in _papers(snapshot, numbers(papers)))


def _is_cut_short(snapshot: Snapshot, entry: Entry, paper: int) -> bool:
    """The start of a chapter's DOI can be that of its book."""
    return bool(entry.doi) and snapshot.dois.take(numbers([paper]))[0].startswith(entry.doi)


def _by_description(snapshot: Snapshot, entry: Entry) -> Outcome:
    def among(candidates: Numbers) -> Outcome:
        works = snapshot.works[candidates].tolist()
        status, indexes, how = match_among(entry, _papers(snapshot, candidates), works)
        return Outcome(entry, status, candidates[list(indexes)].tolist(), how)

    # A venue's words would bring in papers that have them in their titles.
    start = "".join(entry.text.partition(entry.title)[:2]) if entry.title else entry.text
    candidates = _by_words(snapshot, entry, start, len(entry.title))
    if (found := among(candidates)).status == "matched":
        return found
    # The title was only a guess, and the corpus may not have the paper's.
    more = _by_words(snapshot, entry, entry.text).tolist() if start != entry.text else []
    more += _untitled(snapshot, entry).tolist() if has_volume_and_page(entry) else []
    if not {*more} <= {*candidates.tolist()}:
        found = among(numbers(dict.fromkeys([*candidates.tolist(), *more])))
    if found.status != "matched" and lacks_title(entry):
        by_authors = _by_authors(snapshot, entry, entry.text)
        others = among(_native.top(by_authors, CANDIDATES_WITHOUT_TITLE, numbers([]))[0])
        return others if others.papers else found
    return found


def _papers(snapshot: Snapshot, papers: Numbers) -> list[Entry]:
    described = zip(as_entries(snapshot, papers), snapshot.details(papers), strict=True)
    return [
        replace(it, **{name: more.get(name, "") for name in _DETAILS}) for it, more in described
    ]


def _by_words(snapshot: Snapshot, entry: Entry, text: str, length: int | None = None) -> Numbers:
    """The papers that share most of the words and names, preferring titles of about this length."""
    if not (entry.title or entry.text):
        return numbers([])
    title_index = snapshot.title_index
    names = [word for word in fold(" ".join(entry.authors[:4])).split() if len(word) > 1]
    words = title_index.weighted([*fold(without_links(text) or entry.title).split(), *names])
    found = title_index.having(words, share=0.5)
    if length is not None:
        excess = np.abs(np.log((title_index.title_bytes(found.numbers) + 5) / (length + 5)))
        found = found.scaled(1 - 0.1 * excess.clip(max=2))
    best = _native.top(found, CANDIDATES, numbers([]))[0]
    return best[similar_titles(entry, snapshot.titles.take(best))]


def _untitled(snapshot: Snapshot, entry: Entry) -> Numbers:
    """The papers without a title that have the entry's names, and its year."""
    found = _by_authors(snapshot, entry, entry.text.partition(entry.title or " ")[0]).numbers
    return numbers(found[snapshot.title_index.title_bytes(found) == 0][:CANDIDATES_WITHOUT_TITLE])


def _by_authors(snapshot: Snapshot, entry: Entry, byline: str) -> Sparse:
    """The papers with most of the names in the entry or in the byline, and its year."""
    words = fold(" ".join([without_links(byline), *entry.authors])).split()
    words = [it for it in words if len(it) > 1 and (it.isalpha() or YEAR.fullmatch(it))]
    words.append(str(entry.year))
    return snapshot.title_index.having(snapshot.title_index.weighted(words), share=0.5)
