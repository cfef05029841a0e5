"""The in-process API. Workers and the command line both call it."""

from pathlib import Path

from citewalk._native import Deadline
from citewalk.core.progress import Progress
from citewalk.corpus.snapshot import Snapshot
from citewalk.fronts.python.recommender import Recommender
from citewalk.operations.messages.catalog import (
    Export,
    ExportRequest,
    Resolution,
    ResolveRequest,
    SearchRequest,
    SearchResult,
)
from citewalk.operations.messages.cite import Citations, CiteRequest
from citewalk.operations.messages.describe import DescribeRequest, Description
from citewalk.operations.messages.jobs import JobRequest
from citewalk.operations.messages.recommend import Comparison, RecommendRequest
from citewalk.operations.recommend import recommend


class Engine(Recommender):
    """Answers from one snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def _recommend(self, request: RecommendRequest, timeout: float | None) -> Comparison:
        return recommend(self._snapshot, request, Deadline(timeout))

    def _cite(self, request: CiteRequest, timeout: float | None) -> Citations:
        from citewalk.operations.cite import cite

        return cite(self._snapshot, request, Deadline(timeout))

    def _resolve(self, request: ResolveRequest, timeout: float | None) -> Resolution:
        from citewalk.operations.resolve import resolve

        return resolve(self._snapshot, request, Deadline(timeout))

    def _search(self, request: SearchRequest, timeout: float | None) -> SearchResult:
        from citewalk.operations.search import search

        return search(self._snapshot, request, Deadline(timeout))

    def _describe(self, request: DescribeRequest, timeout: float | None) -> Description:
        from citewalk.operations.describe import detail

        return detail(self._snapshot, request, Deadline(timeout))

    def _export(self, request: ExportRequest, timeout: float | None) -> Export:
        from citewalk.operations.export import export_papers

        return export_papers(self._snapshot, request, Deadline(timeout))

    def _run(self, request: JobRequest, folder: Path, progress: Progress, *, brief: bool) -> None:
        from citewalk.evaluation.workloads import run_locally

        run_locally(self._snapshot, request, folder, progress, brief=brief)

    def close(self) -> None:
        """Nothing to do: the files are unmapped when the engine is collected."""
