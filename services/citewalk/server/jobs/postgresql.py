"""Connections to PostgreSQL on which neither end waits for ever when the network stalls."""

from typing import Any

import psycopg

STATEMENT_SECONDS = 30.0
IDLE_SECONDS = 20
"""After this long in a silent transaction, the server frees the rows that it has locked."""


class _Impatient(psycopg.Connection[Any]):
    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or STATEMENT_SECONDS)
        except psycopg.OperationalError:
            if self.info.transaction_status is psycopg.pq.TransactionStatus.ACTIVE:
                self.close()
            raise


def connect(_dialect: object, _record: object, arguments: Any, options: Any) -> _Impatient:
    connection = _Impatient.connect(*arguments, **options)
    connection.execute(f"SET idle_in_transaction_session_timeout = '{IDLE_SECONDS}s'")
    connection.commit()
    return connection
