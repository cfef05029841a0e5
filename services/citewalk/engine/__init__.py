"""The in-process API. Workers and the command line both call it."""

from pathlib import Path

from citewalk._native import Deadline
from citewalk.api.catalog import (
    Export,
    ExportRequest,
    Resolution,
    ResolveRequest,
    SearchRequest,
    SearchResult,
)
from citewalk.api.cite import Citations, CiteRequest
from citewalk.api.describe import DescribeRequest, Description
from citewalk.api.jobs import JobRequest
from citewalk.api.progress import Progress
from citewalk.api.recommend import Comparison, RecommendRequest
from citewalk.api.recommender import Recommender
from citewalk.corpus.snapshot import Snapshot
from citewalk.engine.recommend import recommend


class Engine(Recommender):
    """Answers from one snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def _recommend(self, request: RecommendRequest, timeout: float | None) -> Comparison:
        return recommend(self._snapshot, request, Deadline(timeout))

    def _cite(self, request: CiteRequest, timeout: float | None) -> Citations:
        from citewalk.engine.cite import cite

        return cite(self._snapshot, request, Deadline(timeout))

    def _resolve(self, request: ResolveRequest, timeout: float | None) -> Resolution:
        from citewalk.engine.resolve import resolve

        return resolve(self._snapshot, request, Deadline(timeout))

    def _search(self, request: SearchRequest, timeout: float | None) -> SearchResult:
        from citewalk.engine.search import search

        return search(self._snapshot, request, Deadline(timeout))

    def _describe(self, request: DescribeRequest, timeout: float | None) -> Description:
        from citewalk.engine.detail import detail

        return detail(self._snapshot, request, Deadline(timeout))

    def _export(self, request: ExportRequest, timeout: float | None) -> Export:
        from citewalk.engine.export import export_papers

        return export_papers(self._snapshot, request, Deadline(timeout))

    def _run(self, request: JobRequest, folder: Path, progress: Progress, *, brief: bool) -> None:
        from citewalk.engine.workloads import run_locally

        run_locally(self._snapshot, request, folder, progress, brief=brief)

    def close(self) -> None:
        """Nothing to do: the files are unmapped when the engine is collected."""
