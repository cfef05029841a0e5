"""Jobs as the operator sees them, whoever owns them."""

import sqlalchemy as sa

from citewalk.methods.base import Family
from citewalk.server.jobs.database import Database
from citewalk.server.jobs.schema import jobs, steps
from citewalk.server.jobs.store import ACTIVE


def count_unfinished(database: Database) -> dict[str, int]:
    query = sa.select(jobs.c.state, sa.func.count()).where(jobs.c.state.in_(ACTIVE))
    with database.reading() as connection:
        counts = connection.execute(query.group_by(jobs.c.state)).all()
    return dict.fromkeys(ACTIVE, 0) | {row[0]: row[1] for row in counts}


def families_awaited(database: Database) -> list[tuple[str, Family]]:
    """Each job's id with each family for which it has a step that no worker has taken."""
    query = sa.select(steps.c.job_id, steps.c.family).where(steps.c.state.in_(("waiting", "sent")))
    with database.reading() as connection:
        return sorted((row.job_id, row.family) for row in connection.execute(query.distinct()))


def snapshots_in_use(database: Database) -> set[str]:
    with database.reading() as connection:
        pinned = sa.select(jobs.c.snapshot).where(jobs.c.state == "running")
        return set(connection.scalars(pinned))


def remove_ended_before(database: Database, moment: float) -> int:
    """Delete the jobs that ended before a time, and give their number.

    One at a time, since a job's files may be large.
    """
    with database.reading() as connection:
        old = connection.scalars(sa.select(jobs.c.id).where(jobs.c.ended_at < moment)).all()
    for job_id in old:
        with database.writing() as connection:
            connection.execute(jobs.delete().where(jobs.c.id == job_id))
    return len(old)
