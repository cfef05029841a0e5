"""What report.json holds for an evaluation from sentences."""

from msgspec import Struct

from citewalk.evaluation.contexts.calibration import Calibration
from citewalk.evaluation.measures import Estimate, PairedTest
from citewalk.evaluation.setting import Setting

SEVERAL = "markers=2+"
"""Ends the name of a measure over the markers whose sentence also cites at another place."""


class Summary(Struct, frozen=True, kw_only=True):
    setting: Setting
    queries: int
    """Of answerable markers."""
    headline: tuple[str, ...] = (
        "recall@1",
        "recall@10",
        "recall@50",
        "mrr",
        f"recall@10 {SEVERAL}",
    )
    answerable: float
    """The share of the test papers' markers that have an answer left."""
    methods: dict[str, dict[str, float]]
    intervals: dict[str, dict[str, Estimate]]
    paired_tests: dict[str, list[PairedTest]]
    median_citations: dict[str, float | None]
    seconds: dict[str, dict[str, float]]
    calibration: dict[str, Calibration]
    """If it was asked for, of each method that gives a confidence."""
