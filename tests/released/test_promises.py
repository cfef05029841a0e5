"""Programs written against the release at commit c39d13a, and what it stored, still work.

`store.py` made this folder's archives with that commit's code. They are never made again.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.operations.table import OPERATIONS
from citewalk.server.queues import topology
from tests.released import surface
from tests.support.corpora import import_papers
from tests.support.page import page_of


def lost(then, now, path=""):
    """The places where `now` lacks or has changed something. It may have gained keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [
            place
            for key, value in then.items()
            for place in (
                lost(value, now[key], f"{path}/{key}") if key in now else [f"{path}/{key}"]
            )
        ]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return lost(dict(enumerate(then)), dict(enumerate(now)), path)
    is_same = now == (pytest.approx(then, rel=1e-4) if isinstance(then, float) else then)
    return [] if is_same else [f"{path}: {then!r} is now {now!r}"]


def facts(reason):
    """What a reason from seeds says, in the release's wording or in that which names them."""
    found = re.fullmatch(
        r"(cited by|cites|cited with|shares \d+ references? with) (.*?)(?:,? in (\d+) other.*)?",
        reason,
    )
    if not found or "your references" in reason or "your" not in reason:
        return reason
    relation, yours, others = found.groups()
    if relation.startswith("shares"):
        return relation
    if counted := re.fullmatch(r"(\d+) of your papers", yours):
        return relation, int(counted[1]), others
    more = re.search(r" and (\d+) more$", yours)
    return relation, 2 + int(more[1]) if more else 1 + (" and " in yours), others


def as_promised(answer, then):
    """An answer without what later releases changed on purpose. `then` is the release's.

    Reasons name the seeds, a list's papers quote a citing sentence, notices may be added, and the
    `recent` lens has another order, and so other papers at its top.
    """
    if isinstance(answer, list) and isinstance(then, list) and len(answer) == len(then):
        return list(map(as_promised, answer, then))
    if not (isinstance(answer, dict) and isinstance(then, dict)):
        return answer
    kept = {key: as_promised(value, then.get(key)) for key, value in answer.items()}
    if "reasons" in answer:
        kept["reasons"] = list(map(facts, answer["reasons"]))
        if then.get("cited_as") == [] and all(it.get("source") for it in answer["cited_as"]):
            kept["cited_as"] = []
    if "notices" in answer:
        kept["notices"] = [it for it in answer["notices"] if it in then.get("notices", [])]
    if answer.get("lens") == "recent":
        kept["papers"] = [{"is_recent": it["year"] >= 2017} for it in answer["papers"]]
    return kept


@pytest.fixture
def records(unpack):
    return {path.stem: json.loads(path.read_text()) for path in unpack("records").iterdir()}


def test_a_users_program_gets_the_same_answers(unpack, records, services):
    corpus = unpack("corpus")
    server = services.serve("--corpus", corpus, "--http", ":0")
    program = [sys.executable, Path(__file__).with_name("client.py")]
    answers = subprocess.check_output([*program, corpus, server.address, page_of(server)])
    assert records["answers"]["open"]["many"][0]["model"].startswith("trained")
    then = records["answers"]
    assert lost(as_promised(then, then), as_promised(json.loads(answers), then)) == []


def test_no_name_is_gone(records):
    queues = topology.make_app(topology.EMBEDDED_BROKER).conf.task_queues
    names = {
        "python": surface.python_api(),
        "command line": surface.command_line(),
        "tasks": dict.fromkeys(
            [*(it.task for it in OPERATIONS), topology.SNAPSHOT_TASK, topology.STEP_TASK]
        ),
        "queues": {queue.name: queue.queue_arguments for queue in queues},
    }
    assert "--max-links" in records["names"]["command line"]["recommend"]
    assert lost(records["names"], names) == []


def test_a_snapshot_is_whole_and_takes_an_append_with_its_models(unpack):
    corpus = Corpus(unpack("corpus"))
    before, model = corpus.open(checksums=True), citewalk.open(corpus.path).recommend("p3").model
    report = import_papers(corpus.path, [{"id": "new", "references": ["p3"]}], append=True)
    assert (report.papers, report.citations) == (before.size + 1, before.citation_count + 1)
    assert citewalk.open(corpus.path).recommend("new").model == model


def test_finished_jobs_can_be_read_and_the_others_finish_alike(unpack, services):
    store = f"sqlite:///{unpack('jobs')}/jobs.sqlite"
    env = {"CITEWALK_DATABASE_URL": store, "CITEWALK_KEEP_JOBS_DAYS": "0"}
    server = services.serve("--corpus", unpack("corpus"), "--http", ":0", env=env)
    with citewalk.connect(server.address) as client:
        jobs = {job.request_id: client.jobs.wait(job.id) for job in client.jobs.list()}

        def figures(job):
            if job.kind == "recommendations":
                return list(
                    map(json.loads, b"".join(client.jobs.read(job.id, "rows.jsonl")).splitlines())
                )
            report = json.loads(b"".join(client.jobs.read(job.id, "report.json")))
            return {name: report[name] for name in ("queries", "methods")}

        assert len(jobs) == 12
        for name, job in jobs.items():
            then = figures(jobs[f"succeeded-{name[-1]}"])
            assert lost(as_promised(then, then), as_promised(figures(job), then)) == [], name
