"""Fetches every reference and citer of some entries, where a harvest takes a sample around them."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from citewalk.core.entry import Entry
from citewalk.core.errors import UnavailableError
from citewalk.core.progress import Progress, no_progress
from citewalk.corpus.arrays import numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.ingest.harvest.budget import PAGE_CREDITS, SEARCH_CREDITS, budget_of, default_budget
from citewalk.ingest.harvest.building import own_snapshot
from citewalk.ingest.harvest.cache import open_cache
from citewalk.ingest.harvest.chaser import Chaser
from citewalk.ingest.harvest.client import Client
from citewalk.ingest.harvest.entries import identifiers
from citewalk.ingest.harvest.report import UnmatchedEntry
from citewalk.ingest.harvest.run import nothing_found
from citewalk.ingest.harvest.seeds import SeedFinder
from citewalk.ingest.harvest.settings import Settings
from citewalk.ingest.harvest.unmatched import notices_of, unmatched_entries


@dataclass(frozen=True)
class Chase:
    """What was found, built and spent."""

    corpus: Path
    snapshot: Snapshot
    seeds: list[str]
    """The ids of the entries' works."""
    unmatched: list[UnmatchedEntry]
    unfinished: dict[tuple[str, str], str]
    """By a work and a direction, why not all of those links were fetched."""
    stopped: str
    """Why fetching stopped early, and what to do. It is also the first of the notices."""
    notices: list[str]
    credits: int
    budget: int


def chase(
    corpus: Corpus,
    entries: Sequence[Entry],
    directions: Sequence[str],
    settings: Settings,
    budget: int | None = None,
    progress: Progress = no_progress,
) -> Chase:
    """Add the entries' "references", "citers" or both to a harvest, or begin one with them.

    A run that is cut short builds from what it has, and the next goes on from there.
    """
    titles = sum(not identifiers(it) for it in entries)
    spending = budget_of(budget, default_budget(len(entries), titles))
    spending.highest_price = SEARCH_CREDITS if titles else PAGE_CREDITS
    with closing(Client(settings, spending, progress)) as client, open_cache(corpus.path) as cache:
        own_snapshot(corpus, cache)
        finder, chaser = SeedFinder(client, cache, entries), Chaser(client, cache, directions)
        stop = chaser.run(finder)
        unmatched = unmatched_entries(finder, cache, settings.wording)
        seeds = list(dict.fromkeys(it.work.id for it in finder.sought if it.work))
        if seeds:
            snapshot = chaser.build(corpus, progress)
            # Only a build shows which other records are versions of a seed.
            if not stop and chaser.add(_versions(snapshot, seeds)):
                stop = chaser.run(finder)
                snapshot = chaser.build(corpus, progress)
        refusals = finder.refusals + chaser.refusals
        notices = [
            *([str(stop)] if stop else []),
            *notices_of(unmatched, refusals, settings.wording),
        ]
        if not seeds:
            if stop or refusals:
                raise (type(stop.error) if stop else UnavailableError)(" ".join(notices))
            raise nothing_found(notices, unmatched, has_text=False)
        chaser.add(_versions(snapshot, seeds))
        unfinished = chaser.finish(is_stopped=bool(stop))
    return Chase(
        corpus=corpus.path,
        snapshot=snapshot,
        seeds=seeds,
        unmatched=unmatched,
        unfinished=unfinished,
        stopped=str(stop or ""),
        notices=notices,
        credits=spending.credits,
        budget=spending.limit,
    )


def _versions(snapshot: Snapshot, works: Sequence[str]) -> list[str]:
    papers = numbers(it for it in find_papers(snapshot, works) if it is not None)
    return snapshot.ids.take(snapshot.with_versions(papers))
