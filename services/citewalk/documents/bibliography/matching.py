"""Decides which of a few papers an entry means. A wrong match is worse than none."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rapidfuzz.fuzz import token_set_ratio

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.authors import Agreement, Name, agreement, people_in
from citewalk.documents.bibliography.titles import Similarity, Title, occurs_in, title_similarity
from citewalk.text.folding import fold

Status = Literal["matched", "ambiguous", "not_found"]

PREPRINT_DOI = (
    r"10\.(?:48550/|1101/\d|64898/|2139/ssrn|21203/|20944/|3121[89]/|3123[45]/|26434/|36227/"
    r"|22541/)"
)
YEARS_TO_PUBLISH = 3
"""How far an entry's year may be from the paper's, when the title and the authors agree."""
MOST_CANDIDATES = 5


class MatchResult(NamedTuple):
    """Whether an entry matched a candidate, which one, and on what evidence."""

    status: Status
    places: Sequence[int] = ()
    """Indexes of candidates, best first."""
    how: str = ""


class _Comparison(NamedTuple):
    candidate: int
    title: Similarity
    authors: Agreement | None
    years_apart: int | None
    same_venue: bool
    is_convincing: bool

    @property
    def strength(self) -> tuple[int, float]:
        """Sorts matches: title and year first, then authors. A year off by one costs nothing."""
        authors = round(sum(self.authors), 1) if self.authors else 1.0
        return self.title + 2 * ((self.years_apart or 0) <= 1), authors

    @property
    def how(self) -> str:
        title = {Similarity.SAME: "title", Similarity.TYPO: "similar title"}.get(
            self.title, "title without its subtitle"
        )
        rest = ["authors"] * bool(self.authors) + ["year"] * (self.years_apart in (0, 1))
        return " and ".join(filter(None, [", ".join([title, *rest[:-1]]), *rest[-1:]]))


def match_among(
    entry: Entry, candidates: Sequence[Entry], works: Sequence[int] | None = None
) -> MatchResult:
    """Picks the candidate that an entry means. It is ambiguous if the evidence is weak or tied.

    Candidates with the same number in `works` are versions of one work, and so cannot tie.
    """
    title, people = Title(entry.title or entry.text), people_in(entry.authors)
    found = (_compare(entry, title, people, *it) for it in enumerate(candidates))
    ranked = sorted(
        (it for it in found if it),
        key=lambda it: (it.is_convincing, it.strength, it.same_venue, -(it.years_apart or 0)),
        reverse=True,
    )
    if works is not None:
        firsts = {works[it.candidate]: it for it in reversed(ranked)}
        ranked = [it for it in ranked if firsts[works[it.candidate]] is it]
    if not ranked:
        return MatchResult("not_found")
    best = ranked[0]
    if best.is_convincing and not any(_ties_with(best, other) for other in ranked[1:]):
        return MatchResult("matched", [best.candidate], best.how)
    return MatchResult("ambiguous", [it.candidate for it in ranked[:MOST_CANDIDATES]])


def _ties_with(best: _Comparison, other: _Comparison) -> bool:
    if not other.is_convincing or (best.same_venue and not other.same_venue):
        return False
    return best.strength == other.strength


def _compare(
    entry: Entry, title: Title, people: list[Name], candidate: int, paper: Entry
) -> _Comparison | None:
    paper_title = Title(paper.title)
    level = title_similarity(title, paper_title)
    if entry.text and level < Similarity.TYPO and _is_named_in(entry.text, paper_title, paper):
        level, title = Similarity.SAME, paper_title
    if level is Similarity.DIFFERENT:
        return None
    authors = agreement(people, people_in(paper.authors))
    years = abs(entry.year - paper.year) if entry.year and paper.year else None
    no_shared_author = authors is not None and not authors.of_first
    if no_shared_author and (
        level < Similarity.TYPO or not title.is_distinctive or (years or 0) > 1
    ):
        return None
    if level < Similarity.TYPO and (years or 0) > YEARS_TO_PUBLISH:
        return None
    convincing = _is_convincing(title, level, authors, years)
    if _identifiers_differ(entry, paper):
        convincing = convincing and level is Similarity.SAME and years == 0 and bool(authors)
        convincing = convincing and not (entry.arxiv and paper.arxiv)
    venues = [fold(it.venue).replace(" ", "") for it in (entry, paper)]
    return _Comparison(
        candidate, level, authors, years, bool(venues[0]) and venues[0] == venues[1], convincing
    )


def _is_convincing(
    title: Title, level: Similarity, authors: Agreement | None, years: int | None
) -> bool:
    if level <= Similarity.RELATED:
        return False
    if authors is None:
        if level is Similarity.SHORTENED or title.is_stock or (years or 0) > 1:
            return False
        return title.is_distinctive or (level is Similarity.SAME and len(title.words) > 1)
    if level is Similarity.SHORTENED:
        return min(authors) == 1 and not years and title.is_distinctive
    if title.is_stock:
        return min(authors) == 1 and years == 0
    if (years or 0) > 1:
        return max(authors) == 1 and title.is_distinctive and (years or 0) <= YEARS_TO_PUBLISH
    return max(authors) >= 0.5 if level is Similarity.SAME else max(authors) > 0.5


def _is_named_in(reference: str, title: Title, paper: Entry) -> bool:
    """Whether a formatted reference has the paper's title, and starts with one of its authors."""
    if len(title.words) < 2 or not occurs_in(title, reference):
        return False
    words = {name.family for name in people_in(reference.replace(",", " ").split()[:6])}
    named = any(person.family in words for person in people_in(paper.authors))
    return named or (not paper.authors and title.is_distinctive)


def _identifiers_differ(entry: Entry, paper: Entry) -> bool:
    """Whether their DOIs, arXiv ids or PMIDs conflict. A preprint's DOI never does."""
    dois = [it.doi for it in (entry, paper) if it.doi and not re.match(PREPRINT_DOI, it.doi)]
    pairs = [dois, [entry.arxiv, paper.arxiv], [entry.pmid, paper.pmid]]
    return any(len(pair) == 2 and all(pair) and pair[0] != pair[1] for pair in pairs)


def contradicts(entry: Entry, paper: Entry) -> bool:
    """Whether the paper that an entry's identifier names is plainly another work."""
    if entry.text or not entry.title or not paper.title:
        return False
    if token_set_ratio(fold(entry.title), fold(paper.title)) >= 60:
        return False
    authors = agreement(people_in(entry.authors), people_in(paper.authors))
    return authors is not None and not authors.of_first
