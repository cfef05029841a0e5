"""Callers that never stop, and that check all that they are told."""

import random
import shutil
import threading
import time
import traceback
from collections import Counter

import citewalk
from citewalk.core import limits
from tests.server.faults.work import answer, draw_call, draw_job, result_in_process, result_of
from tests.support.stack import connect

ASKERS, SUBMITTERS = 3, 2
DEADLINE_SECONDS = 5
PAUSE_SECONDS = 0.25
"""After an error, and between looks at a job."""


class Load:
    def __init__(self, cluster, seed):
        # A copy, since the faults damage the one that is served.
        corpus = cluster.stack.corpus
        self._corpus = shutil.copytree(corpus, corpus.with_name("untouched"))
        self._engine = citewalk.open(self._corpus)
        self._stopping, self._lock = threading.Event(), threading.Lock()
        self.counts, self.errors, self.wrong = Counter(), Counter(), []
        self.latest = 0.0
        """The most seconds by which a call has passed its deadline."""
        self.streaks = [0] * (ASKERS + SUBMITTERS)
        """Each caller's right answers since its last error."""
        self._threads = [
            threading.Thread(target=self._run, args=[cluster.address, it, seed], daemon=True)
            for it in range(ASKERS + SUBMITTERS)
        ]
        for thread in self._threads:
            thread.start()

    def close(self):
        """Each caller sees its last job to the end, unless the services have gone."""
        self._stopping.set()
        end = time.monotonic() + (0 if self.wrong else 120)
        for thread in self._threads:
            thread.join(max(0, end - time.monotonic()))

    def is_answered(self):
        return min(self.streaks[:ASKERS]) >= 3

    def has_jobs_done(self):
        return min(self.streaks[ASKERS:]) >= 1

    def take_errors(self):
        with self._lock:
            errors, self.errors = self.errors, Counter()
        return errors

    def _run(self, address, caller, seed):
        rng, turn = (
            random.Random(f"{seed} {caller}"),
            self._ask if caller < ASKERS else self._submit,
        )
        with connect(address, caller) as client:
            while not self._stopping.is_set():
                try:
                    is_right = turn(client, rng)
                except Exception:  # noqa: BLE001
                    self.wrong.append(traceback.format_exc())
                    return
                self.streaks[caller] = self.streaks[caller] + 1 if is_right else 0

    def _ask(self, client, rng):
        call = draw_call(rng, DEADLINE_SECONDS)
        if (got := self._try(lambda: answer(call, client), DEADLINE_SECONDS)) is None:
            return False
        expected = answer(call, self._engine)
        if failures := getattr(got, "failures", None):
            self._failed(failures[0].status, failures[0].message)
            lost = [it.method for it in failures]
            assert got.lists == [it for it in expected.lists if it.method not in lost], call
            return False
        assert got == expected, (call, got)
        self._count("right replies")
        return True

    def _submit(self, client, rng):
        work, request_id = draw_job(rng, evaluations=0.04), str(rng.getrandbits(64))
        job = self._insist(lambda: client.jobs.create(work, request_id))
        self._count("accepted jobs")
        while not job.done:
            time.sleep(PAUSE_SECONDS)
            job = self._insist(lambda job=job: client.jobs.get(job.id))
        assert (job.state, job.shards_done) == ("succeeded", job.shards), job
        got = result_of(
            work, lambda name: self._insist(lambda: b"".join(client.jobs.read(job.id, name)), None)
        )
        assert got == result_in_process(work, self._corpus), job
        self._count("right jobs")
        return True

    def _insist(self, call, seconds=limits.DEFAULT_DEADLINE_SECONDS):
        while (got := self._try(call, seconds)) is None:
            assert not self._stopping.is_set(), "The run ended while a job was out of reach."
        return got

    def _try(self, call, seconds):
        start = time.monotonic()
        try:
            return call()
        except citewalk.CitewalkError as error:
            failure = error.status, str(error)
        finally:
            if seconds:
                with self._lock:
                    self.latest = max(self.latest, time.monotonic() - start - seconds)
        self._failed(*failure)
        return None

    def _failed(self, status, message):
        with self._lock:
            self.errors[status, message] += 1
        time.sleep(PAUSE_SECONDS)

    def _count(self, name):
        with self._lock:
            self.counts[name] += 1
