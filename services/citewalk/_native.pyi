from collections.abc import Sequence
from typing import ClassVar, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "Bags",
    "Budget",
    "Deadline",
    "ExactBatch",
    "Forest",
    "Matrix",
    "Postings",
    "Strings",
    "Vocabulary",
    "count_ahead",
    "first_with_each_label",
    "fold",
    "merge_bytes",
    "merge_numbers",
    "message_fits",
    "sampled_group_walk",
    "shared_group_walk",
    "tokenise",
    "top",
    "transpose",
    "values_at",
    "walk",
]

_Numbers: TypeAlias = NDArray[np.uint32]
_Sparse: TypeAlias = tuple[_Numbers, NDArray[np.float64]]
_Parts: TypeAlias = tuple[_Numbers, _Numbers, NDArray[np.float32]]
_Column: TypeAlias = tuple[NDArray[np.uint64], NDArray[np.uint8]]
_Prefix: TypeAlias = tuple[int, _Numbers]
_Bridge: TypeAlias = tuple[Matrix, Matrix, float]
_ByteRows: TypeAlias = tuple[NDArray[np.uint64], NDArray[np.uint8], _Numbers]
_NumberRows: TypeAlias = tuple[
    tuple[NDArray[np.uint64], _Numbers, _Numbers], _Numbers | None, NDArray[np.float32] | None
]
_Labelled: TypeAlias = tuple[Matrix, _Numbers | None]

@final
class Budget:
    """A bound on the entries that each step reads from a matrix that carries it."""

    def __new__(cls, entries: int) -> Self: ...
    @property
    def was_reached(self) -> bool: ...

@final
class ExactBatch:
    """Exact walks in several views of the same links, solved side by side."""

    SIZE: ClassVar[int]
    @staticmethod
    def suits(papers: int) -> bool:
        """Whether a view of this size gets the very ranks that `walk` gives it."""
    def __new__(
        cls,
        links: Matrix,
        link_share: float,
        bridge: _Bridge | None,
        queries: Sequence[tuple[_Prefix, _Sparse]],
        deadline: Deadline,
    ) -> Self: ...
    def ranks(self, query: int) -> _Sparse: ...

@final
class Deadline:
    def __new__(cls, seconds: float | None = None) -> Self: ...
    def expire(self) -> None:
        """Make `check` raise from now on, and stop the kernels that were given it."""
    def check(self) -> None:
        """Raise DeadlineExceededError if the time is up."""

