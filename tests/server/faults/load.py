"""Callers that never stop, and that check all that they are told."""

import random
import threading
import time
import traceback
from collections import Counter
from functools import lru_cache

from msgspec.structs import replace

import citewalk
from citewalk.core import limits
from tests.server.faults.work import answer, draw_call, draw_job, result_in_process, result_of
from tests.support.stack import connect

ASKERS, SUBMITTERS = 3, 2
DEADLINE_SECONDS = 5
FALLBACK = "so this answer is from the earlier snapshot"
PAUSE_SECONDS = 0.25
"""After an error, and between looks at a job."""


class Load:
    def __init__(self, cluster, seed):
        self._updates = updates = cluster.updates
        self._engine = lru_cache(8)(lambda it: citewalk.open(updates.copy_of(it)))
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
        call, start = draw_call(rng, DEADLINE_SECONDS), time.monotonic()
        if (got := self._try(lambda: answer(call, client), DEADLINE_SECONDS)) is None:
            return False
        # The lists of a comparison are separate tasks, so each names its own snapshot.
        for part in getattr(got, "lists", [got]):
            self._check(call, part, start)
        if failures := getattr(got, "failures", None):
            self._failed(failures[0].status, failures[0].message)
            return False
        if hasattr(got, "lists"):
            whole = answer(call, self._engine(got.lists[0].snapshot))
            assert [it.method for it in got.lists] == [it.method for it in whole.lists], call
        self._count("right replies")
        return True

    def _check(self, call, got, start):
        """Against the snapshot that it names, which must have been current during the call."""
        allowed = self._updates.live_since(start)
        if hasattr(got, "snapshot"):
            assert got.snapshot in allowed, (call, got, allowed)
            allowed = [got.snapshot]
        if self._updates.was_damaged_since(start) and hasattr(got, "notices"):
            got = replace(got, notices=[it for it in got.notices if FALLBACK not in it])
        expected = (answer(call, self._engine(it)) for it in allowed)
        assert any(got in getattr(it, "lists", [it]) for it in expected), (call, got)

    def _submit(self, client, rng):
        work, request_id = draw_job(rng, evaluations=0.04), str(rng.getrandbits(64))
        start = time.monotonic()
        job = self._insist(lambda: client.jobs.create(work, request_id))
        self._count("accepted jobs")
        while not job.done:
            time.sleep(PAUSE_SECONDS)
            pinned, job = job.snapshot, self._insist(lambda job=job: client.jobs.get(job.id))
            assert pinned in ("", job.snapshot), (pinned, job)
        assert (job.state, job.shards_done) == ("succeeded", job.shards), job
        live = self._updates.live_since(start)
        assert job.snapshot in live, (job, live)
        got = result_of(
            work, lambda name: self._insist(lambda: b"".join(client.jobs.read(job.id, name)), None)
        )
        assert got == result_in_process(work, self._updates.copy_of(job.snapshot)), job
        if job.snapshot != live[0]:
            self._count("of them on a replaced snapshot")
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
