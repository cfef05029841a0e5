"""A worker's reply: an answer, or an error with its status."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from citewalk.errors import CitewalkError, error_for

T = TypeVar("T")

log = logging.getLogger(__name__)


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def seal(work: Callable[[], object]) -> dict[str, str]:
    try:
        return {"answer": to_json(work())}
    except CitewalkError as error:
        return {"status": error.status, "message": str(error)}
    except Exception:
        log.exception("A task failed")
        return {"status": "INTERNAL", "message": "A worker failed. Its log has the cause."}


def unseal(reply: dict[str, Any], kind: type[T]) -> T:
    """Read the body that Celery's rpc backend publishes."""
    if reply["status"] == "REVOKED":
        raise error_for("DEADLINE_EXCEEDED", "The request expired before a worker took it.")
    if reply["status"] != "SUCCESS":
        raise CitewalkError("A worker stopped while answering. Its log has the cause.")
    envelope = reply["result"]
    if "answer" not in envelope:
        raise error_for(envelope["status"], envelope["message"])
    return msgspec.json.decode(envelope["answer"], type=kind)
