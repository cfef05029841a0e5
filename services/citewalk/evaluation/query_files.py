"""Files of queries for bulk work, one on each line."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import check_text
from citewalk.ingest.files import bounded_lines, opened
from citewalk.text.decoding import decode_stream

T = TypeVar("T")


def read_queries(path: Path, build: Callable[[dict[str, Any]], T]) -> list[T]:
    """Read one JSON object a line, and `build` a query from each. Keys may be in any case."""

    def read(line: str) -> T:
        try:
            fields = msgspec.json.decode(line, type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError) as error:
            raise InvalidInputError(
                f"not a JSON object ({error}). Write one on each line."
            ) from None
        return build({key.strip().lower(): _ids(value) for key, value in fields.items()})

    return _read_lines(path, read)


def read_identifiers(path: Path) -> list[str]:
    return _read_lines(path, str.strip)


def _read_lines(path: Path, read: Callable[[str], T]) -> list[T]:
    """Parse each line that is not blank. A broken one raises: partial figures would mislead."""
    found: list[T] = []
    with opened(path) as (content, _):
        for number, line in enumerate(bounded_lines(decode_stream(content)), 1):
            try:
                if line.strip():
                    found.append(read(check_text(line)))
            except InvalidInputError as error:
                raise InvalidInputError(f"{path} line {number}: {error}") from None
            if len(found) > limits.JOB_QUERIES:
                raise InvalidInputError(f"{path} has more than {limits.JOB_QUERIES:,} queries.")
    if not found:
        raise InvalidInputError(f"{path} holds no queries.")
    return found


def _ids(value: Any) -> Any:
    """Turn whole numbers in a list into strings, since ids may be written as numbers."""
    return (
        [str(it) if type(it) is int else it for it in value] if isinstance(value, list) else value
    )
