"""Harvests that the page starts on its user's own machine, and answers from their corpora."""

import asyncio
from collections.abc import Mapping
from functools import lru_cache

from citewalk.core.entry import Entry
from citewalk.core.errors import NotFoundError, StateError
from citewalk.corpus.store import Corpus
from citewalk.fronts.web import saved_harvests
from citewalk.fronts.web.harvest_messages import HarvestRequest, HarvestState
from citewalk.fronts.web.harvest_run import HarvestRun
from citewalk.fronts.web.local_workers import LocalWorkers


class Harvests:
    """The harvests that the page starts, stops, lists and answers from.

    One at a time. A stopped harvest keeps what it has fetched, and the next goes on from it.
    """

    def __init__(self) -> None:
        self._run: HarvestRun | None = None
        self._opened = lru_cache(maxsize=4)(LocalWorkers)

    def workers(self, name: str) -> LocalWorkers:
        if not Corpus(folder := saved_harvests.folder_named(name)).exists():
            raise NotFoundError("This link's harvest has no corpus yet.")
        return self._opened(folder)

    async def start(self, request: HarvestRequest) -> HarvestState:
        if self._run and self._run.state.running:
            raise StateError("Another harvest is running. Wait for it, or stop it.")
        self._run = run = HarvestRun(request, after=self._run)
        await asyncio.to_thread(run.wait_until_recorded)
        return run.state

    async def state(self) -> HarvestState:
        return self._run.state if self._run else HarvestState()

    async def stop(self) -> None:
        if self._run:
            self._run.stop()

    async def earlier(self) -> list[saved_harvests.HarvestSummary]:
        return await asyncio.to_thread(saved_harvests.list_harvests)

    async def not_on_openalex(self, name: str, entries: Mapping[int, Entry]) -> list[int]:
        return await asyncio.to_thread(saved_harvests.not_on_openalex, name, entries)

    async def describe(self, name: str) -> saved_harvests.HarvestDescription:
        return await asyncio.to_thread(saved_harvests.describe_harvest, name)
