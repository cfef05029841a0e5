"""Keeps long commands on one project from overlapping, while decisions can still be made."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from citewalk.core.errors import BusyError
from citewalk.project.store import Store

WAIT_SECONDS = 600


@contextmanager
def one_run_at_a_time(store: Store) -> Iterator[None]:
    """A second run waits, and so does not list what the first is about to."""
    with store.locked():  # This makes the cache's folder, or says why it cannot.
        lock = FileLock(store.cache / "run.lock")
    try:
        held = lock.acquire(WAIT_SECONDS)
    except Timeout:
        raise BusyError("Another search is still running in this project. Try again.") from None
    with held:
        yield
