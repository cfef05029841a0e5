"""What a harvest does when OpenAlex refuses or fails."""

import pytest

from citewalk.core.entry import Entry
from citewalk.core.errors import BusyError, InvalidInputError, NotFoundError, UnavailableError
from citewalk.ingest.harvest.settings import Settings
from tests.ingest.harvest.helpers import by_doi, by_title, fetched, searches
from tests.support.openalex import SHED, Reply


def test_refused_pages_stay_due_however_long_the_other_lists(serve, fetch):
    citers = [{"id": f"c{n}", "references": ["a"]} for n in range(1500)]
    server = serve([{"id": "a", "doi": "10.1/a", "references": ["r"]}, {"id": "r"}, *citers])
    server.interfere = lambda it: Reply(403) if "openalex:" in it.query.get("filter", "") else None
    entries = [Entry(doi="10.1/a")]
    assert not fetch(entries).complete
    assert not fetch(entries).complete
    server.interfere = lambda request: None
    assert fetch(entries).complete
    assert "r" in fetched(server, fetch)


def test_a_refused_look_up_is_not_an_absent_work(serve, fetch):
    server = serve([{"id": "a", "doi": "10.1/a"}, {"id": "b", "second_doi": "10.1/second"}])
    server.interfere = lambda it: Reply(403) if "doi:" in it.query.get("filter", "") else None
    entries = [Entry(doi="10.1/a"), Entry(doi="10.1/second")]
    assert fetch(entries).waiting == ["10.1/second"]
    server.interfere = lambda request: None
    assert len(fetch(entries).found) == 2


def test_an_outage_midway_keeps_what_there_is(serve, fetch, field):
    server = serve(field)
    server.interfere = lambda request: Reply(502) if len(server.requests) > 3 else None
    report = fetch(by_doi(field[200:210]))
    assert (len(report.found), report.complete) == (10, False)
    assert "not answering (status 502)" in report.notices[0]


def test_lists_go_on_while_search_is_down(serve, fetch, field):
    server = serve(field)
    server.interfere = lambda request: Reply(503) if request.is_search else None
    report = fetch([*by_doi(field[200:205]), Entry(key="k", title="A title that is absent")])
    assert (report.waiting, len(searches(server))) == (["k"], 4)
    assert report.papers > 200


def test_refused_filters_are_done_without(serve, fetch, field):
    def refuse(request):
        if "authorships" in request.query.get("filter", "") or "search.title" in request.query:
            return Reply(400, {"message": "not a valid field"})
        return None

    server = serve(field[:30])
    server.interfere = refuse
    report = fetch(by_title(field[20:21]))
    assert report.found
    assert report.papers > 20
    assert 'refused: 1 (status 400: "not a valid field")' in report.stopped
    assert not report.complete
    server.interfere = lambda request: None
    assert fetch(by_title(field[20:21])).complete
    assert any("authorships" in it.query.get("filter", "") for it in server.requests[-3:])


@pytest.mark.parametrize("status", [429, 503])
def test_shed_searches_are_told_of_and_not_waited_for(serve, fetch, field, waits, status):
    server = serve([*field[:40], {"id": "apart", "title": "A title that stands quite apart"}])
    server.sheds_with, server.keys["key"] = status, True
    entries = [*by_doi(field[20:25]), Entry(key="k", title="A title that stands quite apart")]
    report = fetch(entries)
    assert (report.waiting, report.papers > 20, waits) == (["k"], True, [])
    assert SHED in report.stopped
    assert "openalex.org/settings/api-key" in report.stopped
    assert len(fetch(entries, settings=Settings.from_environment().with_key("key")).found) == 6


def test_a_key_that_is_not_activated(serve, fetch, field, monkeypatch):
    server = serve(field[:5])
    server.keys["new"] = False
    monkeypatch.setenv("CITEWALK_OPENALEX_KEY", "new")
    with pytest.raises(InvalidInputError, match=r"link that was mailed.*Confirm your account"):
        fetch(by_doi(field[:5]))
    assert len(server.requests) == 1


def test_a_filter_that_is_too_wide_is_split(serve, fetch, field, waits):
    def refuse(request):
        if request.query.get("filter", "").count("|") >= 10:
            return Reply(429, {"reason": "wide_or_filter"}, {"Retry-After": "1"})
        return None

    server = serve(field[:120])
    server.interfere = refuse
    sizes = [fetch(by_doi(field[50:80]), budget=5).papers for _ in range(2)]
    assert sizes[0] < sizes[1]
    report = fetch(by_doi(field[50:80]))
    assert (len(report.found), report.complete, waits) == (30, True, [])
    assert report.papers > 115


def test_with_no_seed_and_no_corpus_it_says_why(serve, fetch, field):
    server = serve(field[:1])
    with pytest.raises(InvalidInputError, match="nothing to ask"):
        fetch([Entry(key="bare")])
    with pytest.raises(NotFoundError, match=r"not found on OpenAlex \(1\): '10.1/x'"):
        fetch([Entry(doi="10.1/x")])
    with pytest.raises(InvalidInputError, match=r"raise --budget.*waiting"):
        fetch(by_title(field[:1]), budget=9)
    server.daily_credits, server.tells_remaining = 0, False
    with pytest.raises(BusyError, match="daily budget"):
        fetch(by_title(field[:1]))


def test_an_unreachable_server(fetch):
    with pytest.raises(UnavailableError, match=r"127\.0\.0\.1 is not answering"):
        fetch([Entry(doi="10.1/x")])
