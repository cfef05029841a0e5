"""String columns, as Arrow arrays and as the offsets and bytes that snapshots store."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from citewalk._native import Strings, Vocabulary
from citewalk.corpus.arrays import Numbers

Digests = NDArray[np.uint64]


def string_buffers(column: pa.Array) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
    """A string column's offsets and bytes as NumPy arrays. Null becomes the empty string."""
    column = column.fill_null("").cast(pa.large_string())
    _, offsets, text = column.buffers()
    bounds = np.frombuffer(offsets, np.uint64, len(column) + 1, 8 * column.offset)
    return bounds, np.frombuffer(text, np.uint8)


def digests_of(column: pa.Array) -> Digests:
    return Strings(*string_buffers(column)).digests()


def take_words(vocabulary: Vocabulary) -> pa.Array:
    offsets, text = vocabulary.take_words()
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, *map(pa.py_buffer, (offsets, text)))


def sorted_numbers(
    words: pa.Array, kept: NDArray[np.bool_] | None = None
) -> tuple[pa.Array, Numbers]:
    """The words in order, or only the kept ones, and the place there of each given word."""
    order = pc.sort_indices(words).to_numpy()
    order = order if kept is None else order[kept[order]]
    return words.take(order), inverse(order, len(words))


def inverse(order: NDArray[np.integer], count: int) -> Numbers:
    """The place in `order` of each number below `count`. Those not in it get 2**32 - 1."""
    places = np.full(count, np.iinfo(np.uint32).max, np.uint32)
    places[order] = np.arange(len(order), dtype=np.uint32)
    return places
