"""Each kind of job, and running one on this machine's cores."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from citewalk._native import Deadline
from citewalk.core.folders import replacing_results
from citewalk.core.progress import Progress
from citewalk.corpus.snapshot import Snapshot
from citewalk.evaluation.bulk import BulkRecommendation
from citewalk.evaluation.contexts.cross_validation import CrossValidation
from citewalk.evaluation.contexts.open_corpus import OpenCorpus
from citewalk.evaluation.seeds.workload import SeedEvaluation
from citewalk.evaluation.workload import Workload
from citewalk.operations.messages.jobs import JobRequest

WORKLOADS: dict[str, Workload[Any, Any, Any, Any]] = {
    "evaluation": SeedEvaluation(),
    "recommendations": BulkRecommendation(),
    "context_evaluation": OpenCorpus(),
    "cross_validation": CrossValidation(),
}


def run_locally(
    snapshot: Snapshot, request: JobRequest, folder: Path, progress: Progress, *, brief: bool
) -> None:
    """Plan, run and finish a job on threads, which suffice since the kernels release the GIL."""
    workload = WORKLOADS[request.kind]
    workload.check(request.work)
    plan = workload.plan(snapshot, request.work)
    pool, deadline = ThreadPoolExecutor(os.cpu_count()), Deadline()

    def results() -> Iterator[Any]:
        progress("Running", 0)
        done = pool.map(lambda shard: workload.run(snapshot, shard[1], deadline), plan.shards)
        for count, result in enumerate(done, 1):
            progress("Running", count / len(plan.shards))
            yield result
        progress("Writing the results", None)

    try:
        with replacing_results(folder) as written:
            workload.finish(plan.header, results(), written, brief=brief)
    finally:
        deadline.expire()
        pool.shutdown(cancel_futures=True)
