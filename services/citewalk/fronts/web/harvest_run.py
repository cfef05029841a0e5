"""One run of a harvest that the page started, on a thread of its own."""

import dataclasses
import logging
import threading
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from citewalk.core.errors import CitewalkError, InvalidInputError, StateError
from citewalk.corpus.store import Corpus
from citewalk.documents.bibliography.seeds import entry_for
from citewalk.fronts.web.harvest_messages import HarvestRequest, HarvestState
from citewalk.fronts.web.saved_harvests import folder_named
from citewalk.ingest.harvest import HarvestReport, harvest
from citewalk.ingest.harvest.entries import is_usable
from citewalk.ingest.harvest.online import (
    HarvestRecord,
    SavedEntry,
    extended_record,
    folder_for,
    write_record,
)
from citewalk.ingest.harvest.report import FoundEntry, NothingFoundError, UnmatchedEntry
from citewalk.ingest.harvest.settings import Settings, Wording

_WORDING = Wording(
    key_place="the key field",
    resume="Press Continue",
    more_budget="",
    diagnose="Press Continue later to try again.",
)
_STOPPED = "The harvest was stopped before it finished. Press Continue to go on from there."
_NOTHING_TO_ASK = "No entry has a DOI, an arXiv id, a PMID or a title to ask OpenAlex for."

log = logging.getLogger(__name__)


class HarvestRun:
    """It starts at once, and fetches as soon as the run before it has let go of its folder."""

    def __init__(self, request: HarvestRequest, after: "HarvestRun | None") -> None:
        settings = dataclasses.replace(Settings.from_environment(), wording=_WORDING)
        if key := request.key.strip():
            settings = settings.with_key(key)
        self._state = HarvestState(running=True, step="Starting")
        self._stopping, self._recorded = threading.Event(), threading.Event()
        self._thread: threading.Thread = threading.Thread(
            target=self._run, args=[request, settings, after and after._thread], daemon=True
        )
        self._thread.start()

    @property
    def state(self) -> HarvestState:
        """A step of the build cannot be interrupted, so a stopped run does not wait for it."""
        if self._stopping.is_set():
            return HarvestState(name=self._state.name, error=_STOPPED)
        return self._state

    def wait_until_recorded(self) -> None:
        """From then on its state has its name, or an error."""
        self._recorded.wait()

    def stop(self) -> None:
        if self._state.running:
            self._stopping.set()

    def _progress(self, step: str, share: float | None) -> None:
        if self._stopping.is_set():
            raise StateError(_STOPPED)
        self._state = replace(self._state, step=step, share=share)

    def _run(
        self, request: HarvestRequest, settings: Settings, earlier: threading.Thread | None
    ) -> None:
        try:
            folder, record = _begin(request)
            self._state = replace(self._state, name=folder.name)
            self._recorded.set()
            if earlier:
                earlier.join()
            report = self._harvest(folder, record, request.works, settings)
            self._state = _success(folder.name, report)
        except CitewalkError as error:
            self._state = HarvestState(name=self._state.name, error=str(error))
        except Exception:
            log.exception("A harvest failed")
            failure = "The harvest failed. The server's log has the cause."
            self._state = HarvestState(name=self._state.name, error=failure)
        finally:
            self._recorded.set()
            # The next run waits only for this one, so this one must outlast those before it.
            if earlier:
                earlier.join()

    def _harvest(
        self, folder: Path, record: HarvestRecord, works: Sequence[str], settings: Settings
    ) -> HarvestReport:
        entries = [*(it.entry for it in record.entries), *map(entry_for, works)]
        try:
            self._progress("Starting", None)
            report = harvest(Corpus(folder), entries, progress=self._progress, settings=settings)
            record = replace(
                record,
                entries=_outcomes(record, report.found, report.unmatched),
                stopped=report.stopped,
            )
        except NothingFoundError as error:
            record = replace(record, entries=_outcomes(record, [], error.unmatched), stopped="")
            raise
        except CitewalkError as error:
            record = replace(record, stopped=str(error))
            raise
        finally:
            # After a stop, the record may already be the next run's.
            if not self._stopping.is_set():
                write_record(folder, record)
        return report


def _begin(request: HarvestRequest) -> tuple[Path, HarvestRecord]:
    """Record the run as stopped, which stays true if it is, or if the server dies."""
    folder = folder_named(request.name) if request.name else folder_for(request.entries)
    record = replace(extended_record(folder, request.entries, request.title), stopped=_STOPPED)
    if not any(is_usable(it.entry) for it in record.entries):
        raise InvalidInputError(_NOTHING_TO_ASK)
    write_record(folder, record)
    return folder, record


def _outcomes(
    record: HarvestRecord, found: Sequence[FoundEntry], unmatched: Sequence[UnmatchedEntry]
) -> list[SavedEntry]:
    by_index, works = {it.index: it for it in unmatched}, iter(found)
    return [
        SavedEntry(saved.entry, status=it.status, cause=it.cause, remedy=it.remedy)
        if (it := by_index.get(index))
        else SavedEntry(saved.entry, id=next(works).id)
        for index, saved in enumerate(record.entries)
    ]


def _success(name: str, report: HarvestReport) -> HarvestState:
    spent = f"Harvested {report.papers:,} papers, for {report.credits:,} OpenAlex credits."
    notices = [spent, *report.notices]
    # The page has the cause of a stop, and each unmatched entry, from the record.
    rest = notices[2:] if report.stopped else notices[1:]
    remarks = [spent, *(it for it in rest if not it.startswith("Entries "))]
    return HarvestState(name=name, corpus=name, notices=notices, remarks=remarks)
