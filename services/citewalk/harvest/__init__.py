"""Builds a corpus around some entries from the OpenAlex API. docs/harvest.md describes it."""

from citewalk.harvest.online import online_corpus
from citewalk.harvest.report import FoundEntry, HarvestReport
from citewalk.harvest.run import harvest

__all__ = ["FoundEntry", "HarvestReport", "harvest", "online_corpus"]
