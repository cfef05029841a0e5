"""Builds the corpus of a project's records, which can always be made again from its files."""

import hashlib
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from citewalk.core.errors import CorpusError, InvalidInputError
from citewalk.core.progress import Progress, no_progress
from citewalk.corpus.store import Corpus
from citewalk.project.files import read_if_there
from citewalk.project.records import FETCHED, RECORDS

_EDITION = b"1"
"""Raised when a build keeps more of the same files, so that older corpora are built again."""
_KEEP_SECONDS = 3600
_FIELDS = "id title year authors venue keywords doi abstract retracted arxiv pmid type volume issue"


def corpus_of(folder: Path, cache: Path, progress: Progress = no_progress) -> Path:
    """The folder of the records' corpus. It is built first if it is missing, stale or damaged."""
    corpus, mark = Corpus(cache / "records"), cache / "records.built"
    cache.mkdir(exist_ok=True)
    with FileLock(cache / "records.lock"):
        digest = _digest(folder)
        with suppress(CorpusError):
            if corpus.exists() and read_if_there(mark) == f"{digest} {corpus.open().id}".encode():
                return corpus.path
        _build(folder, corpus, progress)
        mark.write_text(f"{digest} {corpus.current_id()}")
        corpus.remove_old((), _KEEP_SECONDS)
    return corpus.path


def _digest(folder: Path) -> str:
    digest = hashlib.sha256(_EDITION)
    for name in (RECORDS, FETCHED):
        digest.update(read_if_there(folder / name))
    return digest.hexdigest()


def _build(folder: Path, corpus: Corpus, progress: Progress) -> None:
    import pyarrow as pa

    from citewalk.ingest.build.builder import build_snapshot
    from citewalk.ingest.build.records import PAPER_SCHEMA, Batch
    from citewalk.project.records.record import without_shared_identifiers
    from citewalk.project.records.storage import read_works

    works, answers = read_works(folder)
    if not works:
        raise InvalidInputError(f"{folder / RECORDS} has no records. Delete it, or add an export.")
    inside = {it.openalex: work for work, it in reversed(answers.items()) if it.openalex}
    rows = []
    for work in without_shared_identifiers(works):
        row = {
            name: getattr(work, name) or None for name in (*_FIELDS.split(), "pages", "publisher")
        }
        cited = answers[work.id].references if work.id in answers else []
        # The others stay as works outside the corpus, which still link the records that cite them.
        rows.append(row | {"references": [inside.get(it, it) for it in cited]})
    batch = Batch(RECORDS, pa.Table.from_pylist(rows, PAPER_SCHEMA))
    build_snapshot(
        corpus,
        [batch],
        progress=lambda *_: progress("Indexing the records", None),
        wait=True,
    )
