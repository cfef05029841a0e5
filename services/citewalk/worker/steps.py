"""Runs one step of a job."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from citewalk import limits
from citewalk._native import Deadline
from citewalk.api.jobs import JobRequest
from citewalk.corpus.store import Corpus
from citewalk.engine.workloads import WORKLOADS
from citewalk.errors import CitewalkError, UnavailableError
from citewalk.jobs.database import Database
from citewalk.jobs.relay import Relay
from citewalk.jobs.steps import Step, StepStore
from citewalk.worker.snapshots import open_snapshot

log = logging.getLogger(__name__)


class StepRunner:
    def __init__(self, corpus: Corpus, database_url: str, broker_url: str) -> None:
        database = Database(database_url)
        self._corpus = corpus
        self._store = StepStore(database)
        self._relay = Relay(database, broker_url)

    def run(self, job_id: str, number: int, *, redelivered: bool) -> None:
        """Raises UnavailableError, and only that, if the message should come again."""
        if step := self._store.claim(job_id, number, redelivered=redelivered):
            try:
                self._work(step)
            except UnavailableError:
                raise
            except CitewalkError as error:
                self._store.record_failure(step, error)
            except Exception as error:
                log.exception("%s of job %s failed", step.title, job_id)
                self._store.record_failure(step, CitewalkError(f"{type(error).__name__}: {error}"))
        # Workers pass a job on themselves, so that it goes on while no gateway runs.
        self._relay.send_waiting()

    def _work(self, step: Step) -> None:
        workload, encode = WORKLOADS[step.kind], msgspec.msgpack.encode
        if step.stage == "finish":
            header = msgspec.msgpack.decode(step.input, type=workload.header_type)
            results = map(
                msgspec.msgpack.Decoder(workload.result_type).decode, self._store.results(step)
            )
            with TemporaryDirectory(prefix="citewalk-") as folder:
                workload.finish(header, results, Path(folder), brief=False)
                self._store.record_files(step, Path(folder))
            return
        snapshot = open_snapshot(self._corpus, step.snapshot)
        if step.stage == "plan":
            plan = workload.plan(snapshot, msgspec.json.decode(step.input, type=JobRequest).work)
            shards = [(family, encode(shard)) for family, shard in plan.shards]
            self._store.record_plan(step, snapshot.id, encode(plan.header), shards)
        else:
            shard = msgspec.msgpack.decode(step.input, type=workload.shard_type)
            result = workload.run(snapshot, shard, Deadline(limits.LONGEST_DEADLINE_SECONDS))
            self._store.record_result(step, encode(result))
