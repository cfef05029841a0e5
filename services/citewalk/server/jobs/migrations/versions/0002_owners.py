"""A job's owner and the time of its end, and the attempts at a step that do not count."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("owner", sa.Text, nullable=False, server_default=""))
    op.add_column("jobs", sa.Column("ended_at", sa.Double))
    op.add_column("steps", sa.Column("postponed", sa.Integer, nullable=False, server_default="0"))
    op.create_index("jobs_by_owner", "jobs", ["owner", "sequence"])
    op.create_index("jobs_by_state", "jobs", ["state"])
    # Jobs that have ended are kept for the whole period from now.
    ended = sa.text("UPDATE jobs SET ended_at = :now WHERE state NOT IN ('queued', 'running')")
    op.execute(ended.bindparams(now=time.time()))
