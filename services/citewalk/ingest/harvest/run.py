"""One harvest, from entries and text to a snapshot."""

from collections.abc import Collection, Sequence
from contextlib import closing

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.core.errors import InvalidInputError, UnavailableError
from citewalk.core.progress import Progress, no_progress
from citewalk.corpus.store import Corpus
from citewalk.ingest.harvest.about_query import AboutQuery
from citewalk.ingest.harvest.about_search import ABOUT_SEEDS, MOST_SEARCHES, AboutSearch
from citewalk.ingest.harvest.budget import Budget, budget_of, default_budget, default_pages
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
from citewalk.ingest.harvest.report import (
    FoundEntry,
    HarvestReport,
    NothingFoundError,
    UnmatchedEntry,
)
from citewalk.ingest.harvest.schedule import PagesDue, Schedule
from citewalk.ingest.harvest.seeds import SeedFinder
from citewalk.ingest.harvest.sentences import fetch_sentences
from citewalk.ingest.harvest.settings import SemanticScholarSettings, Settings
from citewalk.ingest.harvest.unmatched import notices_of, unmatched_entries
from citewalk.text.terms import NO_WORDS

CAUSES_SHOWN = 3
ENTRIES_PER_TEXT = 4
"""For the budget, since a text takes up to two searches and yields several seeds."""


def harvest(
    corpus: Corpus,
    entries: Sequence[Entry],
    *,
    texts: Sequence[str] = (),
    about: str = "",
    sentences: SemanticScholarSettings | None = None,
    budget: int | None = None,
    progress: Progress = no_progress,
    settings: Settings | None = None,
) -> HarvestReport:
    """Fetch the literature around the entries, and make it the corpus's current snapshot.

    `about` is always searched for, and its best results are harvested around too. Words of the
    `texts` are searched for only if no entry has an identifier or a title. With `sentences`, citing
    sentences are fetched last.

    A harvest that is cut short builds from what it has, and raises only with no seed and no corpus.
    `progress` is also called during every wait, and may raise to end the harvest with nothing lost.
    """
    usable = {fingerprint(entry): entry for entry in entries if is_usable(entry)}
    texts = [] if usable else searchable_texts(texts)
    check_entries(entries, texts, about)
    query = AboutQuery.of(about)
    spending, pages, depth = _allowance(usable.values(), texts, query, budget)
    settings = settings or Settings.from_environment()

    with closing(Client(settings, spending, progress)) as client, open_cache(corpus.path) as cache:
        had_corpus = own_snapshot(corpus, cache) is not None
        unfinished = cache.notes("unfinished", list[Entry])
        sought = _with_earlier(entries, unfinished.known.get("entries", []))
        unfinished.set("entries", sought)
        finder, frontier = SeedFinder(client, cache, sought), Frontier(client, cache, depth)
        pages_due, search = PagesDue(cache), AboutSearch(client, cache, query)
        works = {name: _work_at_hand(cache, entry) for name, entry in usable.items()}
        works |= dict.fromkeys(map(digest, texts), "")
        shares = len(works) + ABOUT_SEEDS * bool(query)
        pages_due.admit(works, shares, pages, depth)

        def search_texts() -> None:
            finder.search_texts(texts)
            search.run()
            finder.add_seeds(search.seeds())
            # Pages go to the works, so an edited text pays only for those that are new.
            pages_due.admit({work: work for work in search.best()}, shares, pages, depth)

        stop = Schedule(client, cache, finder, frontier, pages_due).run(search_texts)
        stops = list(filter(None, [stop, search.fault]))

        every_unmatched = unmatched_entries(finder, cache, settings.wording)
        unmatched = [it for it in every_unmatched if it.index < len(entries)]
        refusals = finder.refusals + frontier.refusals
        notices = [
            *dict.fromkeys(map(str, stops)),
            *notices_of(unmatched, refusals, settings.wording),
            *search.notices,
        ]
        if not finder.seeds() and not had_corpus:
            if stops or refusals:
                raise (type(stops[0].error) if stops else UnavailableError)(" ".join(notices))
            raise nothing_found(notices, unmatched, has_text=bool(query))
        is_waiting = any(it.status == "waiting" for it in every_unmatched)
        complete = not (stops or is_waiting or frontier.refusals or finder.is_text_refused)
        if complete:
            unfinished.set("entries", [])
            search.note_finished()
            cache.commit()
        cache.note_seeds(finder.seeds())
        resume = settings.wording.resume
        lacking = sentences and fetch_sentences(cache, finder.seeds(), sentences, resume, progress)
        snapshot = build(corpus, cache, progress, complete=complete)
    if lacking:
        notices.insert(0 if complete else len(notices), lacking)
        complete = False
    sentence_count = len(snapshot.array("contexts.citing"))
    if sentences and not (lacking or sentence_count):
        notices.append("Semantic Scholar has no sentence in which these papers cite each other.")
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
        about_seeds=search.best(),
        sentences=sentence_count,
    )


def _allowance(
    entries: Collection[Entry], texts: Sequence[str], query: AboutQuery, budget: int | None
) -> tuple[Budget, int, float]:
    """The budget, the pages of a whole harvest by default, and how many times those it affords."""
    size = len(entries) + ENTRIES_PER_TEXT * len(texts) + ABOUT_SEEDS * bool(query)
    titles = sum(not identifiers(entry) for entry in entries)
    default = default_budget(size, titles + 2 * len(texts) + MOST_SEARCHES * bool(query))
    spending, pages = budget_of(budget, default), default_pages(size)
    # Credits beyond the default all go on pages.
    return spending, pages, 1 + max(0, spending.limit - default) / pages


def nothing_found(
    notices: list[str], unmatched: list[UnmatchedEntry], *, has_text: bool
) -> NothingFoundError:
    causes = [it.cause for it in unmatched[:CAUSES_SHOWN]]
    advice = f"{'Try other words, or give' if has_text else 'Give'} a DOI or a full title."
    message = [*notices, *causes, "OpenAlex has nothing to build a corpus around.", advice]
    return NothingFoundError(" ".join(message), unmatched)


def _with_earlier(entries: Sequence[Entry], earlier: Sequence[Entry]) -> list[Entry]:
    """The entries of a run that was cut short join the next, since the corpus lacks their share."""
    given = set(map(fingerprint, entries))
    return [*entries, *(it for it in earlier if fingerprint(it) not in given)][: limits.ENTRIES]


def _work_at_hand(cache: Cache, entry: Entry) -> str:
    return next((work.id for work in map(cache.find, identifiers(entry)) if work), "")


def check_entries(entries: Sequence[Entry], texts: Sequence[str], about: str = "") -> None:
    if len(entries) > limits.ENTRIES:
        raise InvalidInputError(f"Give at most {limits.ENTRIES:,} entries, not {len(entries):,}.")
    if AboutQuery.of(about) or any(map(is_usable, entries)) or searchable_texts(texts):
        return
    if about.strip():
        raise InvalidInputError(f"{NO_WORDS} Name your subject.")
    raise InvalidInputError(
        "There is nothing to ask OpenAlex for. "
        "Give a DOI, an arXiv id, a PMID, an OpenAlex id or a title."
    )
