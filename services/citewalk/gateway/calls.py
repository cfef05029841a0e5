"""What every RPC needs: a time budget, and errors turned into canonical statuses."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TypeAlias

import grpc

from citewalk import limits
from citewalk.errors import CitewalkError

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"

# Statuses travel in trailers, which clients limit to 8 KiB after escaping.
_MOST_DETAIL_BYTES = 2000

log = logging.getLogger(__name__)


def seconds_for_workers(context: Context) -> float:
    """The caller's time, less a little in which to send whichever lists are ready."""
    remaining: float | None = context.time_remaining()
    if remaining is None:
        return limits.DEFAULT_DEADLINE_SECONDS
    return min(remaining - min(0.25, remaining / 5), limits.LONGEST_DEADLINE_SECONDS)


@asynccontextmanager
async def statuses(context: Context) -> AsyncIterator[None]:
    try:
        yield
    except CitewalkError as error:
        details = str(error).encode()[:_MOST_DETAIL_BYTES].decode(errors="ignore")
        await context.abort(grpc.StatusCode[error.status], details)
    except Exception:
        # Left alone, gRPC would send the exception's text to the caller.
        log.exception("A call failed")
        await context.abort(grpc.StatusCode.INTERNAL, "The gateway failed. Its log has the cause.")
