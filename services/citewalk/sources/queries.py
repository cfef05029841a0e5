"""Files of queries for bulk work: one JSON object a line."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from citewalk import limits
from citewalk.errors import InvalidInputError
from citewalk.sources.files import opened

T = TypeVar("T")


def read_queries(path: Path, build: Callable[[dict[str, Any]], T]) -> list[T]:
    """A broken line stops the reading, since figures from part of a file would mislead."""
    queries: list[T] = []
    with opened(path) as (content, _):
        text = io.TextIOWrapper(content, "utf-8-sig", errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS), ""), 1):
            if not line.strip():
                continue
            if len(queries) == limits.JOB_QUERIES:
                raise InvalidInputError(f"{path} has more than {limits.JOB_QUERIES:,} queries.")
            try:
                fields = msgspec.json.decode(line, type=dict[str, Any])
                queries.append(build({key.strip().lower(): _ids(it) for key, it in fields.items()}))
            except UnicodeError:
                raise InvalidInputError(f"{path} line {number}: not UTF-8 text.") from None
            except (msgspec.DecodeError, RecursionError) as error:
                raise InvalidInputError(
                    f"{path} line {number}: not a JSON object ({error})."
                ) from None
            except InvalidInputError as error:
                raise InvalidInputError(f"{path} line {number}: {error}") from None
    if not queries:
        raise InvalidInputError(f"{path} holds no queries.")
    return queries


def _ids(value: Any) -> Any:
    """Ids may be numbers, as in a corpus."""
    return (
        [str(it) if type(it) is int else it for it in value] if isinstance(value, list) else value
    )
