"""Many clients through two gateways, with every reply checked and memory sampled."""

import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import numpy as np

import citewalk
from benchmarks.reliability.memory import megabytes
from benchmarks.speed.timing import header, row
from tests.server.faults.work import answer, draw_call, draw_job, result_in_process, result_of
from tests.support.stack import CALLERS, connect, private_stack

JOB_SHARE = 0.002
MARKS = (0.1, 0.25, 0.5, 0.75, 1.0)


def run(folder: Path, broker: str, requests: int, seed: int) -> None:
    with private_stack(folder, broker) as stack, ThreadPoolExecutor(CALLERS) as pool:
        services, engine = stack.services, citewalk.open(stack.corpus)
        watched = {f"gateway {number}": services.gateway() for number in (1, 2)}
        addresses = [gateway.address for gateway in watched.values()]
        watched |= {f"interactive worker {it}": services.worker(concurrency=2) for it in (1, 2)}
        watched["bulk worker"] = services.worker("--bulk")
        outcomes: list[str] = []

        def call(caller: int) -> None:
            rng = random.Random(f"{seed} {caller}")
            with connect(addresses[caller % 2], caller) as client:
                for _ in range(caller, requests, CALLERS):
                    outcomes.append(_one(client, engine, stack.corpus, rng))

        start, samples = time.monotonic(), []
        callers = [pool.submit(call, caller) for caller in range(CALLERS)]
        while wait(callers, 2).not_done:
            samples.append([len(outcomes), *map(_resident, watched.values())])
            print(f"{len(outcomes):,} requests", end="\r", file=sys.stderr)
        seconds = time.monotonic() - start
        samples.append([len(outcomes), *map(_resident, watched.values())])
        for caller in callers:
            caller.result()
        counts = Counter(outcomes)
        header("RabbitMQ", "requests", "seconds", *counts)
        row(stack.broker.version, len(outcomes), seconds, *counts.values())
    done, *memories = np.array(samples).T
    header("resident MiB", *(f"at {mark:.0%}" for mark in MARKS), "peak")
    for name, memory in zip(watched, memories, strict=True):
        at_marks = np.interp(np.array(MARKS) * requests, done, memory)
        row(name, *(f"{it:.1f}" for it in (*at_marks, memory.max())))
    if counts.keys() - {"right replies", "right jobs"}:
        sys.exit("Some requests were not answered rightly.")


def _one(client: Any, engine: citewalk.Recommender, corpus: Path, rng: random.Random) -> str:
    try:
        if rng.random() < JOB_SHARE:
            job = client.jobs.wait(client.jobs.create(work := draw_job(rng)).id)
            got = result_of(work, lambda name: b"".join(client.jobs.read(job.id, name)))
            return "right jobs" if got == result_in_process(work, corpus) else "wrong jobs"
        call = draw_call(rng, 30)
        return "right replies" if answer(call, client) == answer(call, engine) else "wrong replies"
    except citewalk.CitewalkError as error:
        return error.status


def _resident(service: Any) -> float:
    """Pages that a worker's processes share count once for each."""
    return sum(map(megabytes, [service.popen.pid, *service.children()]))