@final
class Matrix:
    """Sparse rows of rising column numbers. A column that repeats counts that many times."""

    def __new__(cls, offsets: NDArray[np.uint64], targets: _Numbers, columns: int) -> Self: ...
    def within(
        self,
        *,
        rows: _Prefix | None = None,
        columns: _Prefix | None = None,
        budget: Budget | None = None,
    ) -> Matrix:
        """The same arrays, seen up to an end and without some numbers."""
    def spread(self, vector: _Sparse) -> _Sparse:
        """The vector times the matrix."""
    def overlap(self, rows: _Sparse, share: float) -> _Sparse:
        """Like `spread`, for the columns that reach a share of the greatest sum."""
    def pathsim(self, back: Matrix, seeds: _Sparse, deadline: Deadline) -> _Sparse:
        """The weighted sum over seeds of PathSim along this matrix and its transpose."""
    def together(self, rows: _Sparse, left: _Numbers, right: _Numbers) -> NDArray[np.float32]:
        """For each pair of a left and a right column, the weight of the rows that have both."""
    def meeting(self, rows: _Numbers, columns: _Numbers) -> tuple[_Numbers, _Numbers]:
        """The entries of the rows that are among the columns, as a position in each list."""
    def cocited(self, papers: _Numbers, seeds: _Numbers) -> tuple[_Numbers, _Numbers]:
        """Of citers: how many others cite each paper with a seed, and with how many seeds."""
    def gather(
        self, rows: _Numbers, vector: _Sparse
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For each row, the sum and the greatest of the vector's values at its columns."""
    def reach(self, second: Matrix) -> Matrix:
        """The product, with every count above one made one."""
    def row_means(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """The mean of the values at each row's columns, or zero."""
    def degrees(self, rows: _Numbers) -> _Numbers: ...
    def entries(self, rows: _Numbers) -> tuple[_Numbers, _Numbers]:
        """Every entry of these rows, as a position in `rows` and a column."""
    def neighbourhood(self, seeds: _Numbers) -> _Numbers:
        """The seeds and their neighbours, in rising order."""
    def induced(self, members: _Numbers, deadline: Deadline) -> Matrix:
        """The links among the members, each numbered by its position."""
    def selected_rows(self, rows: _Numbers) -> tuple[Matrix, Matrix]:
        """These rows alone with their columns renumbered, and the transpose of that."""

@final
class Strings:
    def __new__(cls, offsets: NDArray[np.uint64], data: NDArray[np.uint8]) -> Self: ...
    def take(self, numbers: _Numbers) -> list[str]: ...
    def place_of(self, text: str) -> int:
        """How many strings of a sorted column come before the text."""
    def digests(self) -> NDArray[np.uint64]:
        """Each string's XXH3 hash."""
    def places_of(
        self,
        order: _Numbers | None,
        texts: Sequence[str],
        spans: Sequence[tuple[int, int]] | None = None,
    ) -> NDArray[np.int64]:
        """Where each text would go in the sorted order, or within its own sorted span of it."""
    def find(self, order: _Numbers | None, texts: Sequence[str]) -> list[int | None]:
        """Search for each text, given the numbers in the byte order of their strings, if needed."""

@final
class Vocabulary:
    def __new__(cls) -> Self: ...
    def number(self, words: _Column) -> _Numbers:
        """The number of each whole string. New ones get unused numbers, without gaps."""
    def encode(self, texts: _Column) -> tuple[NDArray[np.int64], _Numbers]:
        """The number of tokens in each string, and the numbers of the tokens."""
    def encode_headings(
        self, titles: _Column, credits: _Column
    ) -> tuple[NDArray[np.int64], _Numbers, NDArray[np.uint64]]:
        """The same for each paper's distinct folded words, and a digest of its title's letters."""
    def take_words(self) -> _Column:
        """The words by number. This empties the vocabulary."""

@final
class Bags:
    """Stored texts as bags of terms. Parts are documents, their texts, and those texts' weights."""

    def __new__(
        cls,
        offsets: NDArray[np.uint64],
        tokens: _Numbers,
        terms_of: Matrix,
        tail: int | None = None,
    ) -> Self: ...
    def entries(self, parts: _Parts) -> _Parts:
        """Each document, term and count."""
    def posting_offsets(self, parts: _Parts) -> NDArray[np.uint64]: ...
    def invert(
        self,
        parts: _Parts,
        offsets: NDArray[np.uint64],
        documents: _Numbers,
        counts: NDArray[np.float32],
    ) -> None:
        """Fill the last two arrays."""

@final
class Postings:
    """An inverted index. A score is a sum over the weighted terms that a document has."""

    def __new__(
        cls, offsets: NDArray[np.uint64], documents: _Numbers, counts: NDArray[np.float32], end: int
    ) -> Self: ...
    def dot(self, terms: _Sparse) -> _Sparse: ...
    def log_counts(self, terms: _Sparse) -> _Sparse:
        """With ln(1 + count), for whole counts."""
    def bm25(
        self, terms: _Sparse, lengths: NDArray[np.float32], k1: float, b: float
    ) -> _Sparse: ...
    def bm25_of(
        self, terms: _Sparse, bm25: tuple[NDArray[np.float32], float, float], documents: _Numbers
    ) -> NDArray[np.float64]:
        """What `bm25` gives these documents. `bm25` is the lengths, k1 and b."""
    def best(
        self,
        terms: _Sparse,
        bm25: tuple[NDArray[np.float32], float, float],
        k: int,
        least: float,
        end: int,
        only: NDArray[np.bool_] | None,
        budget: Budget | None,
    ) -> _Sparse:
        """The best k below `end` by `bm25`, and any tied with the last, in no order.

        None scores below `least`, and `only` says which documents may be found.
        """
    def totals(self, term_weights: NDArray[np.float64], power: int) -> NDArray[np.float64]:
        """For every document, the sum over its terms of (weight * count) ** power."""
    def counts_of(self, terms: _Numbers, documents: _Numbers) -> NDArray[np.float32]: ...

@final
class Forest:
    """Regression trees as flat lists of nodes. A node whose low child is zero is a leaf."""

    def __new__(
        cls,
        features: Sequence[int],
        values: Sequence[float],
        lows: Sequence[int],
        roots: Sequence[int],
        width: int,
    ) -> Self: ...
    def predict(self, features: NDArray[np.float32]) -> NDArray[np.float64]: ...

def fold(text: str) -> str:
    """Lower-case words between single spaces, without TeX, HTML or accents."""

def transpose(matrix: Matrix, offsets: NDArray[np.uint64], targets: _Numbers) -> None:
    """Fill the two arrays. The matrix's rows need not be in rising order."""

def first_with_each_label(
    matrix: Matrix, labels: Matrix
) -> tuple[NDArray[np.uint64], _Numbers, _Numbers]:
    """Of each row, the first column with each label: the offsets, the columns and their labels."""

def merge_bytes(
    first: _ByteRows, second: _ByteRows
) -> tuple[NDArray[np.uint64], NDArray[np.uint8], NDArray[np.float32]]:
    """Join rows of two ragged arrays. Gives the end of each row, the items, and no counts.

    A side is offsets, items, and its row for each row of the result, or 2**32 - 1 for none.
    """

def merge_numbers(
    first: _NumberRows, second: _NumberRows, rising: bool
) -> tuple[NDArray[np.uint64], _Numbers, NDArray[np.float32]]:
    """Like `merge_bytes`, where a side may also have new numbers for its columns, and counts.

    Columns whose new number is 2**32 - 1 are dropped. `rising` sorts each row and drops repeats.
    """

def tokenise(text: str) -> list[str]: ...
def top(scores: _Sparse, k: int, skipped: _Numbers) -> _Sparse:
    """The best k in order. Ties go to the smaller number."""

def count_ahead(
    scores: _Sparse, groups: NDArray[np.uint8], group_count: int, wanted: _Numbers
) -> NDArray[np.int64]:
    """For each wanted number in turn, the entries of each group that rank before it, or -1s."""

def message_fits(data: bytes, schema: list[list[tuple[int, int]]], most: int) -> bool | None:
    """Whether a protobuf message has at most so many values. None if it is malformed."""

def sampled_group_walk(
    groups_of: _Labelled,
    members_of: _Labelled,
    damping: float,
    restart: _Sparse,
    samples: int,
    deadline: Deadline,
) -> _Sparse:
    """Approximates `shared_group_walk`. A matrix with labels gives those for its columns."""

def shared_group_walk(
    groups: Matrix, damping: float, restart: _Sparse, tolerance: float | None, deadline: Deadline
) -> NDArray[np.float64]:
    """A walk among the columns, linked by the rows that they share. No tolerance means exact."""

def values_at(vector: _Sparse, wanted: _Numbers) -> NDArray[np.float64]: ...
def walk(
    links: Matrix,
    link_share: float,
    restart: _Sparse,
    *,
    bridge: _Bridge | None,
    precision: tuple[int, float, bool] | float | None,
    deadline: Deadline,
) -> _Sparse:
    """A walk with restart: pushed to a depth and a tolerance, swept to an L1 change, or exact."""
