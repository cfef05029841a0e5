"""`project.json`, which makes a folder a project."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from citewalk.core.errors import InvalidInputError, NotFoundError, StateError
from citewalk.project.files import replace_file

SETTINGS = "project.json"
FORMAT_VERSION = 1
HARVEST = "harvest"
"""The folder of the project's own corpus. Git ignores it."""


class Settings(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    topic: str = ""
    corpus: str = ""
    """A corpus's folder: absolute, or relative to the project's. Empty if none is chosen."""


def find_project(start: Path) -> Path:
    """The folder, or the nearest one above it, that is a project."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if (folder / SETTINGS).is_file():
            return folder
    raise no_project(start)


def no_project(folder: Path) -> NotFoundError:
    return NotFoundError(
        f"There is no project in {folder}. Start one with `citewalk project init`, or name its "
        "folder with --project."
    )


def read_settings(folder: Path) -> Settings:
    try:
        return msgspec.convert(_fields(folder), Settings)
    except msgspec.ValidationError as error:
        raise InvalidInputError(f"{folder / SETTINGS} is damaged: {error}.") from None


def write_settings(folder: Path, settings: Settings) -> None:
    """Fields that this release does not know are kept."""
    earlier = _fields(folder) if (folder / SETTINGS).exists() else {}
    content = msgspec.json.encode(earlier | msgspec.structs.asdict(settings))
    replace_file(folder / SETTINGS, msgspec.json.format(content) + b"\n")


def _fields(folder: Path) -> dict[str, Any]:
    path = folder / SETTINGS
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise no_project(folder) from None
    try:
        fields = msgspec.json.decode(as_utf8(content), type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidInputError(f"{path} is damaged: {error}.") from None
    if type(version := fields.get("format_version")) is not int:
        raise InvalidInputError(f"{path} is not a citewalk project's: it has no format_version.")
    if version > FORMAT_VERSION:
        raise StateError(
            f"{path} has format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade citewalk."
        )
    return fields


def as_utf8(content: bytes) -> bytes:
    """An editor may have saved the file in another encoding, or with a byte-order mark."""
    if content.isascii():
        return content
    from citewalk.text.decoding import decode

    return decode(content).encode(errors="replace")
