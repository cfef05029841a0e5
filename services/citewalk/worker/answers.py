"""What the engine does for each interactive task."""

from collections.abc import Callable
from typing import Any, NamedTuple

from citewalk._native import Deadline
from citewalk.api.catalog import ExportRequest, ResolveRequest, SearchRequest
from citewalk.api.cite import CiteRequest
from citewalk.api.describe import DescribeRequest
from citewalk.api.recommend import Recommendation, RecommendRequest
from citewalk.corpus.snapshot import Snapshot
from citewalk.engine.cite import cite
from citewalk.engine.detail import detail
from citewalk.engine.export import export_papers
from citewalk.engine.overview import overview
from citewalk.engine.recommend import recommend
from citewalk.engine.resolve import resolve
from citewalk.engine.search import search
from citewalk.messaging import topology


class Answer(NamedTuple):
    request: Any
    give: Callable[[Snapshot, Any, Deadline], Any]


def _one_list(snapshot: Snapshot, request: RecommendRequest, deadline: Deadline) -> Recommendation:
    return recommend(snapshot, request, deadline).lists[0]


ANSWERS = {
    topology.RECOMMEND_TASK: Answer(RecommendRequest, _one_list),
    topology.CITE_TASK: Answer(CiteRequest, cite),
    topology.RESOLVE_TASK: Answer(ResolveRequest, resolve),
    topology.SEARCH_TASK: Answer(SearchRequest, search),
    topology.DESCRIBE_TASK: Answer(DescribeRequest, detail),
    topology.EXPORT_TASK: Answer(ExportRequest, export_papers),
    topology.OVERVIEW_TASK: Answer(None, overview),
}
