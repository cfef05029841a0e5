"""Builds a snapshot from batches of records, and publishes it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

import numpy as np

from citewalk.core.progress import Progress, no_progress
from citewalk.core.validation import unknown_name
from citewalk.corpus.manifest import Manifest
from citewalk.corpus.snapshot import UNDATED, Snapshot
from citewalk.corpus.store import Corpus, is_model
from citewalk.ingest.build.keywords import STRATEGIES
from citewalk.ingest.build.records import Batch, ImportReport
from citewalk.ingest.build.steps import Built, Settings, write_arrays
from citewalk.ingest.build.vectors import try_to_write_vectors

Write = Callable[[Path, Snapshot | None, Settings], Built]
"""Writes the arrays into a new folder, given the snapshot to add to, if there is one."""


def build_snapshot(
    corpus: Corpus,
    batches: Iterable[Batch] | Write,
    *,
    append: bool = False,
    replacing: Callable[[], Snapshot | None] = lambda: None,
    keywords: str | None = None,
    memory_gb: float | None = None,
    progress: Progress = no_progress,
    wait: bool = False,
    notices: Sequence[str] = (),
    unavailable: Collection[str] = (),
    allow_partial: bool = False,
    embeddings: bool = False,
) -> ImportReport:
    """Build a snapshot and make it current. On any failure the corpus stays as it was.

    `batches` are the records, or to `append` a function that is handed the current snapshot.
    Otherwise `replacing` is called once the corpus is locked, and may raise to leave it as it is.
    A snapshot that it gives passes on its keyword strategy, its models and whether it has vectors.
    `notices` are repeated with every answer from the snapshot, and outlast an append.
    `unavailable` are outside works that their source could not give, and so not worth fetching.
    Input whose lines are mostly broken is refused, unless `allow_partial` is set.
    With `embeddings`, or when appending to a snapshot with vectors, each paper gets a vector if the
    embedding model is installed. The report has a notice if it is not.
    """
    if keywords and keywords not in STRATEGIES:
        raise unknown_name("keyword strategy", keywords, STRATEGIES)
    with corpus.workspace(wait=wait) as workspace:
        previous = corpus.open() if append else None
        replaced = previous or replacing()
        keywords = keywords or (replaced.manifest.keyword_strategy if replaced else "given")
        folder = workspace / "snapshot"
        settings = Settings(keywords, memory_gb, allow_partial, progress)
        if callable(batches):
            built = batches(folder, previous, settings)
        else:
            built = write_arrays(folder, batches, settings)
        writer, staged = built.writer, built.staged
        all_notices = [*(previous.notices if previous else ()), *notices, staged.partial]
        if kept := list(dict.fromkeys(filter(None, all_notices))):
            writer.string_list("notices", kept)
        if unavailable:
            writer.string_list("unavailable", sorted(unavailable))
        without_vectors = ""
        if embeddings or (replaced and replaced.vectors):
            without_vectors = try_to_write_vectors(writer, corpus, progress)
        if replaced:
            for name in filter(is_model, replaced.manifest.files):
                writer.values(name := name.removesuffix(".bin"), "u1", replaced.array(name))
        progress("Saving", None)
        manifest = Manifest(keyword_strategy=keywords, files=writer.saved_files())
        corpus.publish(folder, manifest)
        return _report(corpus.open(manifest.snapshot_id), built, previous, without_vectors)


def _report(
    snapshot: Snapshot, built: Built, previous: Snapshot | None, notice: str
) -> ImportReport:
    staged, outside = built.staged, snapshot.outside
    return ImportReport(
        snapshot=snapshot.id,
        papers=snapshot.size,
        citations=snapshot.citation_count,
        authors=snapshot.entities["authors"].count,
        venues=snapshot.entities["venues"].count,
        keywords=snapshot.entities["keywords"].count,
        contexts=len(snapshot.text.texts.cited),
        texts_tokenised=built.texts_tokenised,
        undated_papers=snapshot.size - int(np.searchsorted(snapshot.days, np.int32(UNDATED))),
        skipped=staged.skipped,
        merged=staged.merged,
        filtered=staged.filtered,
        notices=list(filter(None, [*staged.notices, staged.partial, notice])),
        changes=staged.changes,
        previous_snapshot=previous.id if previous else None,
        outside_works=outside.count if outside else 0,
        outside_references=len(snapshot.array("outside.papers.targets")) if outside else 0,
    )
