"""Builds a corpus around some entries from the OpenAlex API. docs/harvest.md describes it."""

from citewalk.ingest.harvest.online import online_corpus
from citewalk.ingest.harvest.report import FoundEntry, HarvestReport
from citewalk.ingest.harvest.run import harvest

__all__ = ["FoundEntry", "HarvestReport", "harvest", "online_corpus"]
