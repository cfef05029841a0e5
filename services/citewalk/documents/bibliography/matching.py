"""Decides which of a few papers an entry means. A wrong match is worse than none."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rapidfuzz.fuzz import token_set_ratio

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.authors import Agreement, Name, agreement, people_in
from citewalk.documents.bibliography.titles import Likeness, Title, likeness, stands_in
from citewalk.text.folding import fold

Status = Literal["matched", "ambiguous", "not_found"]

PREPRINT_DOI = (
    r"10\.(?:48550/|1101/\d|64898/|2139/ssrn|21203/|20944/|3121[89]/|3123[45]/|26434/|36227/"
    r"|22541/)"
)
YEARS_TO_PUBLISH = 3
"""How far an entry's year may be from the paper's, when the title and the authors agree."""
MOST_CANDIDATES = 5


class Verdict(NamedTuple):
    status: Status
    places: Sequence[int] = ()
    """Among the candidates, best first."""
    how: str = ""


class _Fit(NamedTuple):
    place: int
    title: Likeness
    authors: Agreement | None
    years_apart: int | None
    same_venue: bool
    is_convincing: bool

    @property
    def standing(self) -> tuple[int, float]:
        """What noise does not change. A year that is off by one is ordinary noise."""
        authors = round(sum(self.authors), 1) if self.authors else 1.0
        return self.title + 2 * ((self.years_apart or 0) <= 1), authors

    @property
    def how(self) -> str:
        title = {Likeness.SAME: "title", Likeness.TYPO: "similar title"}.get(
            self.title, "title without its subtitle"
        )
        rest = ["authors"] * bool(self.authors) + ["year"] * (self.years_apart in (0, 1))
        return " and ".join(filter(None, [", ".join([title, *rest[:-1]]), *rest[-1:]]))


def match_among(
    entry: Entry, candidates: Sequence[Entry], works: Sequence[int] | None = None
) -> Verdict:
    """Candidates with one number in `works` are versions of one work, and so are no rivals."""
    title, people = Title(entry.title or entry.text), people_in(entry.authors)
    found = (_fit(entry, title, people, *it) for it in enumerate(candidates))
    fits = sorted(
        (fit for fit in found if fit),
        key=lambda it: (it.is_convincing, it.standing, it.same_venue, -(it.years_apart or 0)),
        reverse=True,
    )
    if works is not None:
        firsts = {works[fit.place]: fit for fit in reversed(fits)}
        fits = [fit for fit in fits if firsts[works[fit.place]] is fit]
    if not fits:
        return Verdict("not_found")
    best = fits[0]
    if best.is_convincing and not any(_rivals(best, other) for other in fits[1:]):
        return Verdict("matched", [best.place], best.how)
    return Verdict("ambiguous", [fit.place for fit in fits[:MOST_CANDIDATES]])


def _rivals(best: _Fit, other: _Fit) -> bool:
    if not other.is_convincing or (best.same_venue and not other.same_venue):
        return False
    return best.standing == other.standing


def _fit(entry: Entry, title: Title, people: list[Name], place: int, paper: Entry) -> _Fit | None:
    theirs = Title(paper.title)
    alike = likeness(title, theirs)
    if entry.text and alike < Likeness.TYPO and _is_quoted(entry.text, theirs, paper):
        alike, title = Likeness.SAME, theirs
    if alike is Likeness.DIFFERENT:
        return None
    authors = agreement(people, people_in(paper.authors))
    apart = abs(entry.year - paper.year) if entry.year and paper.year else None
    strangers = authors is not None and not authors.of_first
    if strangers and (alike < Likeness.TYPO or not title.is_distinctive or (apart or 0) > 1):
        return None
    if alike < Likeness.TYPO and (apart or 0) > YEARS_TO_PUBLISH:
        return None
    convincing = _is_convincing(title, alike, authors, apart)
    if _identifiers_differ(entry, paper):
        convincing = convincing and alike is Likeness.SAME and apart == 0 and bool(authors)
        convincing = convincing and not (entry.arxiv and paper.arxiv)
    venues = [fold(it.venue).replace(" ", "") for it in (entry, paper)]
    return _Fit(
        place, alike, authors, apart, bool(venues[0]) and venues[0] == venues[1], convincing
    )


def _is_convincing(
    title: Title, alike: Likeness, authors: Agreement | None, apart: int | None
) -> bool:
    if alike <= Likeness.RELATED:
        return False
    if authors is None:
        if alike is Likeness.SHORTENED or title.is_stock or (apart or 0) > 1:
            return False
        return title.is_distinctive or (alike is Likeness.SAME and len(title.words) > 1)
    if alike is Likeness.SHORTENED:
        return min(authors) == 1 and not apart and title.is_distinctive
    if title.is_stock:
        return min(authors) == 1 and apart == 0
    if (apart or 0) > 1:
        return max(authors) == 1 and title.is_distinctive and (apart or 0) <= YEARS_TO_PUBLISH
    return max(authors) >= 0.5 if alike is Likeness.SAME else max(authors) > 0.5


def _is_quoted(reference: str, title: Title, paper: Entry) -> bool:
    if len(title.words) < 2 or not stands_in(title, reference):
        return False
    words = {name.family for name in people_in(reference.replace(",", " ").split()[:6])}
    named = any(person.family in words for person in people_in(paper.authors))
    return named or (not paper.authors and title.is_distinctive)


def _identifiers_differ(entry: Entry, paper: Entry) -> bool:
    """A preprint's DOI is expected to differ from the journal's."""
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
