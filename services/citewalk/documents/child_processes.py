"""Starts the programs that read PDFs and spreadsheets, whose libraries a bad file can crash."""

import subprocess
import sys
import threading
from pathlib import Path

from citewalk.core import limits
from citewalk.core.errors import UnavailableError

RUNNING = threading.BoundedSemaphore(limits.CHILD_PROCESSES)
"""To be held while a child runs, since each may take much memory."""


def start(program: Path, *bounds: float, library: str, files: str) -> subprocess.Popen[bytes]:
    """Runs a Python file with pipes, and waits for it to import its library and say "ready"."""
    child = subprocess.Popen(
        # -P keeps the modules beside the program from hiding those of the standard library.
        [sys.executable, "-P", str(program), *map(str, bounds)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    if b"ready" not in map(bytes.strip, child.stdout or []):
        child.communicate()
        raise UnavailableError(
            f"{files} cannot be read, since {sys.executable} cannot run {library}."
        )
    return child
