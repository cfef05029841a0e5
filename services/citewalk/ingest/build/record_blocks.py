"""A snapshot's records in small compressed blocks, so that an update reads only those it needs.

The blocks hold JSON lines in the order of the papers. A block starts at each paper whose id has a
certain hash, so a change to one paper changes one or two blocks, and equal content has equal bytes.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Mask, Numbers

NAME = "source.records"
PAPERS_PER_BLOCK = 16
FIRST_RECORD, FURTHER_RECORD = '{"', '{ "'
"""How a line starts. The space tells that a record belongs to the same paper as the last."""

_CODEC = "lz4_raw"
"""zstd saves a third of the bytes, but takes twice as long on blocks of this size."""
_NEXT_PAPER = re.compile(rb'\n(?=\{")')


def block_starts(store: ArrayStore) -> Numbers:
    """The first paper of each block, and lastly the number of papers."""
    starts: Mask = np.append(store.strings("ids").digests() % PAPERS_PER_BLOCK == 0, True)
    starts[0] = True
    return np.flatnonzero(starts).astype(np.uint32)


class Blocks(NamedTuple):
    offsets: NDArray[np.uint64]
    text: NDArray[np.uint8]
    sizes: NDArray[np.uint64]
    """Before they were compressed."""


def compressed(texts: Iterable[bytes]) -> Blocks:
    codec, content, offsets, sizes = pa.Codec(_CODEC), bytearray(), [0], []
    for text in texts:
        content += codec.compress(text, asbytes=True)
        offsets.append(len(content))
        sizes.append(len(text))
    return Blocks(
        np.array(offsets, np.uint64), np.frombuffer(content, np.uint8), np.array(sizes, np.uint64)
    )


class RecordBlocks:
    """Reads a snapshot's blocks."""

    def __init__(self, store: ArrayStore) -> None:
        self.starts = block_starts(store)
        self._offsets, self._text, self._sizes = (
            store.array(f"{NAME}.{part}") for part in ("offsets", "text", "sizes")
        )

    def texts(self, blocks: Iterable[int]) -> Iterator[bytes]:
        codec = pa.Codec(_CODEC)
        for block in blocks:
            start, end = self._offsets[block : block + 2].tolist()
            yield codec.decompress(self._text[start:end].data, self._sizes[block], asbytes=True)

    def of_papers(self, papers: Numbers) -> Iterator[bytes]:
        """The lines of each paper, without the last line feed. Rising numbers are quickest."""
        blocks = np.searchsorted(self.starts, papers, side="right") - 1
        places = (papers - self.starts[blocks]).tolist()
        is_new = np.diff(blocks, prepend=-1) != 0
        texts, lines = self.texts(blocks[is_new].tolist()), []
        for place, opens in zip(places, is_new.tolist(), strict=True):
            if opens:
                lines = _NEXT_PAPER.split(next(texts)[:-1])
            yield lines[place]
