import logging
import traceback

import pytest

import citewalk
from citewalk import Entry, Zotero
from citewalk.ingest.harvest.transport import Transport
from tests.support.stand_in import Reply
from tests.support.zotero import LOCAL_KEY, WEB_KEY, ZoteroStandIn

PAPER = Entry(title="A paper")


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(Transport, "sleep", lambda _, seconds: waits.append(round(seconds, -1)))
    return waits


def test_an_application_that_is_not_running():
    with pytest.raises(citewalk.UnavailableError, match=r"not running at 127\.0\.0\.1:"):
        Zotero().collections()


def test_an_application_that_does_not_allow_other_programs(application):
    application.allowed = False
    with pytest.raises(citewalk.StateError, match="Allow other applications"):
        Zotero().read()


def test_a_key_without_rights(web):
    web.library.writable = False
    with pytest.raises(citewalk.UnauthenticatedError, match="no write access"):
        Zotero().send(PAPER, "/")
    web.add_group(5, "Closed").readable = False
    told = []
    assert Zotero(notify=told.append).collections() == []
    assert told == ["The key has no access to the group @Closed."]
    with pytest.raises(citewalk.UnauthenticatedError, match="no access"):
        Zotero().read("@5")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("WEB_URL", it) for it in ("", " ", "s3cret", "http://127.0.0.1/?key=s3cret")),
        *(("LIBRARY", it) for it in ("", "s3cret")),
        ("KEY", "s3cret\nkey"),
        ("LOCAL_URL", ""),
    ],
)
def test_a_bad_setting_is_refused_and_not_repeated(web, monkeypatch, name, value):
    if name == "LOCAL_URL":
        monkeypatch.delenv("CITEWALK_ZOTERO_KEY")
    monkeypatch.setenv(f"CITEWALK_ZOTERO_{name}", value)
    with pytest.raises(citewalk.InvalidInputError, match=f"^CITEWALK_ZOTERO_{name}") as caught:
        Zotero()
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured(web, waits, status):
    replies = [Reply(status, headers={"Retry-After": "30"})]
    web.interfere = lambda _: replies.pop() if replies else None
    Zotero().read()
    assert (waits, len(web.requests)) == ([30], 2)


def test_backoff_delays_the_next_request(web, waits):
    replies = [Reply(200, b"[]", {"Backoff": "20"})]
    web.interfere = lambda _: replies.pop() if replies else None
    Zotero().collections()
    assert waits == [20]


@pytest.mark.parametrize(("seconds", "requests"), [("3600", 1), ("0", 4), ("soon", 4)])
def test_waiting_is_bounded(web, waits, seconds, requests):
    web.interfere = lambda _: Reply(429, headers={"Retry-After": seconds})
    with pytest.raises(citewalk.BusyError):
        Zotero().read()
    assert (sum(waits), len(web.requests)) == (0, requests)


def test_a_redirect_is_not_followed(web):
    with ZoteroStandIn(local=False) as other:
        web.interfere = lambda request: Reply(307, headers={"Location": other.url + request.url})
        with pytest.raises(citewalk.UnavailableError, match="redirect"):
            Zotero().read()
    assert not other.requests


@pytest.mark.parametrize("status", [200, 400, 403, 500, None])
def test_no_key_is_in_a_url_a_message_a_log_or_a_traceback(server, caplog, status):
    def repeat_the_key(request):
        if request.body and (key := request.headers.get("zotero-api-key")):
            return Reply(status or 200, f"Bad: {key}".encode(), delay=0 if status else 0.001)
        return None

    server.interfere, told = repeat_the_key, []
    zotero = Zotero(notify=told.append)
    with caplog.at_level(logging.DEBUG), pytest.raises(citewalk.CitewalkError) as caught:
        zotero.send(PAPER, "/")
    shown = [*traceback.format_exception(caught.value), caplog.text, *told, repr(vars(zotero))]
    shown += [it.url for it in server.requests]
    assert not [it for it in shown if WEB_KEY in it or LOCAL_KEY in it]
