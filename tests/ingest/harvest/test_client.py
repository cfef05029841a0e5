import threading
from contextlib import closing

import httpx
import pytest

from citewalk.core.errors import InvalidInputError
from citewalk.ingest.harvest import transport
from citewalk.ingest.harvest.budget import Budget
from citewalk.ingest.harvest.client import Client, one_filter
from citewalk.ingest.harvest.refusals import RejectedError, StoppedError
from citewalk.ingest.harvest.settings import Settings
from citewalk.ingest.harvest.works import summarise
from tests.support.openalex import Reply

PAPERS = [{"id": "a", "doi": "10.1234/a", "title": "Alpha"}]
KEY = "s3cret-key"


@pytest.fixture
def server(serve):
    return serve(PAPERS, merged={"old": "a"})


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    server.keys[KEY] = True
    with closing(Client(Settings.from_environment(), Budget(100))) as opened:
        yield opened


def answer_first_with(server, *replies):
    queue = list(replies)
    server.interfere = lambda request: queue.pop(0) if queue else None


def test_prices(client, server):
    assert client.work("doi:10.1234/a")["title"] == "Alpha"
    assert client.work("doi:10.1234/absent") is None
    assert client.budget.credits == 0
    client.page("doi:10.1234/a")
    client.search("alpha", in_title=True, size=5)
    assert (client.budget.requests, client.budget.credits, server.credits) == (4, 11, 11)


def test_the_servers_account_outranks_the_price_list(client, server):
    headers = {"X-RateLimit-Credits-Used": "7", "X-RateLimit-Remaining": "0"}
    prepaid = headers | {"X-RateLimit-Prepaid-Remaining-USD": "2.5"}
    answer_first_with(server, *(Reply(200, {"results": []}, it) for it in (prepaid, headers)))
    client.page("doi:x")
    assert client.budget.left == 93
    client.page("doi:x")
    with pytest.raises(StoppedError, match="daily budget"):
        client.page("doi:x")
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        (Reply(429, {"message": "Rate limit exceeded"}, {"Retry-After": "2"}), 2),
        (Reply(429, {"reason": "requests_per_second"}, {"Retry-After": "1"}), 1),
        (Reply(429, {"reason": "semantic_search"}, {"Retry-After": "1"}), 1),
        (Reply(429, {"reason": "wide_or_filter"}, {"Retry-After": "1"}), 1),
        (Reply(429, {"reason": "first_dollar"}, {"Retry-After": "290"}), 290),
        (Reply(429, b"Too many requests"), 0.5),
        (Reply(503, b"", {"Retry-After": "7"}), 7),
        (Reply(503, b"", {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}), 0.5),
        (Reply(500, b"", {"Retry-After": "nan"}), 0.5),
        (Reply(200, b"<html>Sign in to the guest network</html>"), 0.5),
        (Reply(200, b'{"results": [{"id": "W1"'), 0.5),
        (Reply(200, {"results": None}), 0.5),
        (Reply(200, b"[" * 100_000), 0.5),
        (Reply(200, b"not gzip", {"Content-Encoding": "gzip"}), 0.5),
        (Reply(200, delay=0.001), 0.5),
    ],
)
def test_a_passing_fault_is_retried(client, server, waits, reply, wait):
    answer_first_with(server, reply)
    assert len(client.page("doi:10.1234/a").records) == 1
    assert waits == [wait]


def test_a_silent_server_times_out(server, monkeypatch, waits):
    monkeypatch.setattr(transport, "TIMEOUT", httpx.Timeout(0.05))
    server.interfere = lambda request: Reply(200, delay=0.5)
    with (
        closing(Client(Settings.from_environment(), Budget(9))) as client,
        pytest.raises(StoppedError, match="no reply in time"),
    ):
        client.work("W1")
    assert waits == [0.5, 1, 2]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(429, {"message": "Insufficient budget."}, {"Retry-After": "30000"}), "in 9 hours"),
        (Reply(503, b"", {"Retry-After": "600"}), "again in 10 minutes"),
        (Reply(429, {"reason": "daily_budget", "message": "Spent"}), "Spent.*tomorrow"),
        (Reply(429, {"reason": "daily_budget"}, {"Retry-After": "20"}), "in a minute"),
        (Reply(429, {"reason": "new", "message": "Why"}, {"Retry-After": "9000"}), "Why.*3 hours"),
        (Reply(401, {"message": f"Bad key {KEY}"}), "Bad key.*Check the key in OPENALEX_API_KEY"),
        (Reply(403, {"error": "key_not_activated"}), "Confirm your account"),
        (Reply(403, {"reason": "key_not_activated", "message": "Click"}), "Click.*Confirm"),
    ],
)
def test_a_lasting_fault_stops_at_once(client, server, waits, reply, message):
    answer_first_with(server, reply)
    with pytest.raises(StoppedError, match=message) as caught:
        client.page("doi:x")
    assert not waits
    assert KEY not in str(caught.value)


