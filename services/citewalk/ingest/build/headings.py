"""Writes the index of the words in each paper's title, authors and year."""

import numpy as np

from citewalk import _native
from citewalk.ingest.build.columns import Digests, sorted_numbers, string_buffers, take_words
from citewalk.ingest.build.matrices import write_transpose
from citewalk.ingest.build.spool import spool
from citewalk.ingest.build.writer import SnapshotWriter

INDEXED_AUTHORS = 12

_TEXTS = f"""
    SELECT title, concat(array_to_string(authors[:{INDEXED_AUTHORS}], ' '), ' ',
        coalesce(year, year(date)))
    FROM papers
"""


def write_headings(writer: SnapshotWriter) -> Digests:
    """Gives a digest of the letters of each title."""
    vocabulary, lengths, digests = _native.Vocabulary(), [np.zeros(1, np.int64)], []
    with spool(writer.folder.parent) as unsorted:
        for batch in writer.text_batches(_TEXTS):
            writer.deadline.check()
            counts, tokens, own = vocabulary.encode_headings(*map(string_buffers, batch.columns))
            unsorted.append(tokens)
            lengths.append(counts)
            digests.append(own)
        words, places = sorted_numbers(take_words(vocabulary))
        writer.string_list("headings.words", words)
        offsets = np.cumsum(np.concatenate(lengths), dtype=np.uint64)
        words_of = _native.Matrix(offsets, unsorted.renumbered(places), len(words))
        with writer.store() as store:
            write_transpose(store, "headings.papers", words_of, (len(words), int(offsets[-1])))
    return np.concatenate(digests)
