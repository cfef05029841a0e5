"""Imports a user's files into a corpus, as a new snapshot."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

from citewalk.core.errors import InvalidInputError
from citewalk.core.progress import Progress, no_progress
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.ingest.build.builder import build_snapshot
from citewalk.ingest.build.line_counts import LineCounts
from citewalk.ingest.build.records import Batch, ImportReport
from citewalk.ingest.build.removed import read_removed
from citewalk.ingest.contexts import read_contexts
from citewalk.ingest.dumps.selection import EVERYTHING, Selection
from citewalk.ingest.formats import archive_finder, is_one_paper, read_files
from citewalk.ingest.native import read_kept_papers
from citewalk.text.embedding_model import install_model


def import_files(
    corpus: Corpus,
    papers: Sequence[Path],
    contexts: Sequence[Path] = (),
    *,
    append: bool = False,
    selection: Selection = EVERYTHING,
    keywords: str | None = None,
    memory_gb: float | None = None,
    progress: Progress = no_progress,
    wait: bool = False,
    allow_partial: bool = False,
    embeddings: bool = False,
) -> ImportReport:
    """Read the files, build a snapshot and make it current. On failure the corpus is unchanged.

    With `append`, the current snapshot's records come first, as if their files were named. If most
    lines are broken, or all of one file's, nothing is imported unless `allow_partial`.
    With `embeddings` each paper gets a vector, and the model is downloaded first if need be.
    """
    if not papers and not (append and contexts):
        raise InvalidInputError("Name at least one file of papers.")
    if embeddings:
        install_model(progress)

    shared_archive = archive_finder(papers)
    check = iter if allow_partial else _unless_all_broken

    def read(previous: Snapshot | None) -> Iterator[Batch]:
        if previous:
            progress("Reading the current snapshot", None)
            yield from _kept_records(previous)
        # Articles are read together, so that they share batches and one may be broken.
        for is_article, run in groupby(papers, key=is_one_paper):
            for paths in [list(run)] if is_article else ([path] for path in run):
                found = read_files(paths, progress, selection, shared_archive=shared_archive)
                yield from check(found)
        for path in contexts:
            yield from check(read_contexts(path, progress))

    return build_snapshot(
        corpus,
        read,
        append=append,
        keywords=keywords,
        memory_gb=memory_gb,
        progress=progress,
        wait=wait,
        allow_partial=allow_partial,
        embeddings=embeddings,
    )


def _kept_records(snapshot: Snapshot) -> Iterator[Batch]:
    batches = chain(
        read_kept_papers(snapshot.folder / "source.papers.bin"),
        read_contexts(snapshot.folder / "source.contexts.bin"),
        read_removed(snapshot),
    )
    return (replace(batch, line_counts=LineCounts()) for batch in batches)


def _unless_all_broken(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Pass the batches on, then raise if no record was good."""
    line_counts, first_fault = LineCounts(), None
    for batch in batches:
        line_counts.add(batch.line_counts)
        first_fault = first_fault or next(iter(batch.broken.examples), None)
        yield batch
    if first_fault and not line_counts.accepted.total():
        commonest = line_counts.commonest_cause()
        also = "" if commonest.endswith(first_fault) else f" The first is {first_fault}."
        raise InvalidInputError(
            f"No record could be read, so nothing was imported. Broken lines: "
            f"{line_counts.rejected.total():,}. {commonest}.{also} The native format "
            'has one JSON object a line, such as {"id": "a", "title": "T", "references": ["b"]} '
            "for a paper. Contexts go after --contexts, once for each file. A table needs a "
            "header, such as id,title,year or citing,cited."
        )