def test_a_refusal_does_not_repeat_the_key(client, server):
    answer_first_with(server, Reply(403, {"message": f"{KEY} may not"}))
    with pytest.raises(RejectedError, match=r"\[key\] may not"):
        client.page("doi:x")
    assert server.requests[0].authorization == f"Bearer {KEY}"
    assert KEY not in server.requests[0].url + repr(Settings.from_environment())


def test_a_redirect_never_leads_to_another_server(client, server, serve):
    other, work = serve(PAPERS), server.literature.work_id("a")
    answer_first_with(server, Reply(301, headers={"Location": f"{other.url}/works/{work}?a=b"}))
    assert client.work("W1")["title"] == "Alpha"
    answer_first_with(server, Reply(302, headers={"Location": f"{other.url}/works"}))
    with pytest.raises(RejectedError):
        client.page("doi:x")
    assert not other.requests


def test_a_circle_of_redirects_ends(client, server):
    server.interfere = lambda request: Reply(301, headers={"Location": "/works/W1"})
    with pytest.raises(RejectedError, match="circle"):
        client.work("W1")


@pytest.mark.parametrize(("key", "requests"), [("", 13), (KEY, 36)])
def test_it_keeps_to_the_rate_with_and_without_a_key(serve, key, requests):
    server = serve(PAPERS, paced=True)
    server.keys[KEY] = True
    with closing(Client(Settings.from_environment().with_key(key), Budget(0))) as client:
        for _ in range(requests):
            client.work("doi:10.1234/a")
    assert server.statuses == {200: requests}


def test_progress_can_end_the_wait_for_a_reply(server):
    class StopError(Exception):
        pass

    def progress(step, share):
        if server.requests:
            raise StopError

    may_answer = threading.Event()
    server.interfere = lambda request: may_answer.wait(60) and None
    with (
        closing(Client(Settings.from_environment(), Budget(9), progress)) as client,
        pytest.raises(StopError),
    ):
        client.work("W1")
    assert not server.statuses
    may_answer.set()


def test_a_filter_holds_a_hundred_values_and_fits_a_url(client):
    assert len(one_filter(f"W{number}" for number in range(500))) == 100
    dois = one_filter(
        f"10.1002/(sici)1097-4571(199401)45:1<{n}::aid-asi2>3.0.co;2-w" for n in range(100, 200)
    )
    assert 10 < len(dois) < 100
    client.page(f"doi:{'|'.join(dois)}")


@pytest.mark.parametrize("junk", [None, 7, "text", [None, 7, {"author": None}], {"id": None}])
def test_any_field_may_be_null_or_wrong(junk):
    names = "doi ids title publication_year authorships locations primary_topic referenced_works"
    work = summarise({**dict.fromkeys(names.split(), junk), "cited_by_count": junk, "id": "W1"})
    assert (work.id, work.references, work.authors) == ("W1", [], [])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CITEWALK_OPENALEX_URL", "s3cret"),
        ("CITEWALK_OPENALEX_URL", "http://127.0.0.1:port/s3cret"),
        ("CITEWALK_OPENALEX_URL", "http://127.0.0.1/?api_key=s3cret"),
        ("CITEWALK_OPENALEX_KEY", "s3cret\nkey"),
    ],
)
def test_a_bad_setting_is_named_but_not_shown(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InvalidInputError, match=name) as caught:
        Settings.from_environment()
    assert "s3cret" not in str(caught.value)
