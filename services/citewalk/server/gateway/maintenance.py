"""What a gateway does unasked: it keeps jobs moving, and removes the old ones."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from citewalk.core.errors import UnavailableError
from citewalk.server.gateway.missing_workers import MissingWorkers
from citewalk.server.jobs.database import Database
from citewalk.server.jobs.relay import Relay
from citewalk.server.jobs.upkeep import remove_ended_before

RELAY_SECONDS = 1.0
WORKERS_SECONDS = 2.0
CLEAN_SECONDS = 600.0

log = logging.getLogger(__name__)


async def keep_relaying(relay: Relay, created: asyncio.Event) -> None:
    while True:
        created.clear()
        await _attempt(relay.reclaim_lost)
        await _attempt(relay.send_waiting)
        with suppress(TimeoutError):
            await asyncio.wait_for(created.wait(), RELAY_SECONDS)


async def keep_checking_workers(missing: MissingWorkers) -> None:
    while True:
        await asyncio.sleep(WORKERS_SECONDS)
        await _attempt(missing.refresh)


async def keep_cleaning(database: Database, days: float) -> None:
    def clean() -> None:
        if count := remove_ended_before(database, time.time() - days * 86_400):
            log.info("Removed %d jobs that ended over %g days ago", count, days)

    while days:
        await _attempt(clean)
        await asyncio.sleep(CLEAN_SECONDS)


async def _attempt(task: Callable[[], None]) -> None:
    try:
        await asyncio.to_thread(task)
    except UnavailableError:
        pass  # Its turn comes again, and the outage is logged where it is found.
    except Exception:
        log.exception("%s failed", task.__name__)
