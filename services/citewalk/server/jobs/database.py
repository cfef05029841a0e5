"""Connections to SQLite or PostgreSQL, and migration at start."""

import logging
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.exc import (
    ArgumentError,
    DatabaseError,
    DBAPIError,
    InterfaceError,
    OperationalError,
)

from citewalk.core.errors import InvalidInputError, StateError, UnavailableError

if TYPE_CHECKING:
    from alembic.config import Config

_MIGRATION_LOCK = int.from_bytes(b"citewalk")
# Alembic keeps its state in a module.
_ONE_MIGRATION = threading.Lock()
_NOT_OURS = (
    "The job store belongs to a newer citewalk or to another program. Upgrade citewalk, or set "
    "CITEWALK_DATABASE_URL to another database."
)

log = logging.getLogger(__name__)


class Database:
    """The job store's connections and migrations.

    Connects on first use. A forked child must make its own.
    """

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
        else:
            from citewalk.server.jobs.postgresql import connect

            sa.event.listen(self._engine, "do_connect", connect)
        self._migration_due = False
        self._complaint = ""

    def close(self) -> None:
        self._engine.dispose()

    def reading(self) -> AbstractContextManager[sa.Connection]:
        if self._migration_due:
            self.migrate()
        return self._transaction(writes=False)

    def writing(self) -> AbstractContextManager[sa.Connection]:
        if self._migration_due:
            self.migrate()
        return self._transaction(writes=True)

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                if writes and self._file:
                    # SQLite has no row locks, and a reader that turns writer fails, not waits.
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
            self._complaint = ""
        except (DBAPIError, sa.exc.TimeoutError) as error:
            if not _is_outage(error):
                raise
            complaint = " ".join(str(getattr(error, "orig", error)).split())
            if complaint != self._complaint:
                log.warning("The job store failed: %s", complaint)
            self._complaint = complaint
            raise UnavailableError(
                "The job store cannot be used. The service's log says why."
            ) from None

    def migrate_when_reachable(self) -> bool:
        """Migrate now if the server is up.

        False if the server is down, in which case the first use after that migrates.
        """
        try:
            self.migrate()
        except UnavailableError:
            if self._file:
                raise
            self._migration_due = True
        return not self._migration_due

    def needs_migration(self) -> bool:
        """Whether `migrate` has work to do. It creates nothing, and an error gives the cause."""
        from alembic.runtime.migration import MigrationContext
        from alembic.script import ScriptDirectory

        if self._file and not self._file.exists():
            return True
        try:
            with self._engine.connect() as connection:
                current = MigrationContext.configure(connection).get_current_revision()
        except DBAPIError as error:
            cause = " ".join(str(error.orig).split())
            raise UnavailableError(f"The job store cannot be used: {cause}.") from None
        scripts = ScriptDirectory.from_config(_alembic_config())
        if current and current not in {it.revision for it in scripts.walk_revisions()}:
            raise StateError(_NOT_OURS)
        return current != scripts.get_current_head()

    def migrate(self) -> None:
        """Create or upgrade the tables. Several services may do this at once."""
        from alembic import command
        from alembic.util import CommandError

        config = _alembic_config()
        try:
            with _ONE_MIGRATION, self._file_lock(), self._transaction(writes=True) as connection:
                if not self._file:
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
            self._migration_due = False
        except CommandError:
            raise StateError(_NOT_OURS) from None
        except (OSError, DatabaseError) as error:
            cause = getattr(error, "orig", error)
            raise StateError(f"Cannot set up the job store: {cause}.") from None

    def _file_lock(self) -> AbstractContextManager[Any]:
        """Turning a new file to WAL mode does not wait for others, as a transaction would."""
        if not self._file:
            return nullcontext()
        self._file.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(f"{self._file}.lock")


def _alembic_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", "citewalk.server.jobs:migrations")
    return config


def _is_outage(error: Exception) -> bool:
    kinds = (OperationalError, InterfaceError, sa.exc.TimeoutError)
    # After a failover, the old primary is read-only.
    is_read_only = getattr(getattr(error, "orig", None), "sqlstate", None) == "25006"
    return (
        isinstance(error, kinds) or is_read_only or getattr(error, "connection_invalidated", False)
    )


def _parse(url: str) -> sa.URL:
    try:
        parsed = sa.make_url(url)
    except (ArgumentError, ValueError):
        parsed = sa.URL.create("unknown")
    # The rest of an unescaped password would be taken for the host's name, and logged.
    is_escaped = url.count("@") < 2 and "@" not in f"{parsed.host}{parsed.database}"
    if parsed.get_backend_name() in ("postgresql", "postgres") and is_escaped:
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.get_backend_name() == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed.set(drivername="sqlite")
    # The URL may hold a password, so it is not repeated.
    raise InvalidInputError(
        "Set CITEWALK_DATABASE_URL as postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE, "
        "with any @ in the password written as %40."
    )


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
