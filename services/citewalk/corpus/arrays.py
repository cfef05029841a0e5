"""The array types that pass between Python and the Rust core."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from citewalk import _native

T = TypeVar("T")

Numbers = NDArray[np.uint32]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

NONE: Numbers = np.empty(0, np.uint32)


def numbers(items: Iterable[int]) -> Numbers:
    return np.fromiter(items, np.uint32)


def grouped(positions: Numbers, items: list[T], groups: int) -> list[list[T]]:
    """Split items by their rising positions, as `Matrix.entries` gives them."""
    bounds = np.searchsorted(positions, np.arange(groups + 1)).tolist()
    return [items[start:end] for start, end in pairwise(bounds)]


def evenly_spaced(items: Numbers, most: int) -> Numbers:
    """All the items, or a sample from their whole range."""
    return items if len(items) <= most else items[np.arange(most) * len(items) // most]


class Sparse(NamedTuple):
    """A sparse vector, such as scores by paper: values at distinct numbers, in any order."""

    numbers: Numbers
    values: Floats

    @classmethod
    def ones(cls, numbers: Numbers) -> "Sparse":
        return cls(numbers, np.ones(len(numbers)))

    @classmethod
    def zeros(cls, numbers: Numbers) -> "Sparse":
        return cls(numbers, np.zeros(len(numbers)))

    def joined(self, other: "Sparse") -> "Sparse":
        """The entries of both vectors, which must have no number in common."""
        return Sparse(
            np.concatenate([self.numbers, other.numbers]),
            np.concatenate([self.values, other.values]),
        )

    def where(self, keep: Mask) -> "Sparse":
        return Sparse(self.numbers[keep], self.values[keep])

    def scaled(self, factor: float | Floats) -> "Sparse":
        return Sparse(self.numbers, self.values * factor)

    def at(self, wanted: Numbers) -> Floats:
        """The value at each wanted number, or zero."""
        return _native.values_at(self, wanted)


def among(wanted: Numbers, members: Numbers) -> Mask:
    """Like `np.isin`, without sorting."""
    return Sparse.ones(members).at(wanted) > 0
