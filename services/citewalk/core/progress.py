"""How long work tells of its progress."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""Told what is going on, and what share of that step is done if it is known."""


def no_progress(step: str, share: float | None) -> None:
    return None
