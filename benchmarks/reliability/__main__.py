"""python -m benchmarks.reliability faults|soak|limits. Each prints Markdown tables."""

import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

for _threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[_threads] = "1"

Broker = Annotated[
    Literal["debian", "4"], typer.Option(help="Debian's RabbitMQ, or conda-forge's 4.x.")
]
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@contextmanager
def _folder(keep: bool = False) -> Iterator[Path]:
    # So that the servers are stopped on the way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="citewalk-reliability-"))
    print(f"The logs are in {folder}, which stays if the run fails.", file=sys.stderr)
    yield folder
    if not keep:
        shutil.rmtree(folder)


@app.command()
def faults(
    broker: Broker = "4",
    rounds: int = 2,
    seed: int = 0,
    only: Annotated[str, typer.Option(help="The faults with this in their name.")] = "",
    keep_logs: bool = False,
) -> None:
    """Inject each fault once a round, under load. The first broken promise ends the run."""
    from benchmarks.reliability.faults import run

    with _folder(keep_logs) as folder:
        run(folder, broker, rounds, seed, only)


@app.command()
def soak(broker: Broker = "4", requests: int = 100_000, seed: int = 0) -> None:
    """Send mixed requests from 64 clients through two gateways."""
    from benchmarks.reliability.soak import run

    with _folder() as folder:
        run(folder, broker, requests, seed)


@app.command()
def limits(broker: Broker = "4", mebibytes: int = 1024) -> None:
    """Send a request over each limit to a gateway that has only so much memory."""
    from benchmarks.reliability.limits import run

    with _folder() as folder:
        run(folder, broker, mebibytes)


if __name__ == "__main__":
    app()
