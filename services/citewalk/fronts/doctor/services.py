"""Checks of the broker and the job store, where the environment names them. They change nothing."""

from collections.abc import Iterator
from contextlib import closing

from citewalk.core.errors import UnavailableError
from citewalk.fronts.doctor.check import Check, checked
from citewalk.server import settings


def service_checks() -> Iterator[Check]:
    if settings.text("BROKER_URL"):
        yield checked("broker", _broker)
    if settings.text("DATABASE_URL"):
        yield checked("job store", _job_store)


def _broker() -> str:
    from citewalk.server.queues.publisher import BROKER_ERRORS
    from citewalk.server.queues.topology import check_broker_url, make_app

    url = check_broker_url(settings.text("BROKER_URL"))
    with make_app(url) as app, app.connection_for_write() as connection:
        try:
            connection.connect()
        except BROKER_ERRORS as error:
            raise UnavailableError(
                f"RabbitMQ at {connection.host} cannot be used ({error}). Check that it is "
                "running, and the address, user and password in CITEWALK_BROKER_URL."
            ) from None
        return f"RabbitMQ at {connection.host}. `citewalk status` shows the workers."


def _job_store() -> str:
    from citewalk.server.jobs.database import Database

    with closing(Database(settings.database_url())) as database:
        try:
            is_due = database.needs_migration()
        except UnavailableError as error:
            raise UnavailableError(
                f"{error} Check that it is running, and CITEWALK_DATABASE_URL."
            ) from None
    return "its tables will be made or upgraded when a service starts" if is_due else "up to date"
