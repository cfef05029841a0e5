"""Which work each entry is: by identifier, among the works at hand, and at last by a search."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from rapidfuzz import fuzz, process

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.matching import PREPRINT_DOI, contradicts, match_among
from citewalk.ingest.harvest.cache import Cache
from citewalk.ingest.harvest.client import Client
from citewalk.ingest.harvest.entries import (
    fingerprint,
    identifiers,
    text_words,
    title_of,
    title_query,
)
from citewalk.ingest.harvest.lookups import look_up
from citewalk.ingest.harvest.refusals import RejectedError
from citewalk.ingest.harvest.works import Record, Work, summarise
from citewalk.text.folding import fold

SEARCH_RESULTS = 25
SHORT_LIST = 10
LEAST_LIKENESS = 85
RIVALS_FOLLOWED = 3
TEXT_RESULTS = 15


@dataclass
class Sought:
    """An entry, and how far the search for its work has got."""

    entry: Entry
    fingerprint: str
    identifiers: list[str]
    query: str
    title: str
    """Folded."""
    work: Work | None = None
    is_identified: bool = False
    is_searched: bool = False
    is_refused: bool = False
    candidates: dict[str, Work] = field(default_factory=dict)
    rivals: list[Work] = field(default_factory=list)
    """What an ambiguous entry may be, or the other versions of its work."""


class SeedFinder:
    """Finds the work on OpenAlex that each entry means."""

    def __init__(self, client: Client, cache: Cache, entries: Sequence[Entry]) -> None:
        self._client, self._cache = client, cache
        self._searches = cache.notes("search", list[str])
        self._matches = cache.notes("match", str)
        self._compared = 0
        self._text_results: list[Work] = []
        self.refusals: list[str] = []
        self.is_text_refused = False
        self.sought = [
            Sought(it, fingerprint(it), identifiers(it), title_query(it), fold(title_of(it)))
            for it in entries
        ]

    def seeds(self) -> dict[str, Work]:
        works = [work for it in self.sought for work in (it.work, *it.rivals) if work]
        return {work.id: work for work in works + self._text_results}

    def add_seeds(self, works: Iterable[Work]) -> None:
        """Works to harvest around that are no entry's."""
        self._text_results += works

    def is_waiting(self, sought: Sought) -> bool:
        if sought.work:
            return False
        if not all(map(self._cache.is_settled, sought.identifiers)):
            return True
        return bool(sought.query and not sought.is_searched)

    def to_search(self) -> list[Sought]:
        """The entries whose titles are still to be searched for.

        Long titles first, since they are the surest to be found and to lead to the rest.
        """
        unfound = [it for it in self.sought if it.query and not it.work]
        untried = [it for it in unfound if not it.is_searched and not it.is_refused]
        return sorted(untried, key=lambda it: -min(len(it.query.split()), 4))

    def look_up_identifiers(self) -> None:
        """Ask OpenAlex for the entries that have identifiers.

        An entry's second identifier is sent only if its first leads nowhere.
        """
        for rank in range(max((len(it.identifiers) for it in self.sought), default=0)):
            unknown = [it for it in self.sought if not self._identified(it)]
            names = [name for it in unknown for name in it.identifiers[rank : rank + 1]]
            self.refusals += look_up(self._client, self._cache, names)

    def match_at_hand(self) -> int:
        """Compare the entries with the works that came since the last time. Gives the gain."""
        before = sum(it.work is not None for it in self.sought)
        arrived = list(islice(self._cache.works.values(), self._compared, None))
        self._compared += len(arrived)
        for sought in self.sought:
            self._recall(sought)
        watched = [it for it in self.sought if it.title and _needs_comparing(it)]
        titles = [fold(work.title) for work in arrived] if watched else []
        for sought in watched if titles else []:
            alike = process.extract(
                sought.title,
                titles,
                scorer=fuzz.ratio,
                score_cutoff=LEAST_LIKENESS,
                limit=SHORT_LIST,
            )
            if alike:
                self._judge(sought, [arrived[place] for _, _, place in alike])
        return sum(it.work is not None for it in self.sought) - before

    def search_for(self, sought: Sought) -> None:
        try:
            try:
                self._search(sought.query, in_title=True, size=SEARCH_RESULTS)
            except RejectedError:
                # OpenAlex has renamed its title search before, and never the plain one.
                wide = self._search(sought.query, in_title=False, size=SEARCH_RESULTS)
                self._searches.set(f"title:{sought.query}", [work.id for work in wide])
        except RejectedError as error:
            sought.is_refused = True
            self.refusals.append(str(error))

    def search_texts(self, texts: Sequence[str]) -> None:
        for words in map(text_words, texts):
            try:
                found = self._search(" ".join(words), in_title=False, size=TEXT_RESULTS)
                self._text_results += found
                if len(found) < TEXT_RESULTS // 3 and len(words) > 1:
                    self._text_results += self._search(
                        " OR ".join(words), in_title=False, size=TEXT_RESULTS
                    )
            except RejectedError as error:
                self.is_text_refused = True
                self.refusals.append(str(error))

    def _search(self, words: str, *, in_title: bool, size: int) -> list[Work]:
        key = f"{'title' if in_title else 'text'}:{words}"
        if key not in self._searches.known:
            records = self._client.search(words, in_title=in_title, size=size)
            found = self._cache.add(_without_copies(records))
            self._searches.set(key, [work.id for work in found])
            self._cache.commit()
        return list(filter(None, map(self._cache.find, self._searches.known[key])))

    def _identified(self, sought: Sought) -> Work | None:
        named = filter(None, map(self._cache.find, sought.identifiers))
        return next((it for it in named if not contradicts(sought.entry, it.as_entry())), None)

    def _recall(self, sought: Sought) -> None:
        """Take up what the cache knows of the entry, from this run or an earlier one."""
        if sought.is_identified:
            return
        if work := self._identified(sought):
            sought.work, sought.is_identified, sought.rivals = work, True, []
            sought.title = fold(work.title)
            return
        if not sought.work and not sought.candidates:
            sought.work = self._cache.find(self._matches.known.get(sought.fingerprint, ""))
        if not sought.is_searched and f"title:{sought.query}" in self._searches.known:
            sought.is_searched = True
            self._judge(sought, self._search(sought.query, in_title=True, size=SEARCH_RESULTS))

    def _judge(self, sought: Sought, more: list[Work]) -> None:
        sought.candidates |= {work.id: work for work in more}
        if sought.work:
            sought.candidates.setdefault(sought.work.id, sought.work)
        candidates = list(sought.candidates.values())
        if not sought.is_identified:
            # A preprint must not make its own article ambiguous.
            distinct = [
                work
                for work in candidates
                if not (_is_preprint(work) and any(_are_versions(work, it) for it in candidates))
            ]
            for pool in (candidates, distinct):
                verdict = match_among(sought.entry, [work.as_entry() for work in pool])
                if verdict.status == "matched":
                    sought.work = pool[verdict.places[0]]
                    self._matches.set(sought.fingerprint, sought.work.id)
                    break
                if sought.is_searched and verdict.places:
                    sought.rivals = [pool[place] for place in verdict.places[:RIVALS_FOLLOWED]]
        if sought.work:
            sought.rivals = [it for it in candidates if _are_versions(sought.work, it)]


def _needs_comparing(sought: Sought) -> bool:
    """A likelier work may yet come, and OpenAlex often keeps a preprint apart from its article."""
    return not (sought.work and sought.is_identified) or _is_preprint(sought.work)


def _is_preprint(work: Work) -> bool:
    return bool(re.match(PREPRINT_DOI, work.as_entry().doi))


def _without_copies(records: list[Record]) -> list[Record]:
    """The expansion corpus has second records of many works, which would make them ambiguous."""
    core = [summarise(record) for record in records if not record.get("is_xpac")]
    return [
        record
        for record in records
        if not (record.get("is_xpac") and any(_are_one(summarise(record), it) for it in core))
    ]


def _are_versions(work: Work, other: Work) -> bool:
    return _is_preprint(work) != _is_preprint(other) and _are_one(work, other)


def _are_one(work: Work, other: Work) -> bool:
    described = Entry(title=work.title, authors=work.authors, year=work.year)
    return match_among(described, [other.as_entry()]).status == "matched"
