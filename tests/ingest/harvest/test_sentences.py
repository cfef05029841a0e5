"""Citing sentences for a harvest, from a stand-in for Semantic Scholar."""

import gzip
import json
from contextlib import ExitStack, closing

import httpx
import pytest

import citewalk
from citewalk.core.entry import Entry
from citewalk.core.errors import InvalidInputError
from citewalk.core.progress import no_progress
from citewalk.ingest.harvest import semantic_scholar
from citewalk.ingest.harvest.building import own_snapshot
from citewalk.ingest.harvest.cache import open_cache
from citewalk.ingest.harvest.run import harvest
from citewalk.ingest.harvest.semantic_scholar import SemanticScholar
from citewalk.ingest.harvest.settings import SemanticScholarSettings
from tests.support.corpora import import_papers
from tests.support.literature import as_query
from tests.support.semantic_scholar import SemanticScholarStandIn
from tests.support.stand_in import Reply

KEY = "s3cret-for-sentences"
PAPERS = [
    {"id": "seed", "doi": "10.1234/s#1?", "references": ["arxiv", "pubmed", "W77", "nameless"]},
    {"id": "arxiv", "arxiv": "2101.00001"},
    {"id": "pubmed", "pmid": "1234567"},
    {"id": "W77", "mag": "77"},
    {"id": "closed", "doi": "10.1234/closed", "withheld": True, "references": ["seed"]},
    {"id": "lacking", "doi": "10.1234/lacking", "unknown": True, "references": ["seed"]},
]
LATER = {"id": "later", "doi": "10.1234/later"}
CONTEXTS = [
    {"citing": citing, "cited": cited, "text": f"What {citing} says of {cited} (Lee et al., 2001)."}
    for citing, cited in [
        *(("seed", it) for it in PAPERS[0]["references"]),
        ("closed", "seed"),
        ("later", "seed"),
    ]
]
SEED = [Entry(doi=PAPERS[0]["doi"])]
LISTS = 8
"""The references of five papers, and the citations of three."""


@pytest.fixture
def serve_sentences(monkeypatch):
    """Unless `paced`, neither end keeps to the rate."""

    def start(papers, contexts, *, paced=False):
        server = stack.enter_context(SemanticScholarStandIn(papers, contexts))
        monkeypatch.setenv("CITEWALK_SEMANTIC_SCHOLAR_URL", server.url)
        if not paced:
            server.least_gap = 0
            monkeypatch.setattr(semantic_scholar, "REQUESTS_A_SECOND", 10_000)
        return server

    with ExitStack() as stack:
        yield start


@pytest.fixture
def server(serve, serve_sentences):
    server = serve_sentences([*PAPERS, LATER], CONTEXTS)
    server.openalex = serve([*PAPERS, LATER])
    return server


def asked():
    return {"sentences": SemanticScholarSettings.from_environment()}


def test_sentences_join_the_corpus_and_stay_as_it_grows(server, folder, monkeypatch):
    monkeypatch.setenv("CITEWALK_SEMANTIC_SCHOLAR_KEY", KEY)
    monkeypatch.setenv("CITEWALK_OPENALEX_KEY", "for-openalex")
    server.keys, server.openalex.keys = {KEY}, {"for-openalex": True}
    report = harvest(folder, SEED, **asked())
    assert (report.complete, report.notices, report.sentences) == (True, [], 4)
    assert server.statuses == {200: LISTS - 1, 404: 1}
    assert {it.headers["x-api-key"] for it in server.requests} == {KEY}
    assert "for-openalex" not in str(server.requests)
    assert KEY not in str(server.openalex.requests) + str(asked())
    assert not any(KEY.encode() in it.read_bytes() for it in folder.path.rglob("*") if it.is_file())
    assert harvest(folder, SEED, **asked()).snapshot == report.snapshot

    # Training makes a snapshot that the cache has no note of.
    folder.set_models(folder.open(), {"fusion": b"trained"})
    assert harvest(folder, [Entry(doi="10.1234/later")]).sentences == 5
    assert len(server.requests) == LISTS
    lines = gzip.decompress(
        (folder.open().folder / "source.contexts.bin").read_bytes()
    ).splitlines()
    names = server.openalex.literature.names
    assert {
        (names[it["citing"]], names[it["cited"]], it["text"]) for it in map(json.loads, lines)
    } == {
        (it["citing"], it["cited"], it["text"].replace(" (Lee et al., 2001)", ""))
        for it in CONTEXTS
        if it["cited"] != "nameless"
    }

    own = {"citing": "W77", "cited": report.found[0].id, "text": "Mine", "start": 0, "end": 0}
    import_papers(folder.path, [], [own], append=True)
    with open_cache(folder.path) as cache, pytest.raises(InvalidInputError, match="other files"):
        own_snapshot(folder, cache)


def test_naive_bayes_reaches_an_online_user(serve, serve_sentences, literature, tmp_path):
    """The user writes the sentences of the last two papers, which neither service has."""
    papers = [it | {"doi": f"10.1234/{it['id']}"} for it in literature[0][:-2]]
    own = [it for it in literature[1] if it["citing"] in ("p148", "p149")]
    openalex = serve(papers)
    serve_sentences(papers, [it for it in literature[1] if it not in own])
    about = literature[0][-1]["abstract"]
    report = citewalk.harvest([], tmp_path, about=about, sentences=True)
    engine, right = citewalk.open(tmp_path), 0
    for it in own:
        answer = engine.cite(as_query(it), "naive-bayes", 3, params={"common_words": 5})
        suggested = [openalex.literature.names[paper.id] for paper in answer.placeholders[0].papers]
        right += it["cited"] in suggested
    assert report.complete
    assert right >= len(own) / 2 > 10  # Chance is 3 in over 100.


