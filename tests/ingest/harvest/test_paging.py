"""Long lists, with and without a key."""

import pytest

from citewalk.core.entry import Entry
from citewalk.ingest.harvest import client
from citewalk.ingest.harvest.settings import Settings
from tests.support.openalex import Reply

ENTRIES = [Entry(doi="10.1/a")]


@pytest.fixture
def server(serve):
    """One paper with three pages of citers."""
    citers = [{"id": f"c{n}", "references": ["a"]} for n in range(300)]
    server = serve([{"id": "a", "doi": "10.1/a"}, *citers])
    server.keys["key"] = True
    return server


def with_key(key):
    return Settings.from_environment().with_key(key)


@pytest.mark.parametrize(("key", "parameter"), [("", "page"), ("key", "cursor")])
def test_a_list_is_read_to_its_end_and_no_further(server, fetch, key, parameter):
    report = fetch(ENTRIES, settings=with_key(key))
    assert (report.papers, report.credits, report.complete) == (301, 3, True)
    assert all(parameter in request.query for request in server.requests[1:])


@pytest.mark.parametrize("keys", [("key", "", "key"), ("", "key", "")])
def test_a_key_may_come_and_go_within_a_list(server, fetch, keys):
    papers = [fetch(ENTRIES, budget=1, settings=with_key(key)).papers for key in keys]
    assert papers == [101, 201, 301]
    assert set(server.statuses) == {200}


def test_a_stale_cursor_gives_way_to_the_pages_number(server, fetch):
    server.interfere = lambda it: Reply(400) if it.query.get("cursor", "*") != "*" else None
    report = fetch(ENTRIES, settings=with_key("key"))
    assert (report.papers, report.credits, report.complete) == (301, 3, True)


@pytest.mark.parametrize(("key", "papers"), [("", 201), ("key", 301)])
def test_only_a_key_reads_past_the_last_numbered_page(server, fetch, monkeypatch, key, papers):
    monkeypatch.setattr(client, "LAST_NUMBERED_PAGE", 2)
    assert fetch(ENTRIES, settings=with_key(key)).papers == papers
