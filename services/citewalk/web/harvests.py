"""Harvests that the page starts on its user's own machine, and answers from their corpora."""

import asyncio
import logging
import re
import threading
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from citewalk._native import Deadline
from citewalk.api.validation import check_bibliographies
from citewalk.bibliography.entry import Bibliography, Entry
from citewalk.corpus.store import Corpus
from citewalk.errors import CitewalkError, NotFoundError, StateError
from citewalk.methods.base import Family
from citewalk.worker.answers import ANSWERS
from citewalk.worker.snapshots import Snapshots

T = TypeVar("T")

log = logging.getLogger(__name__)


class HarvestRequest(Struct, forbid_unknown_fields=True):
    entries: list[Entry]

    def __post_init__(self) -> None:
        check_bibliographies([Bibliography(entries=self.entries)])


class HarvestState(Struct, frozen=True):
    running: bool = False
    step: str = ""
    share: float | None = None
    corpus: str = ""
    """Once it has succeeded, the name by which the page asks for its corpus."""
    notices: list[str] = field(default_factory=list)
    error: str = ""


class _Harvested:
    """It answers in this process, so that gRPC clients and jobs keep the corpus they were given."""

    def __init__(self, folder: Path) -> None:
        self._snapshots = Snapshots(Corpus(folder))

    async def call(
        self, task: str, family: Family, request: object, answer: type[T], seconds: float
    ) -> T:
        give, deadline = ANSWERS[task].give, Deadline(seconds)
        return await asyncio.to_thread(self._snapshots.read, lambda it: give(it, request, deadline))


class Harvests:
    """One at a time. A stopped harvest keeps what it has fetched, and the next goes on from it."""

    def __init__(self) -> None:
        self._state, self._stopping = HarvestState(), False
        self._opened = lru_cache(maxsize=4)(_Harvested)

    def workers(self, name: str) -> _Harvested:
        from citewalk.harvest.online import online_home

        if not (re.fullmatch("[0-9a-f]{1,64}", name) and Corpus(online_home() / name).exists()):
            raise NotFoundError("This link's harvested corpus is not on this machine.")
        return self._opened(online_home() / name)

    async def start(self, request: HarvestRequest) -> HarvestState:
        if self._state.running:
            raise StateError("Another harvest is running. Wait for it, or stop it.")
        self._state, self._stopping = HarvestState(running=True, step="Starting"), False
        threading.Thread(target=self._run, args=[request.entries], daemon=True).start()
        return self._state

    async def state(self) -> HarvestState:
        return self._state

    async def stop(self) -> None:
        self._stopping = True

    def _run(self, entries: list[Entry]) -> None:
        from citewalk.harvest import harvest, online_corpus

        def progress(step: str, share: float | None) -> None:
            if self._stopping:
                raise StateError("The harvest was stopped. Another will go on from here.")
            self._state = replace(self._state, step=step, share=share)

        try:
            corpus = online_corpus(entries)
            report = harvest(corpus, entries, progress=progress)
            spent = f"Harvested {report.papers:,} papers, for {report.credits:,} OpenAlex credits."
            self._state = HarvestState(corpus=corpus.path.name, notices=[spent, *report.notices])
        except CitewalkError as error:
            self._state = HarvestState(error=str(error))
        except Exception:
            log.exception("A harvest failed")
            self._state = HarvestState(error="The harvest failed. The server's log has the cause.")
