import json
import socket
import sqlite3
from contextlib import closing

import pytest

from citewalk.corpus.store import Corpus
from citewalk.fronts.doctor import local
from citewalk.fronts.doctor.openalex import openalex_checks
from citewalk.fronts.doctor.services import service_checks
from citewalk.ingest.harvest import transport
from citewalk.server.jobs.database import Database
from tests.support.corpora import import_papers
from tests.support.openalex import SHED, Literature, Reply, StandIn
from tests.support.processes import cli
from tests.support.topics import topical_papers


@pytest.fixture
def server(monkeypatch):
    with StandIn(Literature(topical_papers())) as server:
        server.keys = {"s3cret": True, "new": False}
        monkeypatch.setenv("CITEWALK_OPENALEX_URL", server.url)
        yield server


@pytest.fixture
def failures(server, monkeypatch):
    """Runs the online checks without any waiting, and gives the advice of those that fail."""
    server.keyless_rate = 10_000
    monkeypatch.setattr(transport, "KEYLESS_REQUESTS_A_SECOND", 10_000)
    monkeypatch.setattr(transport.Transport, "sleep", lambda *_: None)

    def run():
        failed = {it.name: it.advice for it in openalex_checks(online=True) if not it.ok}
        assert server.credits <= 15
        return {name.removeprefix("OpenAlex "): advice for name, advice in failed.items()}

    return run


@pytest.mark.parametrize("key", ["", "s3cret"])
def test_all_is_well(server, corpus, monkeypatch, key):
    monkeypatch.setenv("CITEWALK_OPENALEX_KEY", key)
    done = cli("doctor", "--online", "--corpus", corpus, "--format", "json")
    checks = json.loads(done.stdout)["checks"]
    assert {(it["ok"], it["advice"]) for it in checks} == {(True, "")}
    assert {"installation", "corpus", "model", "OpenAlex paging"} <= {it["name"] for it in checks}
    assert (server.credits, set(server.statuses)) == (15, {200, 404})
    assert "s3cret" not in done.stdout + done.stderr


def test_a_missing_corpus_fails_and_nothing_is_sent_unasked(server, tmp_path):
    done = cli("doctor", "--corpus", tmp_path / "nothing", status=1)
    assert "FAILED" in done.stdout
    assert "citewalk import" in done.stdout
    assert server.requests == []


@pytest.mark.parametrize(
    ("part", "check"),
    [
        ("&page=2", "paging"),
        ("search.title=", "title search"),
        ("include_pulled=", "title search"),
        ("filter=doi", "DOI filter"),
        ("authorships.author.id", "citers and authors"),
        ("/works/", "single works"),
        ("is_pulled", "access"),
    ],
)
def test_each_refusal_is_named_in_the_services_words(server, failures, part, check):
    server.interfere = lambda it: (
        Reply(400, {"message": "Gone for good"}) if part in it.url else None
    )
    [(name, advice)] = failures().items()
    assert name == check
    assert "Gone for good" in advice


def test_a_long_wait_is_reported_and_not_sat_out(server, failures):
    server.interfere = lambda _: Reply(429, {"reason": "first_dollar"}, {"Retry-After": "200"})
    assert "in 4 minutes" in failures()["access"]
    assert len(server.requests) == 1


def test_a_page_number_that_is_ignored(server, failures):
    server.interfere = lambda request: request.query.pop("page", None) and None
    assert list(failures()) == ["paging"]


def test_a_rise_in_prices_ends_the_checks(server, failures):
    body = {"results": [{"id": "W1", "title": "T"}]}
    server.interfere = lambda _: Reply(200, body, {"X-RateLimit-Credits-Used": "10"})
    assert list(failures()) == ["records", "prices"]
    assert len(server.requests) == 1


def test_shed_searches_and_few_credits(server, failures):
    server.sheds_with, server.daily_credits = 503, 100
    failed = failures()
    assert SHED in failed.pop("title search")
    assert "Only 95 are left" in failed.pop("credits")
    assert not failed


@pytest.mark.parametrize(("key", "advice"), [("new", "Confirm your"), ("typo", "Check the key")])
def test_a_key_that_does_not_work(failures, monkeypatch, key, advice):
    monkeypatch.setenv("CITEWALK_OPENALEX_KEY", key)
    assert advice in failures()["access"]


def test_damage_to_a_corpus_or_a_model(tmp_path, papers):
    def failed():
        return {it.name: it.advice for it in local.local_checks(tmp_path) if not it.ok}

    import_papers(tmp_path, papers[:50])
    corpus = Corpus(tmp_path)
    corpus.set_models(corpus.open(), {"fusion": b"no model"})
    assert "citewalk train" in failed()["model"]
    titles = corpus.open().folder / "titles.text.bin"
    titles.write_bytes(titles.read_bytes()[::-1])
    assert "titles.text.bin" in failed()["corpus"]


def test_a_dependency_that_is_missing_or_too_old(monkeypatch):
    monkeypatch.setattr(local.metadata, "requires", lambda _: ["numpy>=99", "no-such-package"])
    check = next(local.local_checks(None))
    assert not check.ok
    assert "needs numpy>=99" in check.advice
    assert "lacks no-such-package" in check.advice


def test_a_broker(rabbitmq, monkeypatch):
    monkeypatch.setenv("CITEWALK_BROKER_URL", rabbitmq.url)
    assert [(it.name, it.ok) for it in service_checks()] == [("broker", True)]
    monkeypatch.setenv("CITEWALK_BROKER_URL", f"amqp://ada:s3cret@{rabbitmq.url.split('@')[-1]}")
    [check] = service_checks()
    assert not check.ok
    assert "s3cret" not in check.advice


def test_a_job_store_is_not_changed(database_url, monkeypatch):
    monkeypatch.setenv("CITEWALK_DATABASE_URL", database_url)
    assert ["will be made" in it.found for _ in range(2) for it in service_checks()] == [True] * 2
    with closing(Database(database_url)) as database:
        database.migrate()
    assert [it.found for it in service_checks()] == ["up to date"]


def test_a_newer_job_store(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "jobs")) as database:
        database.executescript("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    monkeypatch.setenv("CITEWALK_DATABASE_URL", f"sqlite:///{tmp_path}/jobs")
    assert ["Upgrade citewalk" in it.advice for it in service_checks()] == [True]


def test_services_that_are_down(monkeypatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"ada:s3cret@127.0.0.1:{unanswered.getsockname()[1]}"
        monkeypatch.setenv("CITEWALK_BROKER_URL", f"amqp://{address}/")
        monkeypatch.setenv("CITEWALK_DATABASE_URL", f"postgresql://{address}/jobs")
        checks = list(service_checks())
    assert [(it.ok, "s3cret" in it.advice) for it in checks] == [(False, False)] * 2
    assert all("Check that it is running" in it.advice for it in checks)
