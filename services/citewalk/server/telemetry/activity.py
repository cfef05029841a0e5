"""A call, task or step as the operator sees it: one log line, one span and its metrics."""

import asyncio
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from prometheus_client import Counter, Histogram

from citewalk.core.errors import CitewalkError
from citewalk.server.telemetry import logs, traces

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120, 600)

log = logging.getLogger("citewalk")


class Activity:
    """A kind of work, such as calls or tasks, whose every run is logged, timed and traced."""

    def __init__(self, kind: str) -> None:
        self._ended = Counter(f"citewalk_{kind}s", f"Ended {kind}s.", ["name", "status"])
        self._seconds = Histogram(
            f"citewalk_{kind}_seconds", f"The time of a {kind}.", ["name"], buckets=_SECONDS
        )

    @contextmanager
    def one(self, name: str, parent: Mapping[str, str], **fields: str) -> Iterator[None]:
        """Log, time and trace one run.

        Of an error, only the status is logged, since its message may quote the user's text.
        """
        start, status = time.perf_counter(), "OK"
        with logs.labelled(**fields), traces.span(name, parent, **fields) as end_with:
            try:
                yield
            except CitewalkError as error:
                status = error.status
                raise
            except (asyncio.CancelledError, GeneratorExit):
                status = "CANCELLED"
                raise
            except Exception:
                status = "INTERNAL"
                log.exception("%s failed", name)
                raise
            finally:
                seconds = time.perf_counter() - start
                end_with(status)
                self._ended.labels(name, status).inc()
                self._seconds.labels(name).observe(seconds)
                ending = {"activity": name, "status": status, "seconds": round(seconds, 4)}
                log.info("%s %s in %.0f ms", name, status, 1000 * seconds, extra=ending)
