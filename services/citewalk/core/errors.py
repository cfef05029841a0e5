"""Errors that a user can act on. Each has the canonical gRPC status that carries it."""

from typing import ClassVar


class CitewalkError(Exception):
    """The base of every error that citewalk raises on purpose."""

    status: ClassVar[str] = "INTERNAL"


class InvalidInputError(CitewalkError, ValueError):
    """A request or a file is wrong in itself."""

    status = "INVALID_ARGUMENT"


class NotFoundError(CitewalkError, LookupError):
    """The request names something that does not exist."""

    status = "NOT_FOUND"


class AlreadyExistsError(CitewalkError):
    """A request id was used before, for other work."""

    status = "ALREADY_EXISTS"


class UnauthenticatedError(CitewalkError):
    """The gateway wants a token, and got none that it knows."""

    status = "UNAUTHENTICATED"


class StateError(CitewalkError):
    """A job or the job store is not in a state that allows this."""

    status = "FAILED_PRECONDITION"


class CorpusError(CitewalkError):
    """The corpus is missing, damaged, too new or cannot be written."""

    status = "DATA_LOSS"


class UnavailableError(CitewalkError):
    """A service is down. Trying again later may work."""

    status = "UNAVAILABLE"


class BusyError(CitewalkError):
    """A queue is full, calls come too fast, or a message is too large."""

    status = "RESOURCE_EXHAUSTED"


class DeadlineExceededError(CitewalkError, TimeoutError):
    """The answer was not ready in time."""

    status = "DEADLINE_EXCEEDED"

    def __init__(self, message: str = "No answer within the deadline. Allow more time.") -> None:
        super().__init__(message)


def error_for(status: str, message: str) -> CitewalkError:
    """The error that a status stands for, on the far side of a queue or a call."""
    kinds = {kind.status: kind for kind in CitewalkError.__subclasses__()}
    return kinds.get(status, CitewalkError)(message)
