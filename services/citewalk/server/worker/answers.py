"""What the engine does for each interactive task."""

from collections.abc import Callable
from typing import Any, NamedTuple

from citewalk._native import Deadline
from citewalk.corpus.snapshot import Snapshot
from citewalk.operations.cite import cite
from citewalk.operations.describe import detail
from citewalk.operations.export import export_papers
from citewalk.operations.messages.catalog import ExportRequest, ResolveRequest, SearchRequest
from citewalk.operations.messages.cite import CiteRequest
from citewalk.operations.messages.describe import DescribeRequest
from citewalk.operations.messages.recommend import Recommendation, RecommendRequest
from citewalk.operations.overview import overview
from citewalk.operations.recommend import recommend
from citewalk.operations.resolve import resolve
from citewalk.operations.search import search
from citewalk.server.queues import topology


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
