"""Bounds the memory that requests take together, from their first byte to their answer."""

import asyncio
import gc
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TypeVar

from citewalk.core import limits
from citewalk.core.errors import BusyError, DeadlineExceededError, InvalidInputError

T = TypeVar("T")

READERS = 4
"""A request's size is known only once it has been read, so few are read at a time."""
TURN_SECONDS = 1.0
"""A slow upload goes on after this long, but no longer keeps others waiting."""
SLOW_UPLOADS, UPLOAD_SECONDS = 4, 120
"""How many of those an owner may have, and for how long."""
LIGHT_BYTES = 64 << 10
"""Lighter requests are never refused for the weight of others. Their number bounds them."""


class Intake:
    """Admits requests a few at a time, and refuses those that would take too much memory."""

    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(READERS)
        self._own_turns: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(READERS // 2)
        )
        self._held: Counter[str] = Counter()
        self._open: Counter[str] = Counter()
        self._slow: Counter[str] = Counter()

    @asynccontextmanager
    async def request(
        self,
        owner: str,
        read: Callable[[], Awaitable[object]],
        weigh: Callable[[bytes], int],
        decode: Callable[[bytes], T],
    ) -> AsyncIterator[T]:
        if self._open[owner] >= limits.OWN_OPEN_CALLS:
            raise BusyError(f"You have {limits.OWN_OPEN_CALLS:,} calls open. Wait for some.")
        with _counted(self._open, owner, 1):
            data = await self._read(owner, read)
            weight = weigh(data)
            if weight <= LIGHT_BYTES:
                weight = 0
            elif self._held.total() >= limits.OPEN_BYTES:
                raise BusyError("Too many large requests are under way. Try again shortly.")
            with _counted(self._held, owner, weight):
                if weight >= limits.OPEN_BYTES:
                    # The last such request may linger in a cycle, or on a thread that has yet to
                    # let go of it.
                    await asyncio.sleep(0.02)
                    gc.collect()
                message = decode(data)
                del data
                yield message

    async def _read(self, owner: str, read: Callable[[], Awaitable[object]]) -> bytes:
        async with self._own_turns[owner], self._turns:
            if self._slow[owner] >= SLOW_UPLOADS:
                raise BusyError("Your earlier requests are still arriving. Wait for them.")
            reading = asyncio.ensure_future(read())
            await asyncio.wait([reading], timeout=TURN_SECONDS)
        try:
            with _counted(self._slow, owner, 1):
                data = await asyncio.wait_for(reading, None if reading.done() else UPLOAD_SECONDS)
        except TimeoutError:
            raise DeadlineExceededError("The request took too long to arrive.") from None
        if not isinstance(data, bytes):
            raise InvalidInputError("The call has no request.")
        return data


@contextmanager
def _counted(counts: Counter[str], owner: str, amount: int) -> Iterator[None]:
    counts[owner] += amount
    try:
        yield
    finally:
        counts[owner] -= amount
