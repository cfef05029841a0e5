"""The recommender that `citewalk.open` returns. It runs operations in this process."""

from pathlib import Path

from citewalk._native import Deadline
from citewalk.core.progress import Progress
from citewalk.corpus.snapshot import Snapshot
from citewalk.fronts.python.recommender import Recommender
from citewalk.operations.messages.jobs import JobRequest
from citewalk.operations.table import Operation, Request, Result


class Engine(Recommender):
    """Answers from one snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def _answer(
        self, operation: Operation[Request, Result], request: Request, timeout: float | None
    ) -> Result:
        return operation.run(self._snapshot, request, Deadline(timeout))

    def _run(self, request: JobRequest, folder: Path, progress: Progress, *, brief: bool) -> None:
        from citewalk.evaluation.workloads import run_locally

        run_locally(self._snapshot, request, folder, progress, brief=brief)

    def close(self) -> None:
        """Nothing to do: the files are unmapped when the engine is collected."""
