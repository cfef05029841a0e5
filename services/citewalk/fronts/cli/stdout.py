"""A standard output that writes everything it is given, or says why it cannot."""

import io
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from citewalk.core.errors import InvalidInputError


class _Output(io.FileIO):
    _has_failed = False

    def write(self, content: Any, /) -> int:
        if self._has_failed:
            # Python flushes again as it exits, and would report the same fault a second time.
            return len(content)
        try:
            # It gives None if another program made the pipe non-blocking, and the pipe is full.
            while (written := super().write(content)) is None:
                select.select([], [self], [])
        except OSError as error:
            self._has_failed = True
            if isinstance(error, BrokenPipeError):
                raise
            raise InvalidInputError(
                f"Cannot write to standard output: {error.strerror}. The output is incomplete."
            ) from None
        return written


@contextmanager
def checked_stdout() -> Iterator[None]:
    """Replace `sys.stdout`, and flush it at the end, while a fault can still be reported."""
    given = sys.stdout
    if given is not sys.__stdout__ or not isinstance(given, io.TextIOWrapper):
        yield
        return
    given.flush()
    # Buffered even if Python is not, since only a buffer goes on after a short write.
    sys.stdout = checked = io.TextIOWrapper(
        io.BufferedWriter(_Output(given.fileno(), "w", closefd=False)),
        given.encoding,
        # A title must not crash a terminal whose locale lacks its letters.
        errors="replace",
        line_buffering=bool(given.line_buffering or given.write_through),
        write_through=True,
    )
    try:
        yield
    finally:
        checked.flush()
