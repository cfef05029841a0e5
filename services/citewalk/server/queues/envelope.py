"""A worker's reply: an answer, or an error with its status."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from citewalk.core import limits
from citewalk.core.errors import BusyError, CitewalkError, error_for

T = TypeVar("T")


def to_json(value: object) -> str:
    text = msgspec.json.encode(value).decode()
    # Celery wraps it in JSON again, which may make a character twelve bytes.
    if 12 * len(text) > limits.TASK_BYTES and len(json.dumps(text)) > limits.TASK_BYTES:
        raise BusyError(
            f"The request or its answer is over {limits.TASK_BYTES >> 20} MiB. Split it."
        )
    return text


def seal(work: Callable[[], object]) -> dict[str, str]:
    """Run the work, and wrap its answer or its error as a reply. The work logs its own faults."""
    try:
        return {"answer": to_json(work())}
    except CitewalkError as error:
        return {"status": error.status, "message": str(error)}
    except Exception:  # noqa: BLE001
        return {"status": "INTERNAL", "message": "A worker failed."}


def unseal(reply: dict[str, Any], kind: type[T]) -> T:
    """Read the body that Celery's rpc backend publishes."""
    if reply["status"] == "REVOKED":
        raise error_for("DEADLINE_EXCEEDED", "The request expired before a worker took it.")
    if reply["status"] != "SUCCESS":
        raise CitewalkError("A worker stopped while answering.")
    envelope = reply["result"]
    if "answer" not in envelope:
        raise error_for(envelope["status"], envelope["message"])
    return msgspec.json.decode(envelope["answer"], type=kind)
