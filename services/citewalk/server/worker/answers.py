"""What a worker replies to an operation's task."""

from typing import Any

from msgspec.structs import replace

from citewalk._native import Deadline
from citewalk.operations.table import RECOMMEND, Operation
from citewalk.server.worker.snapshots import Snapshots


def answer(
    operation: Operation[Any, Any], snapshots: Snapshots, request: object, deadline: Deadline
) -> Any:
    """The operation's result. The gateway asks for recommendations one list at a time."""
    used, result = snapshots.read(lambda it: (it.id, operation.run(it, request, deadline)))
    result = result.lists[0] if operation is RECOMMEND else result
    if used == snapshots.fallback_id and hasattr(result, "notices"):
        # The cause names the server's folders, so it is left to the status and the log.
        notice = (
            "The corpus's current snapshot cannot be opened, so this answer is from the earlier "
            f"snapshot {used}. `citewalk status` gives the cause."
        )
        return replace(result, notices=[notice, *result.notices])
    return result
