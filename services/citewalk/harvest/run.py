"""One harvest, from entries to a snapshot."""

from collections.abc import Sequence
from contextlib import closing

from msgspec.structs import asdict

from citewalk import limits
from citewalk.api.progress import Progress, no_progress
from citewalk.bibliography.entry import Entry
from citewalk.corpus.store import Corpus
from citewalk.errors import InvalidInputError, NotFoundError, UnavailableError
from citewalk.harvest.budget import Budget, default_budget, default_pages
from citewalk.harvest.building import build, own_snapshot
from citewalk.harvest.cache import open_cache
from citewalk.harvest.client import Client
from citewalk.harvest.entries import digest, fingerprint, identifiers, is_usable, searchable_texts
from citewalk.harvest.frontier import Frontier
from citewalk.harvest.report import HarvestReport, describe, sort_entries
from citewalk.harvest.schedule import Ledger, Schedule
from citewalk.harvest.seeds import SeedFinder
from citewalk.harvest.settings import Settings

ENTRIES_PER_TEXT = 4
"""For the budget, since a text takes up to two searches and yields several seeds."""


def harvest(
    corpus: Corpus,
    entries: Sequence[Entry],
    *,
    texts: Sequence[str] = (),
    budget: int | None = None,
    progress: Progress = no_progress,
) -> HarvestReport:
    """Fetch the literature around the entries, and make it the corpus's current snapshot.

    Words of the `texts` are searched for only if no entry has an identifier or a title. A harvest
    that is cut short builds from what it has, and raises only if it has no seed and no corpus.
    """
    usable = {fingerprint(entry): entry for entry in entries if is_usable(entry)}
    texts = [] if usable else searchable_texts(texts)
    _check(len(entries), bool(usable or texts), budget)
    size = len(usable) + ENTRIES_PER_TEXT * len(texts)
    titles = sum(not identifiers(entry) for entry in usable.values()) + 2 * len(texts)
    default, pages = default_budget(size, titles), default_pages(size)
    spending = Budget(default if budget is None else budget)
    # Credits beyond the default all go on pages.
    depth = 1 + max(0, spending.limit - default) / pages

    with (
        closing(Client(Settings.from_environment(), spending, progress)) as client,
        open_cache(corpus.path) as cache,
    ):
        had_corpus = own_snapshot(corpus, cache) is not None
        finder, frontier = SeedFinder(client, cache, entries), Frontier(client, cache, depth)
        ledger = Ledger(cache)
        ledger.admit({*usable, *map(digest, texts)}, pages, depth)
        stop = Schedule(client, cache, finder, frontier, ledger).run(texts, progress)

        outcome = sort_entries(finder)
        refusals = finder.refusals + frontier.refusals
        notices = ([str(stop)] if stop else []) + describe(outcome, refusals)
        if not finder.seeds() and not had_corpus:
            if stop or refusals:
                raise (type(stop.error) if stop else UnavailableError)(" ".join(notices))
            advice = "OpenAlex has nothing to build a corpus around. Give a DOI or a full title."
            raise NotFoundError(" ".join([*notices, advice]))
        cache.note_seeds(finder.seeds())
        snapshot = build(corpus, cache, progress)
    return HarvestReport(
        **asdict(outcome),
        snapshot=snapshot.id,
        papers=snapshot.size,
        citations=snapshot.citation_count,
        requests=spending.requests,
        credits=spending.credits,
        budget=spending.limit,
        complete=not stop and not outcome.waiting,
        notices=notices,
    )


def _check(entries: int, has_something: bool, budget: int | None) -> None:
    if budget is not None and budget < 0:
        raise InvalidInputError(f"A budget is 0 or more credits, not {budget}.")
    if entries > limits.ENTRIES:
        raise InvalidInputError(f"Give at most {limits.ENTRIES:,} entries, not {entries:,}.")
    if not has_something:
        raise InvalidInputError(
            "There is nothing to ask OpenAlex for. "
            "Give a DOI, an arXiv id, a PMID, an OpenAlex id or a title."
        )
