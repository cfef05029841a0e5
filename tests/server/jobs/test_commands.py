"""Bulk work from the command line and the client, through `citewalk serve`."""

import json

import pytest

import citewalk
from tests.support.corpora import write_jsonl
from tests.support.processes import Services, cli, cli_json


@pytest.fixture(scope="module")
def address(tmp_path_factory, corpus):
    folder = tmp_path_factory.mktemp("serve")
    with Services(folder, {"XDG_DATA_HOME": str(folder)}) as services:
        yield services.serve("--corpus", corpus).address


def test_evaluate_prints_the_same_here_and_on_a_server(address, corpus):
    command = ["evaluate", "--method", "paperrank", "--method", "cf", "--sample", "10"]
    remote = cli(*command, "--server", address)
    assert remote.stdout == cli(*command, "--corpus", corpus).stdout
    assert "recall@10 delta=0" in remote.stdout


def test_detach_and_come_back(address, corpus, tmp_path):
    command = ["evaluate", "--method", "cf", "--sample", "10"]
    server = ["--server", address]
    job = cli(*command, *server, "--detach", "--request-id", "mine").stdout.strip()
    assert cli_json(*command, *server, "--detach", "--request-id", "mine")["id"] == job
    assert cli_json("jobs", "watch", job, *server)["state"] == "succeeded"
    assert job in cli("jobs", "list", *server).stdout

    cli("jobs", "fetch", job, *server, "--output", tmp_path / "fetched")
    cli(*command, "--corpus", corpus, "--output", tmp_path / "local")
    for name in ("report.csv", "rows.csv", "qrels.txt", "run.cf.txt"):
        assert (tmp_path / "fetched" / name).read_text() == (tmp_path / "local" / name).read_text()
    assert "<img" in (tmp_path / "fetched/report.html").read_text()

    cli("jobs", "delete", job, *server)
    assert "There is no job" in cli("jobs", "get", job, *server, status=2).stderr


def test_many_seed_sets_come_back_in_order_past_the_message_limit(address, engine):
    sets = [[f"p{number}"] for number in range(70)]
    requests = [citewalk.RecommendRequest(seeds=it, methods=["c+k", "cf"], k=400) for it in sets]
    bulk = citewalk.BulkRequest(requests=[*requests, citewalk.RecommendRequest(seeds=["nope"])])
    with citewalk.connect(address) as client:
        *lists, failure = client.recommend_many(bulk)
        assert next(client.jobs.list()).files[0].size > 4 << 20
    assert lists == [one for it in sets for one in engine.compare(it, ["c+k", "cf"], 400).lists]
    assert failure.status == "NOT_FOUND"
    assert engine.recommend_many(bulk) == [*lists, failure]


def test_recommend_many_prints_json_lines(address, corpus, tmp_path):
    file = write_jsonl(tmp_path / "sets.jsonl", [{"Seeds": ["p1"], "k": 2}, {"seeds": ["p2"]}])
    printed = cli("recommend-many", file, "-k", "3", "--corpus", corpus).stdout
    assert [(it["set"], len(it["papers"])) for it in map(json.loads, printed.splitlines())] == [
        (0, 2),
        (1, 3),
    ]
    assert cli("recommend-many", file, "-k", "3", "--server", address).stdout == printed


def test_cancel_and_page(address):
    request = citewalk.EvaluationRequest(methods=["all"], min_references=2, shard_size=1)
    with citewalk.connect(address) as client:
        created = [client.jobs.create(request).id for _ in range(3)]
        assert [client.jobs.cancel(job).state for job in created] == ["cancelled"] * 3
        assert [job.id for job in client.jobs.list(page_size=2)][:3] == created[::-1]
        with pytest.raises(citewalk.StateError, match="cancelled"):
            client.jobs.wait(created[0])
        with pytest.raises(citewalk.InvalidInputError, match="Unknown method"):
            client.jobs.create(citewalk.EvaluationRequest(methods=["finest"]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\n{"query": "p1", "seeds": ["p2"]}', 'line 2: Each query needs a "query" paper'),
        ("query,seeds,hidden", "line 1: not a JSON object"),
        ("", "holds no queries"),
        ('{"query": "p1", "seeds": ["p2"], "hidden": ["nope"]}', "not in the corpus: 'nope'"),
    ],
)
def test_a_bad_file_of_queries_exits_with_2(address, tmp_path, text, message):
    (file := tmp_path / "queries.jsonl").write_text(text)
    done = cli("evaluate", "--method", "cf", "--queries", file, "--server", address, status=2)
    assert message in done.stderr
