"""Queues and tasks by name, and the Celery settings that both ends share."""

from functools import cache
from typing import Any, Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from kombu import Exchange, Queue

from citewalk.core.errors import InvalidInputError
from citewalk.methods.base import FAMILIES, Family

Lane = Literal["interactive", "bulk"]
LANES: tuple[Lane, ...] = ("interactive", "bulk")

# Each operation names its own task.
SNAPSHOT_TASK = "citewalk.snapshot"
STEP_TASK = "citewalk.step"

EMBEDDED_BROKER = "memory://localhost/"
BROKER_TIMEOUT_SECONDS = 5.0
_STALL_SECONDS = 10

# RabbitMQ refuses to redeclare a queue with other arguments, so a change here needs new names.
_QUEUE_ARGUMENTS: dict[Lane, dict[str, Any]] = {
    "interactive": {"x-max-length": 1000, "x-overflow": "reject-publish", "x-delivery-limit": 5},
    "bulk": {"x-delivery-limit": 20},
}
_EXCHANGE = Exchange("citewalk", type="direct")
CANCELLATIONS = Exchange("citewalk.cancellations", type="fanout")
"""Carries the ids of tasks whose callers have left to every interactive worker."""


@cache
def queue_for(family: Family, lane: Lane) -> Queue:
    name = f"citewalk.{family}.{lane}"
    arguments = {"x-queue-type": "quorum", **_QUEUE_ARGUMENTS[lane]}
    return Queue(name, _EXCHANGE, routing_key=name, queue_arguments=arguments)


def check_broker_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("amqp", "amqps") and parts.hostname and parts.port != 0
        # An unescaped password would end up in the host's name, and so in the logs.
        usable = usable and "@" not in parts.path + parts.query + parts.fragment
        usable = usable and ";" not in url and parts.netloc.count("@") < 2
    except ValueError:
        usable = False
    if not usable:
        # The URL holds a password, so it is not repeated.
        raise InvalidInputError(
            "Set CITEWALK_BROKER_URL to RabbitMQ's address, as amqp://USER:PASSWORD@HOST:5672/, "
            "with any of /?#@; in the password percent-encoded. "
            "`citewalk serve` needs no broker."
        )
    return url


def _with_tls(url: str) -> tuple[str, dict[str, Any] | None]:
    """The URL for kombu, and the TLS options that make it send and check the host's name."""
    parts = urlsplit(url)
    options = dict(parse_qsl(parts.query))
    # Left in the URL, `ssl` would replace these options, and no name would be checked.
    if options.pop("ssl", None):
        url = parts._replace(query=urlencode(options)).geturl()
    elif parts.scheme != "amqps":
        return url, None
    return url, {"server_hostname": parts.hostname}


def make_app(broker_url: str, backend: str | None = None) -> Celery:
    """A Celery app with citewalk's queues.

    Publishing blocks until the broker has taken the message or refused it, or has stalled.
    """
    url, tls = _with_tls(broker_url)
    app = Celery("citewalk", broker=url, backend=backend, set_as_current=False)
    queues = [queue_for(family, lane) for family in FAMILIES for lane in LANES]
    app.conf.update(
        task_queues=queues,
        task_default_queue=queues[0].name,
        task_create_missing_queues=False,
        accept_content=["json"],
        broker_use_ssl=tls,
        broker_connection_timeout=BROKER_TIMEOUT_SECONDS,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # The in-memory transport polls, by default once a second.
        broker_transport_options={"polling_interval": 0.005}
        if broker_url == EMBEDDED_BROKER
        else {
            "confirm_publish": True,
            "read_timeout": _STALL_SECONDS,
            "write_timeout": _STALL_SECONDS,
        },
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
    )
    return app
