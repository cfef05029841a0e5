"""What a gateway refuses before it has spent memory or time on it."""

import asyncio
from contextlib import AsyncExitStack

import pytest

import citewalk
from citewalk.core import limits
from citewalk.evaluation.bulk import BulkRecommendation
from citewalk.server.gateway import intake
from citewalk.server.gateway.seed_sets import check_seed_sets
from citewalk.server.wire import from_message, to_message, weigh
from citewalk.v1 import recommender_pb2 as pb


def of_weight(taken, weight):
    async def read():
        return str(weight).encode()

    return taken.request("", read, int, int)


def test_large_requests_share_a_budget_and_small_ones_pass():
    async def scenario():
        taken = intake.Intake()
        async with AsyncExitStack() as held:
            for _ in range(2):
                await held.enter_async_context(of_weight(taken, limits.OPEN_BYTES // 2))
            with pytest.raises(citewalk.BusyError, match="large requests"):
                await held.enter_async_context(of_weight(taken, 1 << 20))
            assert await held.enter_async_context(of_weight(taken, 1000)) == 1000
        async with of_weight(taken, 1 << 20) as request:
            assert request == 1 << 20

    asyncio.run(scenario())


@pytest.mark.parametrize(
    ("turn", "readers"), [(600, {"slow": 2, "other": 1}), (0, {"slow": 9, "other": 1})]
)
def test_silent_uploads_are_read_a_few_at_a_time_and_stop_nobody(monkeypatch, turn, readers):
    monkeypatch.setattr(intake, "TURN_SECONDS", turn)
    monkeypatch.setattr(intake, "SLOW_UPLOADS", 99)
    reading = dict.fromkeys(readers, 0)

    async def upload(taken, owner):
        async def read():
            reading[owner] += 1
            await asyncio.Event().wait()

        async with taken.request(owner, read, int, int):
            pass

    async def scenario():
        taken = intake.Intake()
        uploads = [asyncio.create_task(upload(taken, it)) for it in ["slow"] * 9 + ["other"]]
        for _ in range(200):
            await asyncio.sleep(0)
        assert not any(it.done() for it in uploads)
        assert reading == readers

    asyncio.run(scenario())


def test_many_small_values_weigh_more_than_one_of_their_size():
    many, one = (
        weigh(pb.RecommendRequest(seeds=seeds).SerializeToString(), pb.RecommendRequest.DESCRIPTOR)
        for seeds in (["a"] * 10_000, ["a" * 30_000])
    )
    assert many > 5 * one > 5 * 30_000


def test_a_list_far_over_every_limit_is_not_copied():
    with pytest.raises(citewalk.InvalidInputError, match="too many for `seeds`"):
        from_message(pb.RecommendRequest(seeds=["a"] * 300_000), citewalk.RecommendRequest)


@pytest.mark.parametrize(
    "choice",
    [
        {},
        {"methods": ["cf", "CF ", "paperrank"]},
        {"methods": ["all"], "k": 1},
        {"lenses": ["surprising"], "k": 30},
        {"k": 31},
        {"methods": ["cf"], "params": {"damping": 0.5}},
    ],
)
def test_counting_seed_sets_agrees_with_building_their_lists(monkeypatch, choice):
    monkeypatch.setattr(limits, "JOB_ROWS", 10)
    monkeypatch.setattr(limits, "JOB_PAPERS", 80)
    sets = [citewalk.RecommendRequest(seeds=[seed], **choice) for seed in "ab"]
    sets.append(citewalk.RecommendRequest(seeds=["c"], methods=["cf"]))

    def outcome(check, given):
        try:
            return check(given)
        except citewalk.InvalidInputError as error:
            return str(error)

    counted = outcome(check_seed_sets, [to_message(it, pb.RecommendRequest) for it in sets])
    assert counted == outcome(BulkRecommendation().check, citewalk.BulkRequest(requests=sets))
