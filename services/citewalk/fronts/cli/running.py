"""Running bulk work here or on a gateway, and printing its summary."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import citewalk
from citewalk.core.errors import InvalidInputError
from citewalk.core.folders import output_folder, replacing_results
from citewalk.fronts.cli.options import Format, check_one_place, chosen_corpus
from citewalk.fronts.cli.output import notice, print_json, print_table, progress_display
from citewalk.operations.messages.evaluate import BulkRequest
from citewalk.operations.messages.jobs import SUMMARY_FILE, JobRequest, Work


@contextmanager
def running(
    work: Work,
    corpus: Path | None,
    server: str | None,
    folder: Path | None,
    detach: bool,
    request_id: str,
    output: Format,
) -> Iterator[Path | None]:
    """Run the work here or on a gateway. Gives the folder of its results, or None if detached."""
    check_one_place(corpus, server)
    if server is None and (detach or request_id):
        raise InvalidInputError("--detach and --request-id are for a job, so they need --server.")
    if detach and folder:
        raise InvalidInputError("--detach saves nothing. Use `citewalk jobs fetch --output` later.")
    brief = folder is None and not isinstance(work, BulkRequest)
    with output_folder(folder) as results:
        if server is None:
            from citewalk.evaluation.workloads import run_locally

            snapshot = chosen_corpus(corpus).open()
            with progress_display() as progress:
                run_locally(snapshot, JobRequest.holding(work), results, progress, brief=brief)
        else:
            with citewalk.connect(server) as client:
                job = client.jobs.create(work, request_id)
                if job.state in ("failed", "cancelled"):
                    job.check_succeeded()
                notice(
                    f"Job {job.id} goes on if you leave. Come back with "
                    f"`citewalk jobs fetch {job.id} --server {server} --output DIR`."
                )
                if detach:
                    print_json(job) if output is Format.JSON else print(job.id)
                else:
                    with progress_display() as progress:
                        client.jobs.wait(job.id, progress)
                    with replacing_results(results) as fetched:
                        client.jobs.fetch(job.id, fetched, [SUMMARY_FILE] if brief else None)
        yield None if detach else results


def print_summary(results: Path, saved_in: Path | None, output: Format) -> None:
    import msgspec

    summary = msgspec.json.decode((results / SUMMARY_FILE).read_bytes())
    for message in summary["setting"]["notices"]:
        notice(message)
    if output is Format.JSON:
        print_json(summary)
    else:
        measures = summary["headline"]
        print_table(
            {"method": "key", **dict.fromkeys(measures, "number")},
            (
                [method, *(_with_margin(found.get(name)) for name in measures)]
                for method, found in summary["intervals"].items()
            ),
            title=f"{summary['queries']:,} queries on snapshot {summary['setting']['snapshot']}",
        )
        _print_calibration(summary.get("calibration", {}))
    notice(
        f"The report is {saved_in / 'report.html'}."
        if saved_in
        else "--output DIR saves the full report."
    )


def _print_calibration(by_method: dict[str, Any]) -> None:
    if not by_method:
        return
    rows = (
        [method, f"{it['first']['error']:.3f}", f"{it['top_10']['error']:.3f}", f"{it['weak']:.0%}"]
        for method, it in by_method.items()
    )
    places = max(it["places"] for it in by_method.values())
    print_table(
        {"method": "key", "first paper": "number", "top 10": "number", "weak lists": "number"},
        rows,
        title=f"Calibration error, over {places:,} places with an answer or not",
    )


def _with_margin(fields: dict[str, Any] | None) -> str:
    from citewalk.evaluation.measures import Estimate

    if fields is None:
        return ""
    estimate = Estimate(**fields)
    return f"{estimate.mean:.3f}" + (f" ±{estimate.margin:.3f}" if estimate.margin else "")
