"""Writes each paper's embedding into a snapshot, and an index of them if there are many."""

import hashlib
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from citewalk.core.errors import CorpusError, StateError
from citewalk.core.progress import Progress, no_progress
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Mask, Numbers
from citewalk.corpus.manifest import damage_error, find_damage
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus, share_files
from citewalk.corpus.vectors import EXACT_UP_TO, index_class, quantised
from citewalk.ingest.build.array_writer import ArrayWriter
from citewalk.text.embedding_model import MODEL_ID, install_model, load_encoder
from citewalk.text.encoder import DIMENSIONS, Encoder

_PAPERS_PER_BATCH = 256
_REUSED_FILES = ("vectors.values.bin", "vectors.digests.bin")


class EmbeddingReport(Struct, frozen=True):
    snapshot: str
    papers: int
    encoded: int
    """The papers whose vector was made now, and not found in an earlier snapshot."""


def add_vectors(corpus: Corpus, progress: Progress = no_progress) -> EmbeddingReport:
    """Publish the current snapshot again with vectors, keeping its papers' numbers and models."""
    corpus.current_id()  # A mistyped folder should not be created, nor start a download.
    install_model(progress)
    with corpus.workspace() as workspace:
        snapshot, built = corpus.open(), workspace / "snapshot"
        files = snapshot.manifest.files
        kept = {name: it for name, it in files.items() if not name.startswith("vectors.")}
        if faults := find_damage(
            snapshot.folder, replace(snapshot.manifest, files=kept), checksums=True
        ):
            raise damage_error(snapshot.id, faults)
        writer = ArrayWriter(built)
        share_files(snapshot, kept, built)
        writer.files |= kept
        encoded = _write_vectors(writer, load_encoder(), _latest_with_vectors(corpus), progress)
        progress("Saving", None)
        corpus.publish(built, manifest := replace(snapshot.manifest, files=writer.saved_files()))
    return EmbeddingReport(manifest.snapshot_id, snapshot.size, encoded)


def try_to_write_vectors(writer: ArrayWriter, corpus: Corpus, progress: Progress) -> str:
    """Write the vectors if the model is installed. Otherwise give a notice that says why not."""
    try:
        encoder = load_encoder()
    except StateError as error:
        return (
            f"The new snapshot has no vectors. {error} Then `citewalk embed` adds them, and reuses "
            "those of the last snapshot."
        )
    _write_vectors(writer, encoder, _latest_with_vectors(corpus), progress)
    return ""


def _latest_with_vectors(corpus: Corpus) -> Snapshot | None:
    """The most recent snapshot whose vectors are whole and from this model."""
    for snapshot_id in corpus.snapshot_ids():
        with suppress(CorpusError):
            snapshot = corpus.open(snapshot_id)
            if snapshot.vectors and snapshot.vectors.model == MODEL_ID:
                files = {name: snapshot.manifest.files[name] for name in _REUSED_FILES}
                reused = replace(snapshot.manifest, files=files)
                if not find_damage(snapshot.folder, reused, checksums=True):
                    return snapshot
    return None


def _write_vectors(
    writer: ArrayWriter, encoder: Encoder, earlier: Snapshot | None, progress: Progress
) -> int:
    """Gives the number of papers that had to be encoded."""
    with writer.store() as store:
        size = store.count("titles")
        digests = _digests(store, size)
        vectors = store.allocate("vectors.values", "u1", size * DIMENSIONS)
        vectors = vectors.view(np.int8).reshape(size, DIMENSIONS)
        new = _copy_known(earlier, digests, vectors)
        step = f"Embedding {len(new):,} paper{'' if len(new) == 1 else 's'}"
        with ThreadPoolExecutor(_cores()) as pool:
            for start in range(0, len(new), _PAPERS_PER_BATCH):
                progress(step, start / len(new))
                papers = new[start : start + _PAPERS_PER_BATCH]
                encoded = pool.map(encoder.encode, _texts(store, papers))
                vectors[papers] = [quantised(vector) for vector in encoded]
        if size > EXACT_UP_TO:
            writer.values("vectors.index", "u1", build_index(vectors, progress))
    writer.values("vectors.digests", "<u8", digests)
    writer.values("vectors.model", "u1", np.frombuffer(MODEL_ID.encode(), np.uint8))
    return len(new)


def _texts(store: ArrayStore, papers: Numbers) -> list[str]:
    titles, abstracts = (store.strings(name).take(papers) for name in ("titles", "abstracts"))
    return [f"{title}. {abstract}" for title, abstract in zip(titles, abstracts, strict=True)]


def _digests(store: ArrayStore, size: int) -> NDArray[np.uint64]:
    """Eight bytes that stand for each paper's text."""
    digests = (
        int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())
        for papers in _batches(np.arange(size, dtype=np.uint32))
        for text in _texts(store, papers)
    )
    return np.fromiter(digests, np.uint64, size)


def _copy_known(
    earlier: Snapshot | None, digests: NDArray[np.uint64], vectors: NDArray[np.int8]
) -> Numbers:
    """Copy the vector of each text that the earlier snapshot has, and give the other papers."""
    papers = np.arange(len(digests), dtype=np.uint32)
    if not (earlier and earlier.vectors and earlier.size):
        return papers
    known = earlier.array("vectors.digests")
    order = np.argsort(known)
    sources = order[np.searchsorted(known[order], digests).clip(max=len(known) - 1)]
    is_known: Mask = known[sources] == digests
    for batch in _batches(papers[is_known]):
        vectors[batch] = earlier.vectors.stored[sources[batch]]
    return papers[~is_known]


def build_index(vectors: NDArray[np.int8], progress: Progress = no_progress) -> NDArray[np.uint8]:
    """A usearch HNSW graph of the vectors, whose keys are their rows, as bytes."""
    index = index_class()(ndim=DIMENSIONS, metric="cos", dtype="i8", enable_key_lookups=False)
    for papers in _batches(np.arange(len(vectors), dtype=np.uint32)):
        progress("Indexing vectors", int(papers[0]) / len(vectors))
        # On one thread, equal imports give equal graphs.
        index.add(papers, vectors[papers], threads=1)
    return np.frombuffer(index.save(), np.uint8)


def _batches(papers: Numbers) -> Iterator[Numbers]:
    size = 16 * _PAPERS_PER_BATCH
    return (papers[start : start + size] for start in range(0, len(papers), size))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
