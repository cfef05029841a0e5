"""The pool that the workers of `citewalk serve` run their tasks in."""

from typing import Any

from celery.concurrency.thread import TaskPool


class ThreadPool(TaskPool):
    """Drops a task that comes once it is stopping, where Celery's own logs a traceback.

    A job's step is still in the job store, so the next server runs it.
    """

    _is_stopping = False

    def on_stop(self) -> None:
        self._is_stopping = True
        super().on_stop()

    def on_apply(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().on_apply(*arguments, **options)
        except RuntimeError:
            if not self._is_stopping:
                raise
            return None