def test_they_are_fetched_only_when_asked_and_within_the_bound(server, fetch, monkeypatch):
    fetch(SEED)
    assert server.requests == []
    monkeypatch.setenv("CITEWALK_SENTENCE_LISTS", "2")
    assert fetch(SEED, **asked()).complete
    first, second = (it.path for it in server.requests)
    assert first == "/graph/v1/paper/DOI:10.1234/s#1?/references"
    assert second.endswith("/citations")


@pytest.mark.parametrize(
    ("reply", "waited", "message"),
    [
        (Reply(429), [1, 2, 4, 8, 16, 32], "limiting your requests (status 429). Put a free key"),
        (Reply(429, b"", {"Retry-After": "3600"}), [], "limiting your requests"),
        (Reply(503, b"", {"Retry-After": "5"}), [5, 5], "is not answering (status 503)"),
        (Reply(200, delay=0.001), [1, 2], "is not answering"),
        (Reply(403, {"message": "Forbidden"}), [], 'wants a key (status 403: "Forbidden")'),
        (Reply(500), [1, 2] * 3, "did not give some of them (status 500)"),
        (Reply(302, b"", {"Location": "/elsewhere"}), [], "status 302"),
        (Reply(200, b"<html>Sign in</html>"), [], "a malformed reply"),
    ],
)
def test_a_failure_loses_nothing_and_the_next_run_goes_on(
    server, fetch, waits, reply, waited, message
):
    server.interfere = lambda request: reply if len(server.requests) > 2 else None
    report = fetch(SEED, **asked())
    assert (report.papers, report.complete, waits) == (len(PAPERS), False, waited)
    assert report.stopped.startswith(f"Only 2 of {LISTS} lists")
    assert message in report.stopped
    server.interfere, server.requests = lambda request: None, []
    again = fetch(SEED, **asked())
    assert (again.complete, again.requests, len(server.requests)) == (True, 0, LISTS - 2)


def test_lists_that_always_fail_hold_up_no_others(server, fetch):
    def refuse_the_first_three(request):
        return Reply(400) if request.url in [it.url for it in server.requests[:3]] else None

    server.interfere = refuse_the_first_three
    assert fetch(SEED, **asked()).stopped.startswith("Only 0 of")
    assert fetch(SEED, **asked()).stopped.startswith(f"Only {LISTS - 3} of")


def test_the_waits_of_a_run_are_bounded(server, fetch, waits):
    limited = Reply(429, b"", {"Retry-After": "60"})
    server.interfere = lambda request: limited if len(server.requests) % 3 else None
    assert "limiting your requests" in fetch(SEED, **asked()).stopped
    assert sum(waits) == semantic_scholar.MOST_WAITING


def test_a_refused_key_is_not_repeated(server, fetch, monkeypatch):
    monkeypatch.setenv("CITEWALK_SEMANTIC_SCHOLAR_KEY", KEY)
    server.interfere = lambda request: Reply(403, {"message": f"No {KEY}"})
    assert 'refused your key (status 403: "No [key]")' in fetch(SEED, **asked()).stopped
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CITEWALK_SEMANTIC_SCHOLAR_URL", "http://127.0.0.1/?key=s3cret"),
        ("CITEWALK_SEMANTIC_SCHOLAR_KEY", "s3cret\nkey"),
        ("CITEWALK_SENTENCE_LISTS", "0"),
    ],
)
def test_a_bad_setting_costs_no_credit(server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InvalidInputError, match=name) as caught:
        citewalk.harvest("10.1234/closed", sentences=True)
    assert ("s3cret" in str(caught.value), server.openalex.requests) == (False, [])


def open_client():
    return closing(SemanticScholar(SemanticScholarSettings.from_environment(), no_progress))


def test_it_keeps_to_one_request_a_second(serve_sentences):
    server = serve_sentences(PAPERS, CONTEXTS, paced=True)
    with open_client() as client:
        assert client.citations("DOI:10.1234/closed", "references") is None
        assert client.citations("PMID:1234567", "citations")
    assert server.statuses == {200: 2}


def test_recorded_items(server, reference_data):
    files = (reference_data / "formats/semantic-scholar").glob("api-*.json")
    items = [json.loads(it.read_text()) for it in sorted(files)]
    server.interfere = lambda request: Reply(200, {"offset": 0, "data": items})
    with open_client() as client:
        assert [(it.other, len(it.sentences)) for it in client.citations("x", "citations")] == [
            (["doi:10.1109/lra.2022.3229266"], 4),
            (["arxiv:1402.0030", "W2122262818"], 1),
        ]


def test_what_the_stand_in_refuses(server):
    with httpx.Client(base_url=f"{server.url}/graph/v1/paper/", trust_env=False) as http:

        def status(name="PMID:1234567", headers=None, **query):
            return http.get(f"./{name}/citations", params=query, headers=headers).status_code

        assert [status(limit=1000), status(limit=1001)] == [200, 400]
        assert [status(offset=8999, limit=1000), status(offset=9000, limit=1000)] == [200, 400]
        assert [status(fields="sentences"), status("W77")] == [400, 404]
        assert status(headers={"x-api-key": "unknown"}) == 403
        server.least_gap = 3600
        assert status() == 429
