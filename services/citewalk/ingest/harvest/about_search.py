"""Finds works to harvest around from a text, by OpenAlex's meaning search and keyword search."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from citewalk.core.errors import BusyError, UnavailableError
from citewalk.ingest.harvest.about_query import AboutQuery
from citewalk.ingest.harvest.cache import Cache
from citewalk.ingest.harvest.client import PAGE_SIZE, Client
from citewalk.ingest.harvest.entries import digest
from citewalk.ingest.harvest.refusals import RejectedError, StoppedError
from citewalk.ingest.harvest.works import Record, Work, is_paratext
from citewalk.text.terms import NO_WORDS

ABOUT_SEEDS = 20
"""The best results are harvested around, as entries are. The others only join the corpus."""
MOST_SEARCHES = 4
FEWER_KEYWORDS = 3
FEW_RESULTS = 5
RANK_OFFSET = 10
"""Of reciprocal rank fusion."""


class AboutSearch:
    """The searches for one text. The cache keeps their results under a digest, not the text."""

    def __init__(self, client: Client, cache: Cache, query: AboutQuery) -> None:
        self._client, self._cache, self._query = client, cache, query
        self._searches = cache.notes("about", list[str])
        self._unfinished = cache.notes("unfinished seeds", list[str])
        self._votes: defaultdict[str, float] = defaultdict(float)
        self._is_sent = False
        self._meaning_fault: StoppedError | None = None
        self._keyword_fault: StoppedError | None = None

    def run(self) -> None:
        """A search that fails is done without, and `fault` then says so."""
        if not self._query:
            return
        self._client.report("Searching OpenAlex for your text", None)
        self._meaning_fault = self._fault_of(self._by_meaning)
        if not (self._meaning_fault and isinstance(self._meaning_fault.error, BusyError)):
            self._keyword_fault = self._fault_of(self._by_keywords)
        earlier = self._unfinished.known.get("about", [])
        self._unfinished.set("about", list(dict.fromkeys([*earlier, *self.best()])))

    def best(self) -> list[str]:
        """The ids of the works that fit the text best."""
        return sorted(self._votes, key=self._votes.__getitem__, reverse=True)[:ABOUT_SEEDS]

    def seeds(self) -> list[Work]:
        """The best works, and those of earlier texts whose harvest was cut short."""
        return list(filter(None, map(self._cache.find, self._unfinished.known.get("about", []))))

    def note_finished(self) -> None:
        self._unfinished.set("about", [])

    @property
    def fault(self) -> StoppedError | None:
        """Why a search is still to be made."""
        meaning, keywords = self._meaning_fault, self._keyword_fault
        if keywords or not meaning or isinstance(meaning.error, BusyError):
            return keywords or meaning
        message = f"The meaning search failed, so only your text's keywords were used. {meaning}"
        return StoppedError(type(meaning.error)(message))

    @property
    def notices(self) -> list[str]:
        query, notices = self._query, []
        if self._is_sent:
            part = f"the first {len(query.opening):,} characters" if query.is_cut else "all"
            notices.append(
                f"OpenAlex was sent {part} of your text, and from it the keywords: "
                f"{', '.join(query.keywords)}."
            )
        if query.opening and not query:
            notices.append(f"{NO_WORDS} It was not sent.")
        if query and not self._votes and not self.fault:
            notices.append("OpenAlex found no work for your text.")
        return notices

    def _by_meaning(self) -> None:
        text = self._query.without_syntax
        self._search(["meaning", text], partial(self._client.search_meaning, text))

    def _by_keywords(self) -> None:
        """A search wants all its words, so one that finds little is made again with fewer."""
        keywords = self._query.keywords
        if self._by_words(" ".join(keywords)) < ABOUT_SEEDS and len(keywords) > FEWER_KEYWORDS:
            self._by_words(" ".join(keywords[:FEWER_KEYWORDS]))
        if len(self._votes) < FEW_RESULTS and len(keywords) > 1:
            self._by_words(" OR ".join(keywords))

    def _by_words(self, words: str) -> int:
        search = partial(self._client.search, words, in_title=False, size=PAGE_SIZE)
        return self._search(["keywords", words], search)

    def _search(self, name: list[str], ask: Callable[[], list[Record]]) -> int:
        """Count the votes of one search, and give the number of its results."""
        if (key := digest(name)) not in self._searches.known:
            sent = self._client.sent
            try:
                works = self._cache.add(it for it in ask() if not is_paratext(it))
            finally:
                self._is_sent |= self._client.sent > sent
            self._searches.set(key, [work.id for work in works])
            self._cache.commit()
        found = list(filter(None, map(self._cache.find, self._searches.known[key])))
        for rank, work in enumerate(found):
            self._votes[work.id] += 1 / (RANK_OFFSET + rank)
        return len(found)

    def _fault_of(self, search: Callable[[], None]) -> StoppedError | None:
        try:
            search()
        except RejectedError as error:
            resume = self._client.settings.wording.resume
            message = f"OpenAlex refused a search for your text ({error}). {resume} later."
            return StoppedError(UnavailableError(message))
        except StoppedError as stop:
            return stop
        return None
