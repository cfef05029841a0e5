"""The page's routes to the open project. They run off the event loop, one at a time."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any, TypeVar

from citewalk.fronts.web import project_messages as messages
from citewalk.fronts.web.local_workers import LocalWorkers
from citewalk.fronts.web.project_transfers import Transfers
from citewalk.fronts.web.served_project import ServedProject
from citewalk.methods.base import Family
from citewalk.server.gateway.routing import Workers

T = TypeVar("T")


class ProjectRoutes:
    """It is also the `Workers` of the project's corpus, which may change while it is served."""

    def __init__(self, project: ServedProject, usual: Workers) -> None:
        self._project, self._transfers, self._usual = project, Transfers(project), usual
        self._thread = ThreadPoolExecutor(1, "project")
        self._opened = lru_cache(maxsize=1)(LocalWorkers)

    def calls(self) -> dict[str, tuple[Any, Callable[[Workers, Any], Awaitable[object]]]]:
        project, transfers = self._project, self._transfers
        methods: dict[str, tuple[Any, Callable[[Any], object]]] = {
            "ProjectVersion": (None, project.version),
            "GetProject": (messages.Shown, project.state),
            # The page sends the version that it knows, so that it asks again when that changes.
            "ListDecisions": (str, project.rows),
            "Decide": (messages.DecideRequest, project.record),
            "ChangeDecision": (messages.ChangeRequest, project.change),
            "UndoDecision": (messages.UndoRequest, project.undo_shown),
            "AddRecords": (messages.FileRequest, transfers.add_records),
            "ImportDecisions": (messages.FileRequest, transfers.import_decisions),
            "FetchReferences": (messages.Shown, transfers.fetch_references),
            "ChaseCitations": (messages.ChaseRequest, transfers.chase),
            "DownloadProject": (messages.DownloadRequest, transfers.download),
        }
        return {name: (kind, partial(self._answer, it)) for name, (kind, it) in methods.items()}

    def stop(self) -> None:
        self._transfers.stopping.set()

    async def call(
        self, task: str, family: Family, request: object, answer: type[T], seconds: float
    ) -> T:
        folder = await self._in_turn(self._project.corpus_in_use)
        workers = self._opened(folder) if folder else self._usual
        return await workers.call(task, family, request, answer, seconds)

    async def _answer(self, method: Callable[[Any], object], _: Workers, asked: object) -> object:
        return await self._in_turn(partial(method, asked))

    async def _in_turn(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)
