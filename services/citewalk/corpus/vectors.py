"""The embeddings of a snapshot's papers, and the search for those nearest to a text's."""

import hashlib
import math
import threading
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from citewalk.core.errors import CorpusError, StateError
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import NONE, Numbers, Sparse
from citewalk.corpus.manifest import Manifest
from citewalk.text.embedding_model import MODEL_ID, load_encoder
from citewalk.text.encoder import DIMENSIONS, Encoder, import_onnxruntime

EXACT_UP_TO = 100_000
"""Up to this many papers, a search compares them all. A larger snapshot has an index."""
_SEARCH_WIDTH = 256
"""The fewest candidates that a search of the index keeps, whatever the count."""
_INDEX_COST = 100
"""About how many papers an exact search compares in the time that the index takes to find one."""


def quantised(vector: NDArray[np.float32]) -> NDArray[np.int8]:
    """A vector as it is stored: its direction, in one byte for each dimension."""
    return np.asarray(np.rint(vector * (127 / (np.abs(vector).max() or 1))), np.int8)


def index_class() -> Any:
    """usearch's `Index`. Import it only through this function."""
    # Importing onnxruntime 1.32 after usearch 2.26 crashes the process. This order is safe.
    import_onnxruntime()
    from usearch.index import Index

    return Index


def _unit(stored: NDArray[np.int8]) -> NDArray[np.float32]:
    vectors = stored.astype(np.float32)
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    vectors /= np.maximum(lengths, 1)[..., None]
    return vectors


class Vectors:
    """Each paper's vector, by its number. Only `nearest` needs the `embeddings` extra."""

    def __init__(self, store: ArrayStore, manifest: Manifest) -> None:
        self._store, self._manifest = store, manifest
        self.model = store.array("vectors.model").tobytes().decode(errors="replace")
        self.stored: NDArray[np.int8] = (
            store.array("vectors.values").view(np.int8).reshape(-1, DIMENSIONS)
        )
        self.has_index = "vectors.index" in store
        self._index: Any = None
        # An index has one set of scratch arrays for its searches.
        self._searching = threading.Lock()

    def of(self, papers: Numbers) -> NDArray[np.float32]:
        """The unit vectors of these papers, one in each row."""
        return _unit(self.stored[papers])

    def nearest(self, vector: NDArray[np.float32], count: int, end: int) -> Sparse:
        """The `count` best cosines among the papers numbered below `end`, best first."""
        query, end = quantised(vector), min(end, len(self.stored))
        if min(count, end) <= 0:
            return Sparse.zeros(NONE)
        if self.has_index and end > EXACT_UP_TO:
            # The index holds later papers too, so a view of the past asks it for more.
            wanted = max(math.ceil(count * (len(self.stored) / end) ** 1.5), _SEARCH_WIDTH)
            while wanted * _INDEX_COST < end:
                found = self._search_index(query, wanted)
                if len(found := found[found < end]) >= count:
                    return _best(found, _cosines(query, self.stored[found]), count)
                wanted *= 4
        return _best(np.arange(end, dtype=np.uint32), _cosines(query, self.stored[:end]), count)

    def encoder(self) -> Encoder:
        """The encoder that made these vectors. Raises a `StateError` if it is not installed."""
        if self.model != MODEL_ID:
            raise StateError(
                "The corpus's vectors are from another embedding model than this citewalk's. "
                "Run `citewalk embed` on it."
            )
        return load_encoder()

    def _search_index(self, query: NDArray[np.int8], count: int) -> Numbers:
        with self._searching:
            if self._index is None:
                self._index = self._open_index()
            found: Numbers = self._index.search(query, count, threads=1).keys.astype(np.uint32)
            return found

    def _open_index(self) -> Any:
        content = self._store.array("vectors.index").data
        # usearch trusts the offsets in it, so damage would kill the process.
        if hashlib.sha256(content).hexdigest() != self._manifest.files["vectors.index.bin"].sha256:
            raise CorpusError("The index of the corpus's vectors is damaged. Run `citewalk embed`.")
        return index_class().restore(content, view=True, enable_key_lookups=False)


class _Snapshot(Protocol):
    """The part of a `Snapshot` that is read here. Its own module imports this one."""

    vectors: Vectors | None


def _cosines(query: NDArray[np.int8], rows: NDArray[np.int8]) -> NDArray[np.float64]:
    import numkong

    distances = numkong.cdist(query[None], rows, metric="angular")
    return 1 - np.asarray(distances, np.float64).reshape(-1)


def _best(papers: Numbers, cosines: NDArray[np.float64], count: int) -> Sparse:
    """The highest cosines in order, with the earlier paper first among equals."""
    found = Sparse(papers, cosines)
    if len(papers) > count:
        found = found.where(cosines >= np.partition(cosines, -count)[-count])
    order = np.lexsort((found.numbers, -found.values))[:count]
    return Sparse(found.numbers[order], found.values[order])


def meaning_of(snapshot: _Snapshot, text: str) -> NDArray[np.float32] | None:
    """The text's unit vector, or None without the corpus's vectors, the extra or the model.

    It never downloads. A paper's vector is that of its "Title. Abstract".
    """
    try:
        return (
            _unit(quantised(snapshot.vectors.encoder().encode(text))) if snapshot.vectors else None
        )
    except StateError:
        return None


def meaning_notice(snapshot: _Snapshot) -> str | None:
    """Why the corpus's vectors go unused, if it has some and they do."""
    try:
        if snapshot.vectors:
            snapshot.vectors.encoder()
    except StateError as error:
        return f"Text is matched by its words alone, though the corpus has vectors. {error}"
    return None
