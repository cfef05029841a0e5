"""Folders that results are saved in."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from citewalk.core.errors import CitewalkError, InvalidInputError


@contextmanager
def output_folder(folder: str | os.PathLike[str] | None) -> Iterator[Path]:
    """The folder, made before any work starts, or else a temporary one."""
    try:
        if folder is None:
            with TemporaryDirectory(prefix="citewalk-") as temporary:
                yield Path(temporary)
        else:
            Path(folder).mkdir(parents=True, exist_ok=True)
            yield Path(folder)
    except (CitewalkError, BrokenPipeError):
        raise
    except OSError as error:
        raise InvalidInputError(
            f"Cannot write to {error.filename or folder}: {error.strerror}."
        ) from None


def remove_runs(folder: Path) -> None:
    """Delete the TREC runs in a folder.

    An earlier evaluation's TREC runs would be scored against the new one's qrels.
    """
    for stale in folder.glob("run.*.txt"):
        stale.unlink()
