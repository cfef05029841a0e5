"""Folders that results are saved in."""

import errno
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


@contextmanager
def replacing_results(folder: Path) -> Iterator[Path]:
    """A folder to write results in. They replace those in `folder` once all are written."""
    try:
        with TemporaryDirectory(prefix=".partial-", dir=folder.absolute()) as temporary:
            yield Path(temporary)
            moves = {file: folder / file.name for file in Path(temporary).iterdir()}
            for target in filter(Path.is_dir, moves.values()):
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(target))
            if Path(temporary, "qrels.txt").exists():
                remove_runs(folder)
            for file, target in moves.items():
                file.replace(target)
    except OSError as error:
        if str(error.filename).startswith(str(folder.absolute() / ".partial-")):
            error.filename = str(folder)  # The user never sees the temporary one.
        raise


def remove_runs(folder: Path) -> None:
    """Delete the TREC runs in a folder.

    An earlier evaluation's TREC runs would be scored against the new one's qrels.
    """
    for stale in folder.glob("run.*.txt"):
        stale.unlink()
