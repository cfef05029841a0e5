"""What a worker replies to an operation's task."""

from typing import Any

from citewalk._native import Deadline
from citewalk.operations.table import RECOMMEND, Operation
from citewalk.server.worker.snapshots import Snapshots


def answer(
    operation: Operation[Any, Any], snapshots: Snapshots, request: object, deadline: Deadline
) -> Any:
    """The operation's result. The gateway asks for recommendations one list at a time."""
    result = snapshots.read(lambda snapshot: operation.run(snapshot, request, deadline))
    return result.lists[0] if operation is RECOMMEND else result
