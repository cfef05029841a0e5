"""Ends a command at Ctrl-C with status 130 and no traceback, wherever it was."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from citewalk.core.errors import CitewalkError

_INTERRUPTED = 130
_AGAIN_SECONDS = 0.05


@contextmanager
def quiet_interrupts() -> Iterator[None]:
    """For the whole of a command. Afterwards, Ctrl-C ends the process at once."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        # A shell makes its background jobs ignore Ctrl-C.
        yield
        return
    was_interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal was_interrupted
        was_interrupted = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = _repeat_lost_interrupt
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except Exception as error:
        # Compiled libraries turn it into errors of their own, such as ImportError.
        if was_interrupted and not isinstance(error, CitewalkError):
            sys.exit(_INTERRUPTED)
        raise
    finally:
        # Python would print a traceback while it waits for threads and runs exit handlers.
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python prints and drops an exception in a finalizer, and every import runs some."""
    if lost.exc_type is KeyboardInterrupt:
        # A real signal, since only that ends a wait.
        target = (threading.main_thread().ident, signal.SIGINT)
        timer = threading.Timer(_AGAIN_SECONDS, signal.pthread_kill, target)
        timer.daemon = True
        timer.start()
    else:
        sys.__unraisablehook__(lost)
