"""`citewalk serve`, `citewalk gateway` and `citewalk worker`."""

import logging
import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from citewalk.address import DEFAULT_ADDRESS
from citewalk.api.validation import unknown_name
from citewalk.cli.options import CorpusOption, chosen_corpus, split_names
from citewalk.cli.output import notice
from citewalk.errors import InvalidInputError

ListenOption = Annotated[
    str, Option(metavar="HOST:PORT", help="Where to serve gRPC. Port 0 picks a free one.")
]


def serve(corpus: CorpusOption = None, listen: ListenOption = DEFAULT_ADDRESS) -> None:
    """Run the gateway and the workers in one process, with no broker."""
    _start_logging()
    from citewalk.embedded import run_embedded

    run_embedded(chosen_corpus(corpus), listen, os.environ.get("CITEWALK_DATABASE_URL"), _announce)


def gateway(listen: ListenOption = DEFAULT_ADDRESS) -> None:
    """Run the gRPC gateway, on the RabbitMQ at $CITEWALK_BROKER_URL."""
    _start_logging()
    from citewalk.gateway.server import run_gateway

    run_gateway(listen, _broker_url(), _database_url(), _announce)


def worker(
    family: Annotated[
        list[str] | None, Option(metavar="NAME", help="Repeat it for several. Default: all.")
    ] = None,
    bulk: Annotated[
        bool, Option("--bulk", help="Run jobs, instead of answering requests.")
    ] = False,
    concurrency: Annotated[
        int | None, Option(metavar="N", min=1, max=1024, help="Processes. Default: one a core.")
    ] = None,
    corpus: Annotated[
        Path | None, Option(metavar="DIR", envvar="CITEWALK_CORPUS", help="The corpus.")
    ] = None,
) -> None:
    """Run a worker, on the RabbitMQ at $CITEWALK_BROKER_URL."""
    _start_logging()
    from citewalk.methods.base import FAMILIES
    from citewalk.worker.runner import run_worker

    wanted = [name.lower() for name in split_names(family)]
    for name in wanted:
        if name not in FAMILIES:
            raise unknown_name("family", name, FAMILIES)
    if corpus is None:
        # With the sample instead, it would give wrong answers among the other workers' right ones.
        raise InvalidInputError("A worker needs a corpus. Set CITEWALK_CORPUS, or give --corpus.")
    families = [name for name in FAMILIES if name in wanted or not wanted]
    lane: Literal["bulk", "interactive"] = "bulk" if bulk else "interactive"
    status = run_worker(
        broker_url=_broker_url(),
        database_url=_database_url(),
        corpus=chosen_corpus(corpus),
        families=families,
        lane=lane,
        concurrency=concurrency,
        on_ready=lambda: notice(f"Worker ready for {lane} tasks: {', '.join(families)}"),
    )
    raise Exit(status)


def _broker_url() -> str:
    """From the environment only, since a command line would show its password to every user."""
    from citewalk.messaging.topology import check_broker_url

    return check_broker_url(os.environ.get("CITEWALK_BROKER_URL", ""))


def _database_url() -> str:
    from platformdirs import user_data_path

    default = f"sqlite:///{user_data_path('citewalk') / 'jobs.sqlite'}"
    return os.environ.get("CITEWALK_DATABASE_URL") or default


def _announce(address: str) -> None:
    notice(f"Listening on {address}")


def _start_logging() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
