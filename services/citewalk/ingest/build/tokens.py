"""Writes every text as token numbers, and takes them from the last snapshot where it can."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from citewalk._native import Vocabulary
from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build.writer import SnapshotWriter, string_buffers
from citewalk.text.terms import is_plain_word, terms_of

TOKENS_AT_ONCE = 1 << 24


class _Encoder:
    """Tokenises texts, reusing the tokens of those whose digest is in the previous snapshot."""

    def __init__(self, previous: Snapshot | None) -> None:
        self.tokenised = 0
        self._texts = previous.text.texts if previous else None
        self.vocabulary = Vocabulary(
            self._texts.words.take(numbers(range(self._texts.word_count))) if self._texts else []
        )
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
        tokens[copied] = self._texts.tokens[shifts + np.arange(len(shifts))]
        tokens[~copied] = fresh
        return lengths, tokens

    def _tokenise(self, texts: pa.Array) -> tuple[NDArray[Any], Numbers]:
        lengths, tokens = self.vocabulary.encode(*string_buffers(texts))
        self.tokenised += int(np.count_nonzero(lengths))
        return lengths, tokens


def write_tokens(
    writer: SnapshotWriter, queries: Iterable[str], previous: Snapshot | None, scratch: Path
) -> int:
    """Write the texts of queries made by `with_digests`. Gives how many had to be tokenised."""
    encoder, end = _Encoder(previous), 0
    with (
        scratch.open("w+b") as unsorted,
        writer.open("texts.offsets", "<u8") as offsets,
        writer.open("texts.digests", "<u8") as digests,
        writer.open("texts.tokens", "<u4") as sorted_tokens,
    ):
        offsets.append([0])
        for query in queries:
            for batch in writer.text_batches(query):
                texts, known_by = batch["texts"].flatten(), batch["digests"].flatten().to_numpy()
                lengths, tokens = encoder.encode(texts, known_by)
                unsorted.write(tokens.data)
                digests.append(known_by)
                offsets.append(end + np.cumsum(lengths))
                end += int(lengths.sum())

        def blocks() -> Iterable[Numbers]:
            unsorted.seek(0)
            for content in iter(lambda: unsorted.read(4 * TOKENS_AT_ONCE), b""):
                yield np.frombuffer(content, np.uint32)

        # Numbered in sorted order, the words are the same however the corpus was put together.
        words = encoder.vocabulary.words()
        used = np.zeros(len(words), bool)
        for block in blocks():
            used[block] = True
        order = sorted(np.flatnonzero(used).tolist(), key=words.__getitem__)
        renumbered = np.zeros(len(words), np.uint32)
        renumbered[order] = np.arange(len(order))
        for block in blocks():
            sorted_tokens.append(renumbered[block])
    _write_words(writer, [words[number] for number in order])
    return encoder.tokenised


def with_digests(texts: str, rest: str) -> str:
    """A query for `write_tokens`, from the expressions of a row's texts."""
    return f"""
        SELECT list_transform([{texts}], lambda text: coalesce(text, '')) AS texts,
            list_transform(texts, lambda text: md5_number_lower(text)) AS digests
        {rest}
    """


def _write_words(writer: SnapshotWriter, words: list[str]) -> None:
    stems = [terms_of(word) for word in words]
    terms = sorted({term for own in stems for term in own})
    number = {term: position for position, term in enumerate(terms)}
    writer.string_list("words", words)
    writer.string_list("terms", terms)
    writer.values("words.plain_lengths", "u1", [len(it) * is_plain_word(it) for it in words])
    writer.values("words.terms.offsets", "<u8", np.cumsum([0, *map(len, stems)]))
    writer.values("words.terms.targets", "<u4", [number[it] for own in stems for it in sorted(own)])
