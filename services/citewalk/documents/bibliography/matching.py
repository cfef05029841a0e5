"""Decides which of a few papers an entry means. A wrong match is worse than none."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rapidfuzz.fuzz import partial_ratio

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.comparison import (
    NO_SHARED_AUTHOR,
    ComparableEntry,
    Comparison,
)
from citewalk.documents.bibliography.titles import (
    Similarity,
    Title,
    is_follow_up,
    mentions_other_work,
    shared_words,
)
from citewalk.documents.bibliography.venues import without_links
from citewalk.text.folding import fold
from citewalk.text.particles import PARTICLE

Status = Literal["matched", "ambiguous", "not_found"]

PREPRINT_DOI = (
    r"10\.(?:48550/|1101/\d|64898/|2139/ssrn|21203/|20944/|3121[89]/|3123[45]/|26434/|36227/"
    r"|22541/)"
)
YEARS_TO_PUBLISH = 3
"""How far an entry's year may be from the paper's, when the title and the authors agree."""
MOST_CANDIDATES = 5
LEAST_SHARED_WORDS = 0.6
"""Of two titles, for an identifier to be believed."""

_VOLUME_AND_PAGE = re.compile(r"\d\D{1,60}+\d++\D{1,12}+\d")
_PROSE_WORD = re.compile(rf"(?<![\w'-])(?!(?:and|the|for|others|{PARTICLE}) )[a-z]{{3,}}+(?![.-])")


class MatchResult(NamedTuple):
    """Whether an entry matched a candidate, which one, and on what evidence."""

    status: Status
    places: Sequence[int] = ()
    """Indexes of candidates, best first."""
    how: str = ""


class _Candidate(NamedTuple):
    place: int
    compared: Comparison
    is_convincing: bool

    @property
    def strength(self) -> tuple[bool, int, float]:
        """Sorts matches: pages, title and year, then authors. A year off by one costs nothing."""
        it = self.compared
        authors = round(sum(it.authors), 1) if it.authors else 1.0
        return bool(it.same_pages), it.similarity + 2 * ((it.years_apart or 0) <= 1), authors

    @property
    def how(self) -> str:
        it = self.compared
        title = {
            Similarity.SAME: "title",
            Similarity.TYPO: "similar title",
            Similarity.SHORTENED: "title without its subtitle",
        }.get(it.similarity, "volume, page")
        rest = ["authors"] * bool(it.authors) + ["year"] * (it.years_apart in (0, 1))
        return " and ".join(filter(None, [", ".join([title, *rest[:-1]]), *rest[-1:]]))


def match_among(
    entry: Entry, candidates: Sequence[Entry], works: Sequence[int] | None = None
) -> MatchResult:
    """Picks the candidate that an entry means. It is ambiguous if the evidence is weak or tied.

    Candidates with the same number in `works` are versions of one work, and so cannot tie.
    """
    own = ComparableEntry(entry)
    found = [_judge(own, *it) for it in enumerate(candidates)]
    if not any(found) and lacks_title(entry):
        found = [_judge_without_title(own, *it) for it in enumerate(candidates)]
    elif not any(it and it.is_convincing for it in found):
        found += [_judge_untitled_paper(own, *it) for it in enumerate(candidates)]
    ranked = sorted(
        filter(None, found),
        key=lambda it: (
            it.is_convincing,
            it.strength,
            it.compared.same_venue,
            -(it.compared.years_apart or 0),
        ),
        reverse=True,
    )
    if works is not None:
        firsts = {works[it.place]: it for it in reversed(ranked)}
        ranked = [it for it in ranked if firsts[works[it.place]] is it]
    if not ranked:
        return MatchResult("not_found")
    best = ranked[0]
    if best.is_convincing and not any(_ties_with(best, other) for other in ranked[1:]):
        return MatchResult("matched", [best.place], best.how)
    return MatchResult("ambiguous", [it.place for it in ranked[:MOST_CANDIDATES]])


def similar_titles(entry: Entry, titles: Sequence[str]) -> list[int]:
    """The places of the titles that could match. It is far quicker than `match_among`."""
    own = fold(entry.text or entry.title).replace(" ", "")
    return [
        place
        for place, title in enumerate(map(Title, titles))
        if partial_ratio(own, title.letters, score_cutoff=70)
        or title.without_subtitle.letters in own
        or title.without_label.letters in own
    ]


def lacks_title(entry: Entry) -> bool:
    """Whether it gives only authors, a venue and numbers, as physics and chemistry often do."""
    if not entry.text:
        return bool(not entry.title and entry.authors and entry.volume and entry.pages)
    text = without_links(entry.text)
    is_guessed = not entry.text.startswith(entry.title) and len(entry.title.split()) > 4
    is_prose = is_guessed or len(_PROSE_WORD.findall(text)) > 1 or "\u201c" in text
    return not is_prose and bool(_VOLUME_AND_PAGE.search(text))


def has_volume_and_page(entry: Entry) -> bool:
    is_in_text = _VOLUME_AND_PAGE.search(without_links(entry.text))
    return bool(is_in_text or (entry.volume and entry.pages))


def _ties_with(best: _Candidate, other: _Candidate) -> bool:
    if not other.is_convincing or (best.compared.same_venue and not other.compared.same_venue):
        return False
    return best.strength == other.strength


def _judge(own: ComparableEntry, place: int, paper: Entry) -> _Candidate | None:
    if not (it := own.by_title(paper)):
        return None
    years, is_loose = it.years_apart or 0, it.similarity < Similarity.TYPO
    if it.authors == NO_SHARED_AUTHOR and (is_loose or not it.title.is_distinctive or years > 1):
        return None
    if is_loose and years > YEARS_TO_PUBLISH:
        return None
    convincing = _is_convincing(it)
    if identifiers_differ(own.entry, paper):
        is_exact = it.similarity is Similarity.SAME and it.years_apart == 0 and bool(it.authors)
        convincing = convincing and is_exact and not (own.entry.arxiv and paper.arxiv)
    return _Candidate(place, it, convincing)


def _judge_without_title(own: ComparableEntry, place: int, paper: Entry) -> _Candidate | None:
    """The same authors often have two papers in one volume, so only a page can decide."""
    it = own.without_title(paper)
    if not it.authors or max(it.authors) < 0.5 or it.years_apart not in (0, 1):
        return None
    if it.same_pages and not identifiers_differ(own.entry, paper):
        return _Candidate(place, it, is_convincing=True)
    could_be = it.same_venue and not paper.pages
    return _Candidate(place, it, is_convincing=False) if could_be else None


def _judge_untitled_paper(own: ComparableEntry, place: int, paper: Entry) -> _Candidate | None:
    """A reply or an erratum may quote the authors and pages of the paper that it is about."""
    entry = own.entry
    if paper.title or entry.type == "erratum" or mentions_other_work(entry.text or entry.title):
        return None
    it = _judge_without_title(own, place, paper)
    return it if it and it.is_convincing and it.compared.same_venue else None


def _is_convincing(it: Comparison) -> bool:
    title, level, authors, years = it.title, it.similarity, it.authors, it.years_apart
    if it.is_other_kind or (it.same_pages is False and years):
        return False
    if level <= Similarity.RELATED:
        return False
    # A record may have the year in which the paper came out online.
    most_years = YEARS_TO_PUBLISH if it.same_venue else 1
    if it.same_pages and authors and max(authors) >= 0.5 and (years or 0) <= most_years:
        return True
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


def identifiers_differ(entry: Entry, paper: Entry) -> bool:
    """Whether their DOIs, arXiv ids or PMIDs conflict.

    A preprint's DOI never does, nor one that is cut short or has run into the next word.
    """
    dois = sorted(it.doi for it in (entry, paper) if it.doi and not re.match(PREPRINT_DOI, it.doi))
    if len(dois) == 2 and not dois[1].startswith(dois[0]):
        return True
    pairs = [(entry.arxiv, paper.arxiv), (entry.pmid, paper.pmid)]
    return any(own and other and own != other for own, other in pairs)


def has_title_of(entry: Entry, paper: Entry) -> bool:
    """Whether the entry's title is the paper's, or it has nothing else to compare."""
    if not (entry.title or entry.text):
        return not (entry.authors or entry.pages)
    found = ComparableEntry(entry).by_title(paper)
    return bool(found and found.similarity >= Similarity.TYPO)


def contradicts(entry: Entry, paper: Entry) -> bool:
    """Whether the paper that an entry's identifier names seems to be another work."""
    if has_title_of(entry, paper):
        return False
    own, other = ComparableEntry(entry), Title(paper.title)
    near = own.by_title(paper)
    it = near or own.without_title(paper)
    has_other_authors = it.authors == NO_SHARED_AUTHOR
    if near:
        return has_other_authors or (is_follow_up(it.title, other) and not it.same_pages)
    if not (entry.title or entry.text):
        return not it.same_pages and (has_other_authors or it.same_pages is False)
    if own.is_formatted:
        is_reference = _VOLUME_AND_PAGE.search(without_links(entry.text)) or (
            it.year and not entry.text.startswith(entry.title)
        )
        if not is_reference:
            return False  # A remark beside an identifier.
        if lacks_title(entry) and it.same_pages and (it.same_venue or not paper.venue):
            return False
        if lacks_title(entry) or not paper.title:
            return has_other_authors or it.same_pages is False or (it.years_apart or 0) > 2
        is_alike = shared_words(own.title, other) >= (1 + LEAST_SHARED_WORDS) / 2
    elif not paper.title or not (it.authors or own.title.is_distinctive):
        return has_other_authors
    else:
        is_alike = shared_words(own.title, other) >= LEAST_SHARED_WORDS
    # A preprint is often renamed, and a title may be translated.
    is_preprint = bool(entry.arxiv or re.match(PREPRINT_DOI, entry.doi))
    is_renamed = it.same_pages or (is_preprint and it.authors and min(it.authors) > 0.5)
    return has_other_authors or not (is_alike or is_renamed)
