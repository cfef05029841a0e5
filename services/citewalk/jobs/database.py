"""Connections to SQLite or PostgreSQL, and migration at start."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.exc import ArgumentError, DatabaseError, InterfaceError, OperationalError

from citewalk.errors import InvalidInputError, StateError, UnavailableError

_MIGRATION_LOCK = int.from_bytes(b"citewalk")

log = logging.getLogger(__name__)


class Database:
    """Connects on first use. A forked child must make its own."""

    def __init__(self, url: str) -> None:
        parsed = _parse(url)
        self._file = Path(parsed.database or "") if parsed.drivername == "sqlite" else None
        self._engine = sa.create_engine(
            parsed,
            connect_args={"timeout": 60} if self._file else {"connect_timeout": 5},
            pool_pre_ping=not self._file,
            hide_parameters=True,
        )
        if self._file:
            sa.event.listen(self._engine, "connect", _prepare_sqlite)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except (OperationalError, InterfaceError, sa.exc.TimeoutError) as error:
            log.warning("The job store failed: %s", getattr(error, "orig", error))
            raise UnavailableError(
                "The job store cannot be used. The service's log says why."
            ) from None

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self.reading() as connection:
            if self._file:
                # SQLite has no row locks, and a reader that turns writer fails rather than waits.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def migrate(self) -> None:
        """Create or upgrade the tables. Several services may do this at once."""
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", "citewalk.jobs:migrations")
        try:
            with self._file_lock(), self.writing() as connection:
                if not self._file:
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except CommandError:
            raise StateError(
                "The job store belongs to a newer citewalk or to another program. Upgrade "
                "citewalk, or set CITEWALK_DATABASE_URL to another database."
            ) from None
        except (OSError, DatabaseError) as error:
            cause = getattr(error, "orig", error)
            raise StateError(f"Cannot set up the job store: {cause}.") from None

    def _file_lock(self) -> AbstractContextManager[Any]:
        """Turning a new file to WAL mode does not wait for others, as a transaction would."""
        if not self._file:
            return nullcontext()
        self._file.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(f"{self._file}.lock")


def _parse(url: str) -> sa.URL:
    try:
        parsed = sa.make_url(url)
    except (ArgumentError, ValueError):
        parsed = sa.URL.create("unknown")
    if parsed.get_backend_name() in ("postgresql", "postgres"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.get_backend_name() == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed.set(drivername="sqlite")
    # The URL may hold a password, so it is not repeated.
    raise InvalidInputError(
        "Set CITEWALK_DATABASE_URL as postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
    )


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
