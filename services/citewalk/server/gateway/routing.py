"""Sends an operation to the workers that answer it. gRPC and the page both come through here."""

import asyncio
from itertools import starmap
from typing import Any, Protocol, TypeVar

from citewalk.core.errors import CitewalkError, error_for
from citewalk.methods.base import Family
from citewalk.operations.messages.recommend import (
    Comparison,
    Failure,
    Recommendation,
    RecommendRequest,
)
from citewalk.operations.recommend import one_for_each_list
from citewalk.operations.table import RECOMMEND, Operation

T = TypeVar("T")


class Workers(Protocol):
    """Whatever answers a task: the dispatcher, or a harvested corpus in this process."""

    async def call(
        self, task: str, family: Family, request: object, answer: type[T], seconds: float
    ) -> T: ...


async def ask(
    workers: Workers, operation: Operation[Any, Any], request: Any, seconds: float
) -> Any:
    if operation is RECOMMEND:
        return await _each_list(workers, request, seconds)
    family = operation.family(request)
    return await workers.call(operation.task, family, request, operation.result, seconds)


async def _each_list(workers: Workers, request: RecommendRequest, seconds: float) -> Comparison:
    """Lists may belong to different families, so each is a task, and may fail by itself."""

    async def one(family: Family, method: str, part: RecommendRequest) -> Recommendation | Failure:
        try:
            return await workers.call(RECOMMEND.task, family, part, Recommendation, seconds)
        except CitewalkError as error:
            return Failure(
                method=method, lens="".join(part.lenses), status=error.status, message=str(error)
            )

    asked = list(starmap(one, one_for_each_list(request)))
    answers = await asyncio.gather(*asked) if len(asked) > 1 else [await asked[0]]
    lists = [answer for answer in answers if isinstance(answer, Recommendation)]
    failures = [answer for answer in answers if isinstance(answer, Failure)]
    if not lists:
        # A fault in the request says more than an outage, after which it would fail all the same.
        cause = min(failures, key=lambda it: it.status not in ("INVALID_ARGUMENT", "NOT_FOUND"))
        raise error_for(cause.status, cause.message)
    return Comparison(lists=lists, failures=failures)
