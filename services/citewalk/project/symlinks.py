"""Refuses symbolic links among a project's files.

Git carries links, so one in a cloned project could point citewalk's writes at any file.
"""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from citewalk.core.errors import InvalidInputError


def refuse_symlinks(paths: Iterable[Path]) -> None:
    """Raise if any of these files or folders is a link, or has one within it."""
    for path in paths:
        for link in filter(os.path.islink, _tree(path)):
            raise InvalidInputError(
                f"{link} is a symbolic link, which a project does not follow. Delete it, or put "
                "a copy in its place. For a corpus elsewhere, use `citewalk project set --corpus`."
            )


def _tree(path: Path) -> Iterator[str]:
    yield str(path)
    for parent, folders, files in os.walk(path):
        yield from (os.path.join(parent, name) for name in (*folders, *files))  # noqa: PTH118
