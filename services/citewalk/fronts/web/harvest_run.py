"""One run of a harvest that the page started, on a thread of its own."""

import dataclasses
import logging
import threading

from msgspec.structs import replace

from citewalk.core.errors import CitewalkError, StateError
from citewalk.fronts.web.harvest_messages import HarvestRequest, HarvestState
from citewalk.fronts.web.saved_harvests import folder_named
from citewalk.ingest.harvest.report import HarvestReport
from citewalk.ingest.harvest.settings import Settings, Wording
from citewalk.operations.harvest import SavedHarvest, stopped_message

_WORDING = Wording(
    key_place="the key field",
    resume="Press Continue",
    more_budget="",
    diagnose="Press Continue later to try again.",
)

log = logging.getLogger(__name__)


class HarvestRun:
    """A harvest on a thread of its own, with a state that the page polls.

    It starts at once, and fetches as soon as the run before it has let go of its folder.
    """

    def __init__(self, request: HarvestRequest, after: "HarvestRun | None") -> None:
        settings, wording = Settings.from_environment(), _WORDING
        if settings.key and not request.key.strip():
            wording = dataclasses.replace(wording, key_place="the server's environment")
        settings = dataclasses.replace(settings.with_key(request.key), wording=wording)
        self._stopped = stopped_message(settings)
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
            return HarvestState(name=self._state.name, error=self._stopped)
        return self._state

    def wait_until_recorded(self) -> None:
        """Block until the harvest has a folder, or has failed.

        From then on its state has its name, or an error.
        """
        self._recorded.wait()

    def stop(self) -> None:
        if self._state.running:
            self._stopping.set()

    def _progress(self, step: str, share: float | None) -> None:
        if self._stopping.is_set():
            raise StateError(self._stopped)
        self._state = replace(self._state, step=step, share=share)

    def _run(
        self, request: HarvestRequest, settings: Settings, earlier: threading.Thread | None
    ) -> None:
        try:
            saved = SavedHarvest(
                request.entries,
                settings,
                about=request.about,
                sentences=request.sentences,
                title=request.title,
                folder=folder_named(request.name) if request.name else None,
                with_earlier=True,
            )
            self._state = replace(self._state, name=saved.folder.name)
            self._recorded.set()
            if earlier:
                earlier.join()
            self._progress("Starting", None)
            report = saved.run(self._progress, works=request.works)
            self._state = _success(saved.folder.name, report)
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


def _success(name: str, report: HarvestReport) -> HarvestState:
    sentences = f" and {report.sentences:,} citing sentences" if report.sentences else ""
    spent = (
        f"Harvested {report.papers:,} papers{sentences}. "
        f"This run took {report.credits:,} OpenAlex credits."
    )
    notices = [spent, *report.notices]
    # The page has the cause of a stop, and each unmatched entry, from the record.
    rest = notices[2:] if report.stopped else notices[1:]
    remarks = [spent, *(it for it in rest if not it.startswith("Entries "))]
    return HarvestState(name=name, corpus=name, notices=notices, remarks=remarks)
