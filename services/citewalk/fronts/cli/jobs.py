"""`citewalk jobs`: a gateway's queued work."""

from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import citewalk
from citewalk.core.address import DEFAULT_ADDRESS
from citewalk.core.folders import output_folder
from citewalk.fronts.cli.options import Format, FormatOption, GatewayOption
from citewalk.fronts.cli.output import notice, print_json, print_table, progress_display
from citewalk.operations.messages.jobs import Job

app = Typer(no_args_is_help=True, help="List, watch, cancel, delete and fetch a gateway's jobs.")

JobArgument = Annotated[str, Argument(metavar="JOB", help="The job's id.")]


@app.command("list")
def list_jobs(
    server: GatewayOption = DEFAULT_ADDRESS,
    limit: Annotated[int, Option(metavar="N", min=1, max=10**9, help="At most this many.")] = 50,
    output: FormatOption = Format.TABLE,
) -> None:
    """List jobs, newest first."""
    with citewalk.connect(server) as client:
        jobs = list(islice(client.jobs.list(), limit))
    print_json({"jobs": jobs}) if output is Format.JSON else _print_jobs(jobs)


@app.command()
def get(
    job: JobArgument, server: GatewayOption = DEFAULT_ADDRESS, output: FormatOption = Format.TABLE
) -> None:
    """Show a job as it stands."""
    with citewalk.connect(server) as client:
        _show(client.jobs.get(job), output)


@app.command()
def watch(
    job: JobArgument, server: GatewayOption = DEFAULT_ADDRESS, output: FormatOption = Format.TABLE
) -> None:
    """Show a job's progress until it ends."""
    with citewalk.connect(server) as client, progress_display() as progress:
        ended = client.jobs.wait(job, progress)
    _show(ended, output)


@app.command()
def fetch(
    job: JobArgument,
    folder: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where to save them.")],
    server: GatewayOption = DEFAULT_ADDRESS,
) -> None:
    """Wait for a job, and save its report and rows."""
    with citewalk.connect(server) as client, output_folder(folder):
        with progress_display() as progress:
            ended = client.jobs.wait(job, progress)
        client.jobs.fetch(job, folder)
    notice(f"Saved in {folder}: {', '.join(file.name for file in ended.files)}")


@app.command()
def cancel(
    job: JobArgument, server: GatewayOption = DEFAULT_ADDRESS, output: FormatOption = Format.TABLE
) -> None:
    """End a job."""
    with citewalk.connect(server) as client:
        _show(client.jobs.cancel(job), output)


@app.command()
def delete(job: JobArgument, server: GatewayOption = DEFAULT_ADDRESS) -> None:
    """Remove a job and its results."""
    with citewalk.connect(server) as client:
        client.jobs.delete(job)
    notice(f"Deleted job {job}.")


def _show(job: Job, output: Format) -> None:
    print_json(job) if output is Format.JSON else _print_jobs([job])


def _print_jobs(jobs: list[Job]) -> None:
    print_table(
        {"Job": "key", "Kind": "key", "Created": "key", "Shards": "number", "State": "text"},
        (
            (it.id, it.kind, it.create_time, f"{it.shards_done}/{it.shards}", [it.state, it.error])
            for it in jobs
        ),
    )
