"""Logs as text or JSON, in which every line names the request or job that it belongs to."""

import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

from pythonjsonlogger.json import JsonFormatter

from citewalk.server import settings

_LEVELS = ("debug", "info", "warning", "error")
_CREDENTIALS = re.compile(r"(?<=://)[^\s/@\"]+@|(?<=password=)[^\s&\"]+")

_fields: ContextVar[Mapping[str, str]] = ContextVar("fields", default=MappingProxyType({}))


def _is_json() -> bool:
    return settings.choice("LOG_FORMAT", ("text", "json"), "text") == "json"


def start(service: str, default_level: str = "info") -> None:
    """Send a service's logs to stderr.

    Libraries log only warnings, since Celery's other lines hold whole requests and answers.
    """
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    formatter = logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s%(_labels)s")
    if _is_json():
        formatter = JsonFormatter(
            ["levelname", "name", "message"],
            rename_fields={"levelname": "level", "name": "logger"},
            static_fields={"service": service},
            timestamp="time",
        )
    handler = _Handler()
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(True)
    level = settings.choice("LOG_LEVEL", _LEVELS, default_level)
    logging.getLogger("citewalk").setLevel(level.upper())


def announce(message: str) -> None:
    """Say where a service is, whatever the log level."""
    if _is_json():
        logging.root.handle(logging.LogRecord("citewalk", logging.INFO, "", 0, message, (), None))
    else:
        print(message, file=sys.stderr, flush=True)


@contextmanager
def labelled(**fields: str) -> Iterator[None]:
    """Put these fields on every line that is logged inside."""
    outer = _fields.get()
    _fields.set({**outer, **fields})
    try:
        yield
    finally:
        _fields.set(outer)


def label(name: str) -> str:
    return _fields.get().get(name, "")


class _Handler(logging.StreamHandler):  # type: ignore[type-arg]
    def format(self, record: logging.LogRecord) -> str:
        fields = {name: value for name, value in _fields.get().items() if value}
        record.__dict__.update(fields, _labels="".join(f" {it}={fields[it]}" for it in fields))
        # A library's error may quote the URL that it was given.
        return _CREDENTIALS.sub("", super().format(record))
