"""Finds what is new to a project, in a harvest that it refreshes or in any other corpus."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from citewalk.core.entry import Entry
from citewalk.core.errors import InvalidInputError
from citewalk.core.progress import Progress
from citewalk.corpus.arrays import Numbers, Sparse, among, numbers
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import UNDATED, Snapshot
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.ingest.harvest.refresh import OVERLAP, is_harvest, newest_day, refresh
from citewalk.ingest.harvest.settings import Settings
from citewalk.operations.messages.recommend import Paper
from citewalk.operations.new_papers import relevant_papers
from citewalk.operations.results.papers import records
from citewalk.project.decisions import Decision, has_lasting_identifier
from citewalk.project.news.items import Listing, News
from citewalk.project.news.known import KnownPapers
from citewalk.project.shown import data_of, shown_names
from citewalk.project.store import Store


class Finder:
    """One run. With `since`, every paper published from that day on counts as new."""

    def __init__(self, store: Store, snapshot: Snapshot, since: date | None) -> None:
        self._store, self.snapshot, self._since = store, snapshot, since
        self._corpus = Corpus(snapshot.folder.parent.parent)
        self._is_harvest = is_harvest(self._corpus)
        self._known = KnownPapers(store.cache)
        self._credits, self._stopped = 0, ""
        events = store.events()
        self._earlier = list(data_of(events, "new", Listing))
        begun = next((it.time.date() for it in events if it.time), date.today())
        start = min(begun, newest_day(snapshot)) if self._is_harvest else begun
        self.first = since or (self._earlier[0].since if self._earlier else start - OVERLAP)

    def refresh(
        self, included: Sequence[Decision], budget: int | None, key: str, progress: Progress
    ) -> None:
        """Only a harvest is refreshed, and only the included papers' identifiers are sent."""
        if not any(it.id for it in included):
            raise InvalidInputError(
                "New papers are judged by the included ones. Include one that is in the corpus."
            )
        if not self._is_harvest:
            return
        entries = [
            Entry(id=it.id) if it.id else it.paper
            for it in included
            if it.id or has_lasting_identifier(it.paper)
        ]
        done = refresh(
            self._corpus,
            entries,
            self.first,
            Settings.from_environment().with_key(key),
            from_first=bool(self._since),
            budget=budget,
            progress=progress,
        )
        self.snapshot, self._credits, self._stopped = done.snapshot, done.credits, done.stopped
        for message in done.notices:
            self._store.notify(message)

    def news(self, decisions: Sequence[Decision], min_relevance: float) -> News:
        """The decisions have their ids in the snapshot as it is after `refresh`."""
        snapshot, included = self.snapshot, [it for it in decisions if it.decision == "include"]
        with blaming_damage(snapshot):
            seen = [*shown_names(self._store.events()), *(it.id for it in decisions if it.id)]
            papers = relevant_papers(
                View.present(snapshot),
                self._papers([it.id for it in included if it.id]),
                self._candidates(),
                self._papers(seen),
                min_relevance,
            )
            retracted = self._retracted(included)
        return News(
            snapshot=snapshot.id,
            papers=papers,
            retracted=retracted,
            credits=self._credits,
            stopped=self._stopped,
            notices=self._store.take_notices(),
        )

    def finish(self) -> None:
        """Call it once the news are shown. What the corpus has is then no longer new."""
        if not self._is_harvest and not (self._since and self._known):
            with self._store.locked():
                self._known.save(self.snapshot)

    def _candidates(self) -> Numbers:
        if self._known and not (self._is_harvest or self._since):
            return self._known.gained(self.snapshot)
        if not (self._is_harvest or self._since):
            self._store.notify(
                "There is no record here of what the corpus had before, so the papers published "
                f"since {self.first} count as new. From now on, those that it gains will."
            )
        bounds = np.array([(self.first - date(1970, 1, 1)).days, UNDATED], np.int32)
        return np.arange(*np.searchsorted(self.snapshot.days, bounds).tolist(), dtype=np.uint32)

    def _retracted(self, included: Sequence[Decision]) -> list[Paper]:
        snapshot = self.snapshot
        papers = self._papers([it.id for it in included if it.id and not it.paper.retracted])
        told = self._papers([it.name for listing in self._earlier for it in listing.retracted])
        papers = papers[(snapshot.retracted[papers] != 0) & ~among(papers, told)]
        _, firsts = np.unique(snapshot.works[papers], return_index=True)
        return records(snapshot, Sparse.zeros(papers[firsts]))

    def _papers(self, names: list[str]) -> Numbers:
        """In every version."""
        found = find_papers(self.snapshot, names)
        return self.snapshot.with_versions(numbers(it for it in found if it is not None))
