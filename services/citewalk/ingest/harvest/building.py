"""From the cache to a snapshot, without loss to what the folder held."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

import msgspec
import numpy as np
import pyarrow as pa

from citewalk.core.errors import CorpusError, InvalidInputError
from citewalk.core.progress import Progress
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.ingest.build.builder import build_snapshot
from citewalk.ingest.build.records import CONTEXT_SCHEMA, PAPER_SCHEMA, Batch
from citewalk.ingest.contexts import read_contexts
from citewalk.ingest.dumps.openalex import SOURCE
from citewalk.ingest.dumps.selection import Selection
from citewalk.ingest.dumps.sentences import sentence_context
from citewalk.ingest.formats import read_files
from citewalk.ingest.harvest.cache import Cache
from citewalk.ingest.harvest.works import Record, bare_id, is_paratext

_AS_GIVEN = Selection(xpac=True, paratext=True)
CUT_SHORT = (
    "This corpus is from a harvest that was cut short, so relevant papers may be missing. "
    "Continue the harvest to complete it."
)
_CONTEXTS_A_BATCH = 50_000
_EDITION = "2"
"""Raised when a build keeps more of the same records, so that older snapshots are built again."""


def own_snapshot(corpus: Corpus, cache: Cache) -> Snapshot | None:
    """The current snapshot, if there is a whole one. Refuses one that a rebuild would destroy."""
    if not corpus.exists():
        return None
    is_own = corpus.current_id() == cache.notes("built", str, ageing=False).known.get("snapshot")
    try:
        snapshot = corpus.open()
    except CorpusError:
        if is_own:
            return None
        raise
    # Training makes a new snapshot of the same papers, and a harvest may die just after a build.
    if not is_own and not _holds_only(snapshot, cache):
        raise InvalidInputError(
            f"{corpus.path} holds a corpus with records from other files, which a harvest would "
            "replace. Harvest into a new folder."
        )
    return snapshot


def _holds_only(snapshot: Snapshot, cache: Cache) -> bool:
    """Whether the cache has all the snapshot's papers and citing sentences."""
    if snapshot.size > len(works := cache.all_ids()):
        return False
    if not works.issuperset(snapshot.ids.take(np.arange(snapshot.size, dtype=np.uint32))):
        return False
    if "mentions.offsets" not in snapshot:
        return True
    fetched = {sentence.text for sentence in cache.all_sentences()}
    batches = read_contexts(snapshot.folder / "source.contexts.bin")
    return all(fetched.issuperset(batch.contexts["text"].to_pylist()) for batch in batches)


def build(corpus: Corpus, cache: Cache, progress: Progress, *, complete: bool) -> Snapshot:
    """Make the cache the current snapshot, unless it is that already."""
    previous, built = own_snapshot(corpus, cache), cache.notes("built", str, ageing=False)
    notices = [] if complete else [CUT_SHORT]
    is_stale = cache.has_unbuilt_changes or built.known.get("edition") != _EDITION
    if previous and not is_stale and previous.notices == notices:
        return previous
    path = cache.folder / "works.jsonl"
    try:
        with path.open("wb") as file:
            file.writelines(msgspec.json.encode(record) + b"\n" for record in _records(cache))
        report = build_snapshot(
            corpus,
            chain(read_files([path], progress, _AS_GIVEN), _aliases(cache), _contexts(cache)),
            # Asked again, since an import may finish while this waits for the lock.
            replacing=lambda: own_snapshot(corpus, cache),
            progress=progress,
            wait=True,
            notices=notices,
            unavailable=cache.dead_references.known,
            allow_partial=True,
        )
    finally:
        with suppress(OSError):
            path.unlink()
    # By its id, since the current one may already be an import's.
    snapshot = corpus.open(report.snapshot)
    built.set("snapshot", snapshot.id)
    built.set("edition", _EDITION)
    cache.has_unbuilt_changes = False
    cache.commit()
    return snapshot


def extend(corpus: Corpus, cache: Cache, progress: Progress) -> Snapshot:
    """Build with added works. A harvest that was cut short stays so, and a whole one whole."""
    previous = own_snapshot(corpus, cache)
    return build(corpus, cache, progress, complete=not (previous and CUT_SHORT in previous.notices))


def _records(cache: Cache) -> Iterator[Record]:
    """Without what is left of a work from before it was merged, or paratext that is no seed."""
    for record in cache.all_records():
        work = bare_id(record["id"])
        is_wanted = not is_paratext(record) or work in cache.wanted_paratext.known
        if is_wanted and work not in cache.aliases.known:
            yield record


def _aliases(cache: Cache) -> Iterator[Batch]:
    """Parts that give works their merged ids and second DOIs, for look-ups and references."""
    rows = [
        {
            "id": name,
            # The builder would take a second DOI, with no other beside it, for another work's.
            "doi": cache.doi_of(work),
            "dump": {"source": SOURCE, "part": True, "other_id": work},
        }
        for alias, work in sorted(cache.aliases.known.items())
        for name in (alias, work)
    ]
    if rows:
        yield Batch(str(cache.folder), pa.Table.from_pylist(rows, PAPER_SCHEMA))


def _contexts(cache: Cache) -> Iterator[Batch]:
    """The citing sentences of which the harvest has both papers."""
    if next(cache.all_sentences(), None) is None:
        return
    named = cache.all_identifiers()

    def work_of(identifiers: str) -> str | None:
        return next(filter(None, map(named.get, identifiers.split(" "))), None)

    rows = (
        {"citing": citing, "cited": cited, **sentence_context(it.text, it.marker)}
        for it in cache.all_sentences()
        if (citing := work_of(it.citing)) and (cited := work_of(it.cited))
    )
    while some := list(islice(rows, _CONTEXTS_A_BATCH)):
        yield Batch(str(cache.folder), contexts=pa.Table.from_pylist(some, CONTEXT_SCHEMA))
