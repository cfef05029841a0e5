"""Which workers answer a request. gRPC and the web page both come through here."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import starmap
from typing import Any, NamedTuple, Protocol, TypeVar

from citewalk.core.errors import CitewalkError, error_for
from citewalk.methods.base import Family
from citewalk.methods.registry import choose_for_context
from citewalk.operations.messages import catalog
from citewalk.operations.messages.cite import Citations, CiteRequest
from citewalk.operations.messages.describe import DescribeRequest, Description
from citewalk.operations.messages.recommend import (
    Comparison,
    Failure,
    Recommendation,
    RecommendRequest,
)
from citewalk.operations.recommend import one_for_each_list
from citewalk.server.queues import topology

T = TypeVar("T")


class Workers(Protocol):
    async def call(
        self, task: str, family: Family, request: object, answer: type[T], seconds: float
    ) -> T: ...


class Route(NamedTuple):
    request: type[Any]
    ask: Callable[[Workers, Any, float], Awaitable[Any]]


async def _recommend(workers: Workers, request: RecommendRequest, seconds: float) -> Comparison:
    """One task for each list, and whatever comes back in time."""

    async def ask(family: Family, method: str, part: RecommendRequest) -> Recommendation | Failure:
        try:
            return await workers.call(
                topology.RECOMMEND_TASK, family, part, Recommendation, seconds
            )
        except CitewalkError as error:
            return Failure(
                method=method, lens="".join(part.lenses), status=error.status, message=str(error)
            )

    answers = await asyncio.gather(*starmap(ask, one_for_each_list(request)))
    lists = [answer for answer in answers if isinstance(answer, Recommendation)]
    failures = [answer for answer in answers if isinstance(answer, Failure)]
    if not lists:
        # A fault in the request says more than an outage, after which it would fail all the same.
        cause = min(failures, key=lambda it: it.status not in ("INVALID_ARGUMENT", "NOT_FOUND"))
        raise error_for(cause.status, cause.message)
    return Comparison(lists=lists, failures=failures)


async def _cite(workers: Workers, request: CiteRequest, seconds: float) -> Citations:
    [choice] = choose_for_context([request.method], request.params, several=False)
    return await workers.call(topology.CITE_TASK, choice.method.family, request, Citations, seconds)


def _look_up(task: str, request: type[Any], answer: type[Any]) -> Route:
    return Route(
        request, lambda workers, it, seconds: workers.call(task, "catalog", it, answer, seconds)
    )


ROUTES = {
    "Recommend": Route(RecommendRequest, _recommend),
    "Cite": Route(CiteRequest, _cite),
    "Resolve": _look_up(topology.RESOLVE_TASK, catalog.ResolveRequest, catalog.Resolution),
    "Search": _look_up(topology.SEARCH_TASK, catalog.SearchRequest, catalog.SearchResult),
    "Describe": _look_up(topology.DESCRIBE_TASK, DescribeRequest, Description),
    "Export": _look_up(topology.EXPORT_TASK, catalog.ExportRequest, catalog.Export),
}
