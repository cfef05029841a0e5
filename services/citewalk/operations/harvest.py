"""Harvests a corpus from OpenAlex for the command line, the Python API and the page.

It is not in the table of operations, because it runs only on its user's own machine.
"""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from citewalk.core.entry import Bibliography, Entry
from citewalk.core.errors import CitewalkError, CorpusError, InvalidInputError
from citewalk.core.progress import Progress, no_progress
from citewalk.corpus.store import Corpus
from citewalk.documents.bibliography.problems import problem_notices
from citewalk.documents.bibliography.seeds import entry_for
from citewalk.ingest.harvest import online, run
from citewalk.ingest.harvest.about_query import AboutQuery
from citewalk.ingest.harvest.report import (
    FoundEntry,
    HarvestReport,
    NothingFoundError,
    UnmatchedEntry,
)
from citewalk.ingest.harvest.settings import SemanticScholarSettings, Settings


def harvest(
    seeds: Sequence[str],
    bibliographies: Sequence[Bibliography],
    folder: Path | None,
    settings: Settings,
    *,
    texts: Sequence[str] = (),
    about: str = "",
    sentences: bool = False,
    budget: int | None = None,
    progress: Progress = no_progress,
) -> HarvestReport:
    """Build or extend the corpus in the folder, which by default is one in the user's cache.

    The start of `about` is sent to OpenAlex, so it must be text that the user gave for that.
    """
    entries = [*(entry for it in bibliographies for entry in it.entries), *map(entry_for, seeds)]
    if not (entries or texts or about.strip()):
        nothing = "There is no entry to harvest around, and no text about your work."
        raise InvalidInputError(" ".join([*problem_notices(bibliographies), nothing]))
    if folder:
        return run.harvest(
            Corpus(folder),
            entries,
            texts=texts,
            about=about,
            sentences=SemanticScholarSettings.from_environment() if sentences else None,
            budget=budget,
            progress=progress,
            settings=settings,
        )
    title = ", ".join(Path(it.name).name for it in bibliographies)
    try:
        saved = SavedHarvest(
            entries, settings, texts=texts, about=about, sentences=sentences, title=title
        )
    except CorpusError as error:
        raise CorpusError(f"{error} Name another folder for the corpus.") from None
    return saved.run(progress, budget=budget)


def stopped_message(settings: Settings) -> str:
    return f"The harvest was stopped before it finished. {settings.wording.resume} to go on."


class SavedHarvest:
    """A harvest in the user's cache, with a record by which it is listed and continued.

    Making one records it as stopped, which stays true if the run is, or if the process dies.
    """

    def __init__(
        self,
        entries: Sequence[Entry],
        settings: Settings,
        *,
        texts: Sequence[str] = (),
        about: str = "",
        sentences: bool = False,
        title: str = "",
        folder: Path | None = None,
        with_earlier: bool = False,
    ) -> None:
        """`with_earlier` also takes up the folder's entries, and its text if none is given."""
        self._sentences = SemanticScholarSettings.from_environment() if sentences else None
        self.folder = folder or online.folder_for(entries, texts, about)
        record = online.extended_record(self.folder, entries, title)
        self._about = record.about if with_earlier and not about.strip() else about
        query = AboutQuery.of(self._about)
        record = replace(
            record,
            stopped=stopped_message(settings),
            about=query.opening if query else record.about,
        )
        self._entries = [it.entry for it in record.entries] if with_earlier else list(entries)
        run.check_entries(self._entries, texts, self._about)
        self._record, self._settings, self._texts = record, settings, texts
        online.write_record(self.folder, record, texts)

    def run(
        self, progress: Progress, *, budget: int | None = None, works: Sequence[str] = ()
    ) -> HarvestReport:
        """`works` are identifiers to fetch too, which are not recorded as the user's own."""
        # The run before it may have ended, and written its outcome, since this one was made.
        online.write_record(self.folder, self._record)
        try:
            report = run.harvest(
                Corpus(self.folder),
                [*self._entries, *map(entry_for, works)],
                texts=self._texts,
                about=self._about,
                sentences=self._sentences,
                budget=budget,
                progress=progress,
                settings=self._settings,
            )
        except NothingFoundError as error:
            self._record_outcome("", self._outcomes([], error.unmatched))
            raise
        except CitewalkError as error:
            self._record_outcome(str(error), [])
            raise
        self._record_outcome(report.stopped, self._outcomes(report.found, report.unmatched))
        return report

    def _outcomes(
        self, found: Sequence[FoundEntry], unmatched: Sequence[UnmatchedEntry]
    ) -> list[online.SavedEntry]:
        by_index, works = {it.index: it for it in unmatched}, iter(found)
        return [
            online.SavedEntry(entry, status=it.status, cause=it.cause, remedy=it.remedy)
            if (it := by_index.get(index))
            else online.SavedEntry(entry, id=next(works).id)
            for index, entry in enumerate(self._entries)
        ]

    def _record_outcome(self, stopped: str, outcomes: list[online.SavedEntry]) -> None:
        # A later run may have begun, with more entries, while this one was ending.
        if online.read_record(self.folder) == self._record:
            entries = outcomes + self._record.entries[len(outcomes) :]
            record = replace(self._record, entries=entries, stopped=stopped)
            online.write_record(self.folder, record)
