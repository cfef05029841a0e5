"""Every fault of tests/server/faults, in a seeded order."""

import json
import random
import re
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.reliability.processor_time import adopt_orphans, processor_seconds
from benchmarks.speed.timing import header, row
from tests.server.faults.faults import FAULTS
from tests.server.faults.load import DEADLINE_SECONDS
from tests.server.faults.trial import trial


def run(
    folder: Path,
    broker: str,
    count: int,
    seed: int,
    only: str,
    update_seconds: float,
    work_seconds: float,
) -> None:
    chosen, rng = [name for name in FAULTS if re.search(only, name)], random.Random(seed)
    count = count or len(chosen)
    rounds = range(0, count, len(chosen))
    names = [name for _ in rounds for name in rng.sample(chosen, len(chosen))][:count]
    outcomes: dict[str, list[Any]] = defaultdict(list)
    adopt_orphans()
    with trial(folder, broker, seed, update_seconds, work_seconds) as running:
        version = running.cluster.stack.broker.version
        for number, name in enumerate(names, 1):
            print(f"{number}/{len(names)} {name}: ", end="", flush=True)
            start, used = time.monotonic(), processor_seconds()
            outcomes[name].append(outcome := running.inject(name))
            cost = time.monotonic() - start, processor_seconds() - used
            print(
                "answers after {:.1f} s, jobs after {:.1f} s;".format(*outcome),
                "took {:.1f} s and {:.1f} processor s".format(*cost),
            )
    header("fault", "answers after, s", "jobs after, s", "failed calls", "their statuses")
    for name in filter(outcomes.get, FAULTS):
        statuses = {status for it in outcomes[name] for status, _ in it.errors}
        slowest = (max(it[column] for it in outcomes[name]) for column in (0, 1))
        failed = sum(it.errors.total() for it in outcomes[name])
        row(name, *slowest, failed, ", ".join(sorted(statuses)))
    counts = running.load.counts + running.cluster.updates.counts
    held = _longest_call(running.cluster.gateways)
    header("RabbitMQ", "faults", *counts, "latest return, ms", "longest hold, s", "deadline, s")
    row(version, len(names), *counts.values(), 1000 * running.load.latest, held, DEADLINE_SECONDS)


def _longest_call(gateways: list[Any]) -> float:
    """By the gateways' own logs, since a client gives up at its deadline whatever they do."""
    lines = (line for it in gateways for line in it.log.read_text().splitlines())
    calls = (json.loads(line) for line in lines if '"activity"' in line and line.endswith("}"))
    return max(float(it["seconds"]) for it in calls if "Job" not in it["activity"])
