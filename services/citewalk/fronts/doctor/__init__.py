"""Finds out whether citewalk can do its work on this machine, and says what to do if not."""

from pathlib import Path

from citewalk.fronts.doctor.check import Check
from citewalk.fronts.doctor.local import local_checks
from citewalk.fronts.doctor.openalex import openalex_checks
from citewalk.fronts.doctor.services import service_checks

__all__ = ["Check", "diagnose"]


def diagnose(corpus: Path | None, *, online: bool) -> list[Check]:
    """Check the corpus, by default the bundled sample. Only `online` asks OpenAlex anything."""
    return [*local_checks(corpus), *service_checks(), *openalex_checks(online=online)]
