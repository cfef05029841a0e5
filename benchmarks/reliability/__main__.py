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
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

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
    count: Annotated[int, typer.Option(help="How many faults. Default: each once.")] = 0,
    seed: int = 0,
    only: Annotated[str, typer.Option(help="The faults whose names match this pattern.")] = "",
    update_seconds: Annotated[float, typer.Option(help="The pause between updates.")] = 15,
    work_seconds: Annotated[float, typer.Option(help="How much each task is slowed.")] = 0.4,
    keep_logs: bool = False,
) -> None:
    """Inject faults under load and corpus updates. The first broken promise ends the run."""
    from benchmarks.reliability.faults import run

    with _folder(keep_logs) as folder:
        run(folder, broker, count, seed, only, update_seconds, work_seconds)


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
