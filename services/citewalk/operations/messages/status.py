"""How a deployment is. Field names match proto/citewalk/v1/status.proto."""

from msgspec import Struct, field


class QueueStatus(Struct, frozen=True, kw_only=True):
    family: str
    lane: str
    workers: int = 0
    waiting: int = 0
    snapshot: str = ""
    problem: str = ""


class Status(Struct, frozen=True, kw_only=True):
    version: str
    queues: list[QueueStatus] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Those of the broker and the job store."""
