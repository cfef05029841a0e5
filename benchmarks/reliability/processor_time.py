"""The processor time of this process and all that it has started, on Linux."""

import ctypes
import os
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """So that the processes of a killed service still count."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def processor_seconds(process: str = "self") -> float:
    seconds, folder = 0.0, Path("/proc", process)
    with suppress(OSError):
        fields = (folder / "stat").read_text().rpartition(")")[2].split()
        # In user and kernel mode, for it and for the children that it has waited for.
        seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
        for children in folder.glob("task/*/children"):
            with suppress(OSError):
                seconds += sum(map(processor_seconds, children.read_text().split()))
    return seconds
