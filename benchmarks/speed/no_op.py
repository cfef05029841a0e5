"""A Celery app that does nothing, as a peer for the gateway."""

import os

from celery import Celery

app = Celery("no-op", broker=os.environ.get("CITEWALK_BROKER_URL"), backend="rpc://")


@app.task(name="nothing")
def nothing() -> None:
    pass
