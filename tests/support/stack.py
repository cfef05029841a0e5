"""All that services need, and private: RabbitMQ, PostgreSQL, a small corpus and tokens."""

import os
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import citewalk
from tests.support.corpora import import_papers
from tests.support.literature import random_literature
from tests.support.postgresql import PostgreSQL
from tests.support.processes import ROOT, Services
from tests.support.rabbitmq import RabbitMQ

CALLERS = 64


@dataclass
class Stack:
    broker: RabbitMQ
    database: PostgreSQL
    services: Services
    corpus: Path

    def import_corpus(self):
        import_papers(self.corpus, *random_literature(seed=0))


def connect(address, caller):
    return citewalk.connect(address, token=token(caller))


def token(caller):
    return f"token-of-caller-{caller}"


@contextmanager
def private_stack(folder, build=None):
    """The developer's own settings, such as where to send traces, reach none of its services."""
    (folder / "broker").mkdir(parents=True)
    (folder / "tokens").write_text("".join(f"{it} {token(it)}\n" for it in range(CALLERS)))
    with RabbitMQ(folder / "broker", build) as broker, PostgreSQL() as database:
        env = {name: "" for name in os.environ if name.startswith(("CITEWALK_", "OTEL_"))} | {
            "CITEWALK_BROKER_URL": broker.url,
            "CITEWALK_DATABASE_URL": database.new_database(),
            "CITEWALK_CORPUS": str(folder / "corpus"),
            "CITEWALK_TOKENS_FILE": str(folder / "tokens"),
            "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])),
            # What a killed worker leaves goes with the folder.
            "TMPDIR": str(folder),
        }
        with Services(folder, env, fork=False) as services:
            stack = Stack(broker, database, services, folder / "corpus")
            stack.import_corpus()
            yield stack
