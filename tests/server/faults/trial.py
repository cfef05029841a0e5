"""Injects faults into services under load, and holds the services to their promises."""

import random
import time
from collections import Counter
from contextlib import closing, contextmanager
from typing import NamedTuple

from tests.server.faults.cluster import PROCESSES, SERVICES, WORKERS, Cluster
from tests.server.faults.faults import FAULTS
from tests.server.faults.load import Load
from tests.server.faults.updates import Updates
from tests.support.processes import wait_until
from tests.support.stack import private_stack

RECOVERY_SECONDS = 120
LATE_SECONDS = 5
"""How long after its deadline a call may return. A busy machine may be slow to wake the caller."""


class Outcome(NamedTuple):
    seconds_to_answers: float
    seconds_to_jobs: float
    errors: Counter


class Trial:
    def __init__(self, cluster, load, seed):
        self.cluster, self.load, self._seed = cluster, load, seed
        self._injected = Counter()

    def inject(self, name):
        self._injected[name] += 1
        rng = random.Random(f"{self._seed} {name} {self._injected[name]}")
        time.sleep(rng.uniform(0, 0.3))
        FAULTS[name].inject(self.cluster, rng)
        seconds, errors = self.recover(), self.load.take_errors()
        allowed = ("DEADLINE_EXCEEDED", *FAULTS[name].errors)
        unexpected = [it for it in errors if it[0] not in allowed or not it[1]]
        assert not unexpected, unexpected
        assert seconds[1] < FAULTS[name].job_seconds, f"Jobs took {seconds[1]:.0f} s."
        assert self.load.latest < LATE_SECONDS, f"A call was {self.load.latest:.1f} s late."
        return Outcome(*seconds, errors)

    def recover(self):
        """Until every caller gets right answers, every open job has ended, and no process idles."""
        start, load = time.monotonic(), self.load

        def wait_for(what, condition):
            def holds():
                assert not load.wrong, load.wrong[0]
                assert not self.cluster.updates.wrong, self.cluster.updates.wrong[0]
                assert not self.cluster.exited(), f"Exited: {self.cluster.exited()}"
                assert time.monotonic() < start + RECOVERY_SECONDS, f"{what}: {load.errors}"
                return condition()

            wait_until(holds, 2 * RECOVERY_SECONDS)
            return time.monotonic() - start

        load.streaks[:] = [0] * len(load.streaks)
        seconds = wait_for("No answers", load.is_answered), wait_for("No jobs", load.has_jobs_done)
        for name in WORKERS:
            wait_for(
                f"The {name} is not whole", lambda it=name: len(self.cluster.busy(it)) == PROCESSES
            )
        return seconds


@contextmanager
def trial(folder, build, seed, update_seconds=0, work_seconds=0.15):
    """Each task is slowed by `work_seconds`, so more of them make a lighter load."""
    with (
        private_stack(folder, build) as stack,
        closing(Updates(stack, seed, update_seconds)) as updates,
        closing(Cluster(stack, updates, work_seconds)) as cluster,
    ):
        for name in reversed(SERVICES):
            cluster.start(name)
        with closing(Load(cluster, seed)) as load:
            started = Trial(cluster, load, seed)
            started.recover()
            load.take_errors()
            yield started
        assert not load.wrong + updates.wrong, (load.wrong + updates.wrong)[0]
        assert load.counts["right jobs"] == load.counts["accepted jobs"], load.counts
