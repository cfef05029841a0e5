"""Imports a user's files into a corpus, as a new snapshot."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from citewalk.core.errors import InvalidInputError
from citewalk.core.progress import Progress, no_progress
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.ingest.build.builder import build_snapshot
from citewalk.ingest.build.line_counts import LineCounts
from citewalk.ingest.build.records import Batch, ImportReport
from citewalk.ingest.build.steps import Built, Settings, write_arrays
from citewalk.ingest.contexts import read_contexts
from citewalk.ingest.disk import Room
from citewalk.ingest.dumps.selection import EVERYTHING, Selection
from citewalk.ingest.formats import archive_finder, is_one_paper, read_files
from citewalk.ingest.update.run import write_updated
from citewalk.ingest.update.stored import last_updated
from citewalk.ingest.update.targets import with_corrections
from citewalk.text.embedding_model import install_model


def import_files(
    corpus: Corpus,
    papers: Sequence[Path],
    contexts: Sequence[Path] = (),
    *,
    append: bool = False,
    correct: bool = False,
    only_newer: bool = False,
    check_disk: bool = True,
    selection: Selection = EVERYTHING,
    keywords: str | None = None,
    memory_gb: float | None = None,
    progress: Progress = no_progress,
    wait: bool = False,
    allow_partial: bool = False,
    embeddings: bool = False,
) -> ImportReport:
    """Read the files, build a snapshot and make it current. On failure the corpus is unchanged.

    With `append`, the current snapshot's records come first, as if their files were named. With
    `correct` too, native records and rows of tables change, merge or delete the papers they name.
    If most lines are broken, or all of one file's, nothing is imported unless `allow_partial`.
    `only_newer` skips OpenAlex's folders of updates from before the snapshot's newest record.
    With `embeddings` each paper gets a vector, and the model is downloaded first if need be.
    """
    if not papers and not (append and contexts):
        raise InvalidInputError("Name at least one file of papers.")
    if embeddings:
        install_model(progress)

    shared_archive = archive_finder(papers)
    check = iter if allow_partial else _unless_all_broken

    def read(selection: Selection) -> Iterator[Batch]:
        # Articles are read together, so that they share batches and one may be broken.
        for is_article, run in groupby(papers, key=is_one_paper):
            for paths in [list(run)] if is_article else ([path] for path in run):
                found = read_files(
                    paths, progress, selection, shared_archive=shared_archive, correcting=correct
                )
                yield from check(found)
        for path in contexts:
            yield from check(read_contexts(path, progress))

    def write(folder: Path, previous: Snapshot | None, settings: Settings) -> Built:
        since = last_updated(previous) if previous and only_newer else None
        chosen = replace(selection, updated_since=since)
        room = Room(corpus.path, papers, contexts, chosen, is_checked=check_disk)
        if not previous:
            room.check_import(settings.memory_gb)
            return write_arrays(folder, read(chosen), settings)
        batches = with_corrections(read(chosen), previous) if correct else read(chosen)
        return write_updated(folder, previous, batches, settings, room)

    return build_snapshot(
        corpus,
        write,
        append=append,
        keywords=keywords,
        memory_gb=memory_gb,
        progress=progress,
        wait=wait,
        allow_partial=allow_partial,
        embeddings=embeddings,
    )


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
