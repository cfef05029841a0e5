"""The scratch database that a build works in."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from citewalk.corpus.build.records import EXAMPLES_KEPT, Skipped
from citewalk.errors import CorpusError

DEFAULT_MEMORY_GB = 2.5


@contextmanager
def connect(path: Path | None = None, **settings: Any) -> Iterator[DuckDBPyConnection]:
    """A database, by default in memory, that prints nothing and downloads nothing."""
    settings["autoinstall_known_extensions"] = False
    try:
        with duckdb.connect(path or ":memory:", config=settings) as database:
            database.execute("SET enable_progress_bar = false")
            yield database
    except RuntimeError as error:
        # DuckDB swallows a Ctrl-C that arrives during a query.
        if "Query interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise


@contextmanager
def scratch_database(folder: Path, memory_gb: float) -> Iterator[DuckDBPyConnection]:
    """A database on disk, which spills there whatever does not fit in its memory."""
    settings = {
        "memory_limit": f"{memory_gb}GB",
        # Each thread needs its own share of the memory for joins and sorts.
        "threads": max(1, min(int(memory_gb * 2), os.cpu_count() or 1)),
        # Without this, Arrow batches can arrive out of order even from an ORDER BY.
        "preserve_insertion_order": True,
    }
    try:
        with connect(folder / "scratch.duckdb", **settings) as database:
            yield database
    except duckdb.OutOfMemoryException as error:
        raise CorpusError(
            f"The import needs more than {memory_gb} GB, or more disk. Raise --memory. "
            f"({_first_line(error)})"
        ) from None
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise CorpusError(f"Cannot write to {folder.parent}: {_first_line(error)}") from None


def count(database: DuckDBPyConnection, rows: str) -> int:
    return int(database.execute(f"SELECT count(*) FROM {rows}").fetchall()[0][0])


def skipped(database: DuckDBPyConnection, query: str) -> Skipped:
    """Sum up a query whose last column describes a row, and whose others order it."""
    total = count(database, f"({query})")
    first = f"FROM ({query}) ORDER BY ALL LIMIT {EXAMPLES_KEPT}"
    return Skipped(total, [row[-1] for row in database.execute(first).fetchall()] if total else [])


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
