"""`citewalk serve`: the gateway and the workers in one process, with queues in memory."""

from collections.abc import Callable

from citewalk.corpus.store import Corpus
from citewalk.gateway.server import run_gateway
from citewalk.messaging.topology import EMBEDDED_BROKER
from citewalk.worker.runner import embedded_workers


def run_embedded(
    corpus: Corpus, listen: str, database_url: str, on_ready: Callable[[str], None]
) -> None:
    with embedded_workers(corpus, database_url):
        run_gateway(listen, EMBEDDED_BROKER, database_url, on_ready)
