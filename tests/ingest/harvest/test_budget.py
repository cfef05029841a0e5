"""A harvest keeps to its budget, and the next goes on from where it stopped."""

import re
import time

import pytest

from citewalk.core.entry import Entry
from citewalk.ingest.harvest.budget import default_budget
from citewalk.ingest.harvest.settings import Settings
from citewalk.ingest.harvest.transport import Transport
from tests.ingest.harvest.helpers import by_doi, by_title


def test_default_budgets():
    assert (default_budget(30, 0), default_budget(30, 30)) == (200, 400)
    assert default_budget(10_000, 10_000) < 1000


def test_a_seed_under_another_identifier_is_not_paid_for_again(serve, fetch, field):
    serve(field)
    first = fetch(by_doi(field[200:203]), budget=2)
    fetch(by_doi(field[200:203]))
    assert fetch([Entry(id=it.id) for it in first.found]).requests == 0


def test_small_budgets_add_up_to_the_whole_harvest(serve, fetch, field):
    server, entries = serve(field), by_doi(field[200:210])
    reports = [fetch(entries, budget=3)]
    assert "budget of 3 credits ran out" in reports[0].notices[0]
    while not reports[-1].complete:
        reports.append(fetch(entries, budget=3))
        assert len(reports) < 20
    assert max(report.credits for report in reports) == 3
    assert len({request.url for request in server.requests}) == len(server.requests)
    assert fetch(entries).requests == 0


def test_entries_that_the_budget_did_not_reach_are_named(serve, fetch, field):
    loners = [{**paper, "references": []} for paper in field[:3]]
    serve(loners)
    report = fetch(by_title(loners), budget=15)
    assert (len(report.found), report.waiting) == (1, ["p1", "p2"])
    assert "Entries still waiting (2): 'p1', 'p2'." in report.notices
    assert len(fetch(by_title(loners)).found) == 3


def test_a_smaller_run_does_not_cancel_one_that_was_cut_short(serve, fetch, field):
    loner = {"id": "loner", "doi": "10.1/loner"}
    serve([*field, loner, {"id": "apart", "title": "A title that stands quite apart"}])
    entries = [*by_doi(field[200:210]), Entry(key="k", title="A title that stands quite apart")]
    assert fetch(entries, budget=2).waiting == ["k"]
    assert not fetch(by_doi([loner]), budget=1).complete
    smaller = fetch(by_doi([loner]))
    assert (smaller.complete, len(smaller.found), smaller.papers > 250) == (True, 1, True)
    assert (fetch(entries).requests, len(fetch(entries).found)) == (0, 11)


def test_no_budget_still_finds_dois(serve, fetch, field):
    serve(field)
    report = fetch(by_doi(field[:6]), budget=0)
    assert (len(report.found), report.credits) == (6, 0)


@pytest.mark.parametrize("tells_remaining", [True, False])
def test_the_daily_budget_stops_it_until_tomorrow(serve, fetch, field, waits, tells_remaining):
    server = serve(field, daily_credits=3)
    server.tells_remaining = tells_remaining
    report = fetch(by_doi(field[200:210]))
    assert re.search("daily budget ran out.*Run it again in 9 hours.*free key", report.stopped)
    assert (server.statuses[429], waits) == (0 if tells_remaining else 1, [])
    server.daily_credits = 1000
    assert fetch(by_doi(field[200:210])).papers > report.papers


def test_an_interrupted_harvest_resumes(serve, fetch, field):
    def interrupt(step, share):
        if len(server.requests) == 4:
            raise KeyboardInterrupt

    server = serve(field)
    with pytest.raises(KeyboardInterrupt):
        fetch(by_doi(field[200:210]), progress=interrupt)
    assert fetch(by_doi(field[200:210])).complete
    assert len({request.url for request in server.requests}) == len(server.requests) > 4


def test_a_new_account_waits_for_its_credits(serve, fetch, field, monkeypatch):
    server = serve(field[:40])
    server.keys["new"], server.new_account = True, (2, 0.3)
    monkeypatch.setattr(Transport, "sleep", lambda _, seconds: time.sleep(seconds))
    settings = Settings.from_environment().with_key("new")
    assert fetch(by_doi(field[20:25]), settings=settings).complete
    assert server.statuses[429]
