"""The file that lists of new papers are written to."""

import os
import shutil
import uuid
from pathlib import Path

from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import unknown_name
from citewalk.project.news.formats import MARK

FORMATS = ("markdown", "atom")
_SUFFIXES = {".md": "markdown", ".markdown": "markdown", ".atom": "atom", ".xml": "atom"}
_START_BYTES = 500


class OutputFile:
    """Making one checks the path, so that a mistake in it costs no credits."""

    def __init__(self, path: str | os.PathLike[str], format: str | None) -> None:
        self._path = Path(os.path.realpath(path))
        self.format = format or _SUFFIXES.get(Path(path).suffix.lower(), "")
        if not self.format:
            raise InvalidInputError(f"End {path} with .md or .atom, or give its format.")
        if self.format not in FORMATS:
            raise unknown_name("format for a file", self.format, FORMATS)
        try:
            if not self._path.parent.is_dir():
                raise InvalidInputError(f"There is no folder {self._path.parent}.")
            if self._path.exists() and not self._is_own():
                raise InvalidInputError(
                    f"{path} is there, and is no list of new papers. Name another."
                )
        except OSError as error:
            raise InvalidInputError(f"Cannot use {path}: {error.strerror}.") from None

    def write(self, text: str) -> None:
        """A reader sees the old content or the new. A file that would not change is left alone."""
        path, content = self._path, text.encode()
        partial = path.with_name(f".{uuid.uuid4().hex}")
        try:
            if path.exists() and path.read_bytes() == content:
                return
            with partial.open("xb") as file:
                try:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                    if path.exists():
                        shutil.copymode(path, partial)
                    partial.replace(path)
                finally:
                    partial.unlink(missing_ok=True)
        except OSError as error:
            raise InvalidInputError(f"Cannot write {path}: {error.strerror}.") from None

    def _is_own(self) -> bool:
        if not self._path.is_file():
            return False
        with self._path.open("rb") as file:
            start = file.read(_START_BYTES)
        return not start or MARK.encode() in start
