"""One caller's slow or many requests leave room for another's."""

import asyncio

import pytest

import citewalk
from citewalk.core import limits
from citewalk.server.gateway import intake


async def call(gate, owner, arrived, answered):
    async def read():
        await arrived.wait()
        return b"request"

    async with gate.request(owner, read, len, bytes.decode) as request:
        await answered.wait()
        return request


@pytest.mark.parametrize("cause", ["still arriving", "calls open"])
def test_an_owner_over_its_share_is_refused_and_others_are_not(cause, monkeypatch):
    monkeypatch.setattr(intake, "TURN_SECONDS", 0.001)
    monkeypatch.setattr(limits, "OWN_OPEN_CALLS", 20 if cause == "calls open" else 99)

    async def run():
        gate, later, now = intake.Intake(), asyncio.Event(), asyncio.Event()
        now.set()
        arrived = later if cause == "still arriving" else now
        calls = [asyncio.create_task(call(gate, "greedy", arrived, later)) for _ in range(21)]
        with pytest.raises(citewalk.BusyError, match=cause):
            await calls[-1]
        assert await call(gate, "other", now, now) == "request"
        later.set()
        await asyncio.gather(*calls, return_exceptions=True)
        assert await call(gate, "greedy", now, now) == "request"

    asyncio.run(run())
