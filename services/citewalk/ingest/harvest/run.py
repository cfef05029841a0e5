"""One harvest, from entries to a snapshot."""

from collections.abc import Sequence
from contextlib import closing

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.core.errors import InvalidInputError, UnavailableError
from citewalk.core.progress import Progress, no_progress
from citewalk.corpus.store import Corpus
from citewalk.ingest.harvest.budget import Budget, default_budget, default_pages
from citewalk.ingest.harvest.building import build, own_snapshot
from citewalk.ingest.harvest.cache import Cache, open_cache
from citewalk.ingest.harvest.client import Client
from citewalk.ingest.harvest.entries import (
    digest,
    fingerprint,
    identifiers,
    is_usable,
    label,
    searchable_texts,
)
from citewalk.ingest.harvest.frontier import Frontier
from citewalk.ingest.harvest.report import FoundEntry, HarvestReport, NothingFoundError
from citewalk.ingest.harvest.schedule import PagesDue, Schedule
from citewalk.ingest.harvest.seeds import SeedFinder
from citewalk.ingest.harvest.settings import Settings
from citewalk.ingest.harvest.unmatched import notices_of, unmatched_entries

CAUSES_SHOWN = 3
ENTRIES_PER_TEXT = 4
"""For the budget, since a text takes up to two searches and yields several seeds."""


def harvest(
    corpus: Corpus,
    entries: Sequence[Entry],
    *,
    texts: Sequence[str] = (),
    budget: int | None = None,
    progress: Progress = no_progress,
    settings: Settings | None = None,
) -> HarvestReport:
    """Fetch the literature around the entries, and make it the corpus's current snapshot.

    Words of the `texts` are searched for only if no entry has an identifier or a title. A harvest
    that is cut short builds from what it has, and raises only if it has no seed and no corpus.
    `progress` is also called during every wait, and may raise to end the harvest with nothing lost.
    """
    usable = {fingerprint(entry): entry for entry in entries if is_usable(entry)}
    texts = [] if usable else searchable_texts(texts)
    check_entries(entries, texts)
    if budget is not None and budget < 0:
        raise InvalidInputError(f"A budget is 0 or more credits, not {budget}.")
    size = len(usable) + ENTRIES_PER_TEXT * len(texts)
    titles = sum(not identifiers(entry) for entry in usable.values()) + 2 * len(texts)
    default, pages = default_budget(size, titles), default_pages(size)
    spending = Budget(default if budget is None else budget)
    # Credits beyond the default all go on pages.
    depth = 1 + max(0, spending.limit - default) / pages

    settings = settings or Settings.from_environment()

    with closing(Client(settings, spending, progress)) as client, open_cache(corpus.path) as cache:
        had_corpus = own_snapshot(corpus, cache) is not None
        unfinished = cache.notes("unfinished", list[Entry])
        sought = _with_earlier(entries, unfinished.known.get("entries", []))
        unfinished.set("entries", sought)
        finder, frontier = SeedFinder(client, cache, sought), Frontier(client, cache, depth)
        pages_due = PagesDue(cache)
        works = {name: _work_at_hand(cache, entry) for name, entry in usable.items()}
        pages_due.admit(works | dict.fromkeys(map(digest, texts), ""), pages, depth)
        stop = Schedule(client, cache, finder, frontier, pages_due).run(texts)

        every_unmatched = unmatched_entries(finder, cache, settings.wording)
        unmatched = [it for it in every_unmatched if it.index < len(entries)]
        refusals = finder.refusals + frontier.refusals
        notices = ([str(stop)] if stop else []) + notices_of(unmatched, refusals, settings.wording)
        if not finder.seeds() and not had_corpus:
            if stop or refusals:
                raise (type(stop.error) if stop else UnavailableError)(" ".join(notices))
            advice = "OpenAlex has nothing to build a corpus around. Give a DOI or a full title."
            causes = [it.cause for it in unmatched[:CAUSES_SHOWN]]
            raise NothingFoundError(" ".join([*notices, *causes, advice]), unmatched)
        is_waiting = any(it.status == "waiting" for it in every_unmatched)
        complete = not (stop or is_waiting or frontier.refusals or finder.is_text_refused)
        if complete:
            unfinished.set("entries", [])
            cache.commit()
        cache.note_seeds(finder.seeds())
        snapshot = build(corpus, cache, progress, complete=complete)
    return HarvestReport(
        found=[
            FoundEntry(label(it.entry), it.work.id)
            for it in finder.sought[: len(entries)]
            if it.work
        ],
        ambiguous=[it.entry for it in unmatched if it.status == "ambiguous"],
        not_found=[it.entry for it in unmatched if it.status == "not_found"],
        waiting=[it.entry for it in unmatched if it.status == "waiting"],
        unmatched=unmatched,
        corpus=str(corpus.path),
        snapshot=snapshot.id,
        papers=snapshot.size,
        citations=snapshot.citation_count,
        requests=spending.requests,
        credits=spending.credits,
        budget=spending.limit,
        complete=complete,
        stopped="" if complete else next(iter(notices), ""),
        notices=notices,
    )


def _with_earlier(entries: Sequence[Entry], earlier: Sequence[Entry]) -> list[Entry]:
    """The entries of a run that was cut short join the next, since the corpus lacks their share."""
    given = set(map(fingerprint, entries))
    return [*entries, *(it for it in earlier if fingerprint(it) not in given)][: limits.ENTRIES]


def _work_at_hand(cache: Cache, entry: Entry) -> str:
    return next((work.id for work in map(cache.find, identifiers(entry)) if work), "")


def check_entries(entries: Sequence[Entry], texts: Sequence[str]) -> None:
    if len(entries) > limits.ENTRIES:
        raise InvalidInputError(f"Give at most {limits.ENTRIES:,} entries, not {len(entries):,}.")
    if not any(map(is_usable, entries)) and not searchable_texts(texts):
        raise InvalidInputError(
            "There is nothing to ask OpenAlex for. "
            "Give a DOI, an arXiv id, a PMID, an OpenAlex id or a title."
        )
