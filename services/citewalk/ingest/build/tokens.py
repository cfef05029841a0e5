"""Writes every text as token numbers, and takes them from the last snapshot where it can."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from citewalk._native import Vocabulary
from citewalk.corpus.arrays import Numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build.columns import digests_of, sorted_numbers, string_buffers, take_words
from citewalk.ingest.build.pairs import packed, unpacked
from citewalk.ingest.build.spool import spool
from citewalk.ingest.build.writer import SnapshotWriter
from citewalk.text.terms import is_plain_word, terms_of_each

WORDS_AT_ONCE = 1 << 13


class _Encoder:
    """Tokenises texts, reusing the tokens of those whose digest is in the previous snapshot."""

    def __init__(self, previous: Snapshot | None) -> None:
        self.tokenised = 0
        self._texts = previous.text.texts if previous else None
        self.vocabulary = Vocabulary()
        if previous:
            words = previous.array("words.offsets"), previous.array("words.text")
            self._words = self.vocabulary.number(words)
        digests = previous.array("texts.digests") if previous else np.empty(0, np.uint64)
        self._digests, self._numbers = np.unique(digests, return_index=True)

    def encode(self, texts: pa.Array, digests: NDArray[np.uint64]) -> tuple[NDArray[Any], Numbers]:
        """The number of tokens in each text, and the tokens."""
        if self._texts is None:
            return self._tokenise(texts)
        place = np.searchsorted(self._digests, digests).clip(max=len(self._digests) - 1)
        known = self._digests[place] == digests
        old = self._numbers[place[known]]
        starts, ends = (self._texts.offsets[it].astype(np.int64) for it in (old, old + 1))

        lengths = np.empty(len(texts), np.int64)
        lengths[known] = ends - starts
        lengths[~known], fresh = self._tokenise(texts.filter(~known))
        tokens, copied = np.empty(lengths.sum(), np.uint32), known.repeat(lengths)
        shifts = (ends - np.cumsum(lengths[known])).repeat(lengths[known])
        tokens[copied] = self._words[self._texts.tokens[shifts + np.arange(len(shifts))]]
        tokens[~copied] = fresh
        return lengths, tokens

    def _tokenise(self, texts: pa.Array) -> tuple[NDArray[Any], Numbers]:
        lengths, tokens = self.vocabulary.encode(string_buffers(texts))
        self.tokenised += int(np.count_nonzero(lengths))
        return lengths, tokens


def write_tokens(writer: SnapshotWriter, queries: Iterable[str], previous: Snapshot | None) -> int:
    """Write the texts of queries for a list of `texts`. Gives how many had to be tokenised."""
    encoder, end = _Encoder(previous), 0
    with (
        spool(writer.folder.parent) as unsorted,
        writer.open("texts.offsets", "<u8") as offsets,
        writer.open("texts.digests", "<u8") as digests,
        writer.open("texts.tokens", "<u4") as sorted_tokens,
    ):
        offsets.append([0])
        for query in queries:
            for batch in writer.text_batches(query):
                texts = batch["texts"].flatten()
                lengths, tokens = encoder.encode(texts, known_by := digests_of(texts))
                unsorted.append(tokens)
                digests.append(known_by)
                offsets.append(end + np.cumsum(lengths))
                end += int(lengths.sum())
        # Numbered in sorted order, the words are the same however the corpus was put together.
        words = take_words(encoder.vocabulary)
        used = np.full(len(words), previous is None)
        for block in unsorted.blocks() if previous else ():
            used[block] = True
        words, places = sorted_numbers(words, used)
        for block in unsorted.blocks():
            sorted_tokens.append(places.take(block))
    _write_words(writer, words)
    return encoder.tokenised


def _write_words(writer: SnapshotWriter, words: pa.Array) -> None:
    writer.string_list("words", words)
    vocabulary, stems = Vocabulary(), [np.empty(0, np.uint32)]
    counts = [np.zeros(1, np.int64)]
    with writer.open("words.plain_lengths", "u1") as lengths:
        for start in range(0, len(words), WORDS_AT_ONCE):
            some = words[start : start + WORDS_AT_ONCE].to_pylist()
            lengths.append([len(it) * (it.isalpha() or is_plain_word(it)) for it in some])
            terms = pa.array(terms_of_each(some), pa.list_(pa.string()))
            counts.append(terms.value_lengths().to_numpy())
            stems.append(vocabulary.number(string_buffers(terms.flatten())))
    terms, places = sorted_numbers(take_words(vocabulary))
    writer.string_list("terms", terms)
    lengths_of = np.concatenate(counts)
    owners = np.arange(len(words), dtype=np.uint32).repeat(lengths_of[1:])
    writer.values("words.terms.offsets", "<u8", np.cumsum(lengths_of))
    pairs = np.sort(packed(owners, places[np.concatenate(stems)]))
    writer.values("words.terms.targets", "<u4", unpacked(pairs)[1])
