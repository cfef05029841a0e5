"""Fetches the references of a project's records from OpenAlex, and the abstracts that they lack."""

from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from citewalk.core.progress import Progress
from citewalk.core.validation import check_range
from citewalk.ingest.harvest.budget import PAGE_CREDITS, SEARCH_CREDITS, Budget
from citewalk.ingest.harvest.cache import open_cache
from citewalk.ingest.harvest.client import FILTER_VALUES, Client
from citewalk.ingest.harvest.entries import identifiers, title_query
from citewalk.ingest.harvest.lookups import look_up
from citewalk.ingest.harvest.refusals import RejectedError, StoppedError
from citewalk.ingest.harvest.settings import Settings
from citewalk.ingest.harvest.works import bare_id
from citewalk.project.records.openalex_works import answer_by_identifier, answer_by_title
from citewalk.project.records.record import Record
from citewalk.project.records.storage import Fetched, read_works
from citewalk.project.results import FetchReport

BY_TITLE = "title"
TITLES_BY_DEFAULT = 20
_SEARCH_RESULTS = 10
_MOST_CREDITS = 1_000_000


def fetch(
    folder: Path,
    save: Callable[[Sequence[Fetched]], None],
    settings: Settings,
    budget: int | None,
    progress: Progress,
) -> FetchReport:
    """Asks only what was not asked before, and saves each batch, so that the next run resumes."""
    check_range("budget", budget, 0, _MOST_CREDITS)
    works, answers = read_works(folder)
    run = _Run(works, answers, save)
    if budget is None:
        # A batch may need a second request, and its records a second identifier.
        batches = len(run.by_identifier()) // FILTER_VALUES + 3
        budget = 3 * PAGE_CREDITS * batches + TITLES_BY_DEFAULT * SEARCH_CREDITS
    notices = []
    with closing(Client(settings, Budget(budget), progress)) as client:
        try:
            run.look_up_all(client)
            run.search_all(client)
        except StoppedError as stop:
            if not run.has_saved:
                raise stop.error from None
            notices.append(str(stop))
    return run.report(client.budget, notices)


class _Run:
    def __init__(
        self,
        works: list[Record],
        answers: dict[str, Fetched],
        save: Callable[[Sequence[Fetched]], None],
    ) -> None:
        self._works, self._save = works, save
        self._found = {work: it for work, it in answers.items() if it.openalex}
        self._asked = {(work, name) for work, it in answers.items() for name in it.asked}
        self._refusals: list[str] = []
        self._searched = 0
        self.has_saved = False

    def by_identifier(self) -> list[tuple[str, Record]]:
        """The records that are not found yet, each with the next identifier to try."""
        untried = (
            (next((name for name in identifiers(it) if (it.id, name) not in self._asked), ""), it)
            for it in self._works
            if it.id not in self._found
        )
        return [(name, work) for name, work in untried if name]

    def by_title(self) -> list[Record]:
        """Those with no identifier to try. One without an abstract has most to gain."""
        skipped = {work.id for _, work in self.by_identifier()} | self._found.keys()
        rest = (it for it in self._works if it.id not in skipped and title_query(it))
        return sorted(
            (it for it in rest if (it.id, BY_TITLE) not in self._asked),
            key=lambda it: (it.is_meeting_abstract, bool(it.abstract)),
        )

    def look_up_all(self, client: Client) -> None:
        tried: set[tuple[str, str]] = set()
        while waiting := [it for it in self.by_identifier() if (it[1].id, it[0]) not in tried]:
            tried.update((work.id, name) for name, work in waiting)
            # One request holds one kind of identifier.
            waiting.sort(key=lambda it: it[0].partition(":")[0])
            for start in range(0, len(waiting), FILTER_VALUES):
                if client.budget.left < PAGE_CREDITS:
                    return
                client.report("Fetching references", start / len(waiting))
                self._look_up(client, waiting[start : start + FILTER_VALUES])

    def _look_up(self, client: Client, batch: list[tuple[str, Record]]) -> None:
        with TemporaryDirectory(prefix="citewalk-") as scratch, open_cache(Path(scratch)) as cache:
            try:
                self._refusals += look_up(client, cache, [name for name, _ in batch])
            finally:
                records = {bare_id(it["id"]): it for it in cache.all_records()}
                named = [
                    (name, it, cache.find(name)) for name, it in batch if cache.is_settled(name)
                ]
                self._keep(
                    [
                        answer_by_identifier(
                            _asking(it, name), it, records[work.id] if work else None
                        )
                        for name, it, work in named
                    ]
                )

    def search_all(self, client: Client) -> None:
        affordable = self.by_title()[: max(client.budget.left, 0) // SEARCH_CREDITS]
        step = f"Searching for {len(affordable):,} titles, at {SEARCH_CREDITS} credits each"
        for done, work in enumerate(affordable):
            client.report(step, done / len(affordable))
            try:
                results = client.search(title_query(work), in_title=True, size=_SEARCH_RESULTS)
            except RejectedError as error:
                self._refusals.append(str(error))
            else:
                self._searched += 1
                self._keep([answer_by_title(_asking(work, BY_TITLE), work, results)])

    def _keep(self, answers: list[Fetched]) -> None:
        self._save(answers)
        self.has_saved = self.has_saved or bool(answers)
        self._asked.update((it.record, name) for it in answers for name in it.asked)
        self._found |= {it.record: it for it in answers if it.openalex}

    def report(self, budget: Budget, notices: list[str]) -> FetchReport:
        named, titled = len(self.by_identifier()), len(self.by_title())
        if self._refusals:
            notices.append(
                f"OpenAlex refused {len(self._refusals):,} requests: {self._refusals[0]}"
            )
        if named:
            cost = -(-named // FILTER_VALUES) * PAGE_CREDITS
            notices.append(
                f"{named:,} records are still to be looked up, for about {cost:,} credits. "
                "Run it again to go on."
            )
        if titled:
            notices.append(
                f"{titled:,} records can only be searched for by title, which would cost "
                f"{titled * SEARCH_CREDITS:,} credits. Run it again with that budget, or a part."
            )
        found = self._found.values()
        return FetchReport(
            total=len(self._works),
            found=len(found),
            without_references=len(self._works) - sum(bool(it.references) for it in found),
            abstracts_added=sum(bool(it.abstract) for it in found),
            waiting=named + titled,
            searched=self._searched,
            credits=budget.credits,
            budget=budget.limit,
            notices=notices,
        )


def _asking(work: Record, name: str) -> Fetched:
    return Fetched(record=work.id, day=date.today().isoformat(), asked=[name])
