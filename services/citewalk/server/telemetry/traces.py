"""OpenTelemetry traces, which cost nothing until an endpoint is set."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from citewalk.core.errors import InvalidInputError

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")

_provider: "TracerProvider | None" = None


def start(service: str) -> None:
    global _provider
    if not any(map(os.environ.get, _ENDPOINTS)):
        return
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise InvalidInputError(
            f"Traces need `pip install 'citewalk[traces]'`. Install that, or unset {_ENDPOINTS[0]}."
        ) from None
    os.environ.setdefault("OTEL_SERVICE_NAME", f"citewalk-{service}")
    _provider = TracerProvider()
    _provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))


def flush() -> None:
    if _provider:
        _provider.force_flush(2000)


def headers() -> dict[str, str]:
    """What another service needs to continue the current span."""
    carrier: dict[str, str] = {}
    if _provider:
        from opentelemetry.propagate import inject

        inject(carrier)
    return carrier


@contextmanager
def span(name: str, parent: Mapping[str, str], **fields: str) -> Iterator[Callable[[str], None]]:
    """Gives a function that takes the name of the status with which the span ends."""
    if not _provider:
        yield lambda _: None
        return
    from opentelemetry.propagate import extract
    from opentelemetry.trace import SpanKind, StatusCode

    with _provider.get_tracer("citewalk").start_as_current_span(
        name,
        extract(parent),
        SpanKind.SERVER,
        {f"citewalk.{field}": value for field, value in fields.items()},
        # An exception's text may quote the user's.
        record_exception=False,
        set_status_on_exception=False,
    ) as current:

        def end_with(status: str) -> None:
            if status != "OK":
                current.set_status(StatusCode.ERROR, status)

        yield end_with
