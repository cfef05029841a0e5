"""Bounds the memory that requests take together, from their first byte to their answer."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from citewalk import limits
from citewalk.errors import BusyError, InvalidInputError

T = TypeVar("T")

READERS = 4
"""A request's size is known only once it has been read, so few are read at a time."""
TURN_SECONDS = 1.0
"""A slow upload goes on after this long, but no longer keeps others waiting."""
LIGHT_BYTES = 64 << 10
"""Lighter requests are never refused for the weight of others. Their number bounds them."""


class Intake:
    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(READERS)
        self._own_turns: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(READERS // 2)
        )
        self._held = 0

    @asynccontextmanager
    async def request(
        self,
        owner: str,
        read: Callable[[], Awaitable[object]],
        weigh: Callable[[bytes], int],
        decode: Callable[[bytes], T],
    ) -> AsyncIterator[T]:
        async with self._own_turns[owner], self._turns:
            reading = asyncio.ensure_future(read())
            await asyncio.wait([reading], timeout=TURN_SECONDS)
        if not isinstance(data := await reading, bytes):
            raise InvalidInputError("The call has no request.")
        weight = weigh(data)
        if weight <= LIGHT_BYTES:
            weight = 0
        elif self._held >= limits.OPEN_BYTES:
            raise BusyError("Too many large requests are under way. Try again shortly.")
        message = decode(data)
        del data, reading
        self._held += weight
        try:
            yield message
        finally:
            self._held -= weight
