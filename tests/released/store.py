"""Writes this folder's archives and records. It runs on commit c39d13a, never on today's code:

git worktree add ../released c39d13a && cd ../released && scripts/setup --dev
PYTHONPATH=. .venv/bin/python ../citewalk/tests/released/store.py

`proto.binpb` is that commit's `buf build proto --exclude-source-info`.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs
import surface
from citewalk.api.jobs import JobRequest
from citewalk.bibliography.entry import Entry
from citewalk.engine.workloads import WORKLOADS
from citewalk.harvest import harvest
from citewalk.jobs.database import Database
from citewalk.jobs.store import JobStore
from citewalk.messaging import topology
from citewalk.training.train import train
from citewalk.worker.steps import StepRunner

import citewalk
from citewalk.corpus.store import Corpus
from tests.support.corpora import import_papers
from tests.support.literature import random_literature
from tests.support.openalex import Literature, StandIn
from tests.support.page import page_of
from tests.support.processes import Services

HERE = Path(__file__).parent
WORK = [
    citewalk.EvaluationRequest(
        methods=["cf", "paperrank"], sample=6, min_references=5, shard_size=3
    ),
    citewalk.BulkRequest(
        requests=[citewalk.RecommendRequest(seeds=[f"p{n}"], k=2) for n in range(4)], shard_size=2
    ),
    citewalk.ContextEvaluationRequest(methods=["bm25"], sample=6, shard_size=3),
    citewalk.ContextEvaluationRequest(methods=["naive-bayes"], experiment="paper", sample=20),
]


def store_corpus(folder):
    """With both trained models, and the snapshot from before them removed."""
    with TemporaryDirectory() as scratch:
        import_papers(built := Path(scratch, "corpus"), *random_literature(0, 300, 200))
        report = train(Corpus(built), None, [], 300)
        assert all(it.kept.startswith("trained") for it in report.models.values()), report
        Corpus(built).remove_old([], 0)
        built.rename(folder)


def store_jobs(folder, corpus):
    """Each kind of job three times: finished, with one shard done, and not yet planned."""
    url = f"sqlite:///{folder}/jobs.sqlite"
    with closing(Database(url)) as database:
        database.migrate()
        store, runner = (
            JobStore(database),
            StepRunner(Corpus(corpus), url, topology.EMBEDDED_BROKER),
        )
        for number, work in enumerate(WORK):
            for state, steps in {"succeeded": 1000, "running": 2, "queued": 0}.items():
                request = JobRequest.holding(work, f"{state}-{number}")
                job = store.create(request, WORKLOADS[request.kind].check(work))
                for step in range(steps):
                    if not store.get(job.id).done:
                        runner.run(job.id, step, redelivered=False)
                assert store.get(job.id).state == state, store.get(job.id)
    with closing(sqlite3.connect(folder / "jobs.sqlite")) as connection:
        connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


def store_harvest(folder):
    """Cut short in the middle of a list, so that its cache holds a cursor."""
    with StandIn(Literature(inputs.literature())) as server:
        os.environ["CITEWALK_OPENALEX_URL"] = server.url
        harvest(Corpus(folder), [Entry(doi=inputs.SEED)], budget=3)


def store_answers(corpus, scratch):
    with Services(scratch, {"XDG_DATA_HOME": str(scratch)}) as services:
        server = services.serve("--corpus", corpus, "--http", ":0")
        command = [sys.executable, HERE / "client.py", corpus, server.address, page_of(server)]
        (scratch / "records/answers.json").write_bytes(subprocess.check_output(command))


def store_names(folder):
    queues = topology.make_app(topology.EMBEDDED_BROKER).conf.task_queues
    names = {
        "python": surface.python_api(),
        "command line": surface.command_line(),
        "tasks": dict.fromkeys(it for name, it in vars(topology).items() if "_TASK" in name),
        "queues": {queue.name: queue.queue_arguments for queue in queues},
    }
    (folder / "names.json").write_text(json.dumps(names))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        folders = {it: Path(temporary, it) for it in ("corpus", "jobs", "harvest", "records")}
        for folder in folders.values():
            folder.mkdir()
        store_corpus(folders["corpus"])
        store_jobs(folders["jobs"], folders["corpus"])
        store_harvest(folders["harvest"])
        store_answers(folders["corpus"], Path(temporary))
        store_names(folders["records"])
        for name, folder in folders.items():
            with tarfile.open(HERE / f"{name}.tar.xz", "w:xz") as archive:
                archive.add(folder, ".", filter=anonymous)
