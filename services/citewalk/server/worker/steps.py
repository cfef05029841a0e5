"""Runs one step of a job."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ParamSpec

import msgspec

from citewalk._native import Deadline
from citewalk.core import limits
from citewalk.core.errors import CitewalkError, CorpusError, UnavailableError
from citewalk.corpus.store import Corpus
from citewalk.evaluation.workloads import WORKLOADS
from citewalk.operations.messages.jobs import JobRequest
from citewalk.server.jobs.database import Database
from citewalk.server.jobs.relay import Relay
from citewalk.server.jobs.steps import Step, StepStore
from citewalk.server.telemetry.activity import Activity
from citewalk.server.worker.snapshots import Snapshots

P = ParamSpec("P")

OUTAGE_SECONDS = 20
RENEW_SECONDS = 5
_STEPS = Activity("step")


class StepRunner:
    """Runs the steps of jobs, and records how each went."""

    def __init__(self, corpus: Corpus, database_url: str, broker_url: str) -> None:
        database = Database(database_url)
        self._corpus, self._snapshots = corpus, Snapshots(corpus)
        self._store = StepStore(database)
        self._relay = Relay(database, broker_url)

    def run(self, job_id: str, number: int, *, redelivered: bool) -> None:
        """Claim and run one step, then send the steps that are due.

        Raises UnavailableError, and only that, if the message should come again.
        """
        if step := self._store.claim(job_id, number, redelivered=redelivered):
            try:
                name = f"{step.family}.{step.stage}"
                with _STEPS.one(name, {}, job=job_id, step=str(number)), self._leased(step):
                    self._work(step)
            except UnavailableError:
                raise
            except CorpusError as error:
                is_gone = step.snapshot and not self._corpus.stamp(step.snapshot)
                self._store.record_failure(step, error, mendable=not is_gone)
            except CitewalkError as error:
                self._store.record_failure(step, error)
            except Exception as error:  # noqa: BLE001
                # Its text is for the log alone.
                cause = f"{type(error).__name__}. The workers' logs have the rest."
                self._store.record_failure(step, CitewalkError(cause))
        # Workers pass a job on themselves, so that it goes on while no gateway runs.
        self._relay.send_waiting()

    @contextmanager
    def _leased(self, step: Step) -> Iterator[None]:
        """Renew the step's lease meanwhile, but not for ever: a thread may hang unkilled."""
        ended, give_up_at = threading.Event(), time.monotonic() + limits.LONGEST_DEADLINE_SECONDS

        def renew() -> None:
            while not ended.wait(RENEW_SECONDS) and time.monotonic() < give_up_at:
                with suppress(UnavailableError):
                    self._store.renew(step)

        threading.Thread(target=renew, name="lease", daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def _work(self, step: Step) -> None:
        workload, encode = WORKLOADS[step.kind], msgspec.msgpack.encode
        if step.stage == "finish":
            header = msgspec.msgpack.decode(step.input, type=workload.header_type)
            results = map(
                msgspec.msgpack.Decoder(workload.result_type).decode, self._store.results(step)
            )
            with TemporaryDirectory(prefix="citewalk-") as folder:
                workload.finish(header, results, Path(folder), brief=False)
                _patiently(self._store.record_files, step, Path(folder))
        elif step.stage == "plan":
            request = msgspec.json.decode(step.input, type=JobRequest).work
            snapshot_id, plan = self._snapshots.read(lambda it: (it.id, workload.plan(it, request)))
            shards = [(family, encode(shard)) for family, shard in plan.shards]
            _patiently(self._store.record_plan, step, snapshot_id, encode(plan.header), shards)
        else:
            shard = msgspec.msgpack.decode(step.input, type=workload.shard_type)
            deadline = Deadline(limits.LONGEST_DEADLINE_SECONDS)
            result = self._snapshots.read(
                lambda it: workload.run(it, shard, deadline), step.snapshot
            )
            _patiently(self._store.record_result, step, encode(result))


def _patiently(record: Callable[P, None], *arguments: P.args, **options: P.kwargs) -> None:
    """Work that is done waits out a short outage of the store, rather than use up an attempt."""
    give_up_at = time.monotonic() + OUTAGE_SECONDS
    while True:
        try:
            return record(*arguments, **options)
        except UnavailableError:
            if time.monotonic() > give_up_at:
                raise
            time.sleep(1)
