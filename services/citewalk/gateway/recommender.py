"""RecommenderService: one task for each method, and whatever comes back in time."""

import asyncio
from itertools import starmap

from citewalk.api.catalog import (
    Export,
    ExportRequest,
    Resolution,
    ResolveRequest,
    SearchRequest,
    SearchResult,
)
from citewalk.api.cite import Citations, CiteRequest
from citewalk.api.recommend import Comparison, Failure, Recommendation, RecommendRequest
from citewalk.engine.recommend import one_for_each_list
from citewalk.errors import CitewalkError, error_for
from citewalk.gateway.calls import Context, seconds_for_workers
from citewalk.gateway.dispatcher import Dispatcher
from citewalk.messaging.topology import (
    CITE_TASK,
    EXPORT_TASK,
    RECOMMEND_TASK,
    RESOLVE_TASK,
    SEARCH_TASK,
)
from citewalk.methods.base import Family
from citewalk.methods.registry import choose_for_context
from citewalk.v1 import recommender_pb2 as pb
from citewalk.v1.recommender_pb2_grpc import RecommenderServiceServicer
from citewalk.wire import from_message, to_message


async def fan_out(dispatcher: Dispatcher, request: RecommendRequest, seconds: float) -> Comparison:
    async def ask(family: Family, method: str, part: RecommendRequest) -> Recommendation | Failure:
        try:
            return await dispatcher.call(RECOMMEND_TASK, family, part, Recommendation, seconds)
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


class RecommenderService(RecommenderServiceServicer):
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher

    async def Recommend(
        self, request: pb.RecommendRequest, context: Context
    ) -> pb.RecommendResponse:
        checked = from_message(request, RecommendRequest)
        answer = await fan_out(self._dispatcher, checked, seconds_for_workers(context))
        return to_message(answer, pb.RecommendResponse)

    async def Cite(self, request: pb.CiteRequest, context: Context) -> pb.CiteResponse:
        checked = from_message(request, CiteRequest)
        [choice] = choose_for_context([checked.method], checked.params, several=False)
        answer = await self._dispatcher.call(
            CITE_TASK, choice.method.family, checked, Citations, seconds_for_workers(context)
        )
        return to_message(answer, pb.CiteResponse)

    async def Resolve(self, request: pb.ResolveRequest, context: Context) -> pb.ResolveResponse:
        checked, seconds = from_message(request, ResolveRequest), seconds_for_workers(context)
        answer = await self._dispatcher.call(RESOLVE_TASK, "catalog", checked, Resolution, seconds)
        return to_message(answer, pb.ResolveResponse)

    async def Search(self, request: pb.SearchRequest, context: Context) -> pb.SearchResponse:
        checked, seconds = from_message(request, SearchRequest), seconds_for_workers(context)
        answer = await self._dispatcher.call(SEARCH_TASK, "catalog", checked, SearchResult, seconds)
        return to_message(answer, pb.SearchResponse)

    async def Export(self, request: pb.ExportRequest, context: Context) -> pb.ExportResponse:
        checked, seconds = from_message(request, ExportRequest), seconds_for_workers(context)
        answer = await self._dispatcher.call(EXPORT_TASK, "catalog", checked, Export, seconds)
        return to_message(answer, pb.ExportResponse)
