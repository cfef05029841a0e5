"""A model as data: the names of its features, and its trees as flat lists."""

import gzip
import hashlib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from citewalk._native import Forest
from citewalk.core.errors import CorpusError
from citewalk.corpus.arrays import Floats
from citewalk.corpus.snapshot import Snapshot
from citewalk.methods.base import Params

MODEL_FORMAT_VERSION = 1

Columns = dict[str, NDArray[Any] | float]
"""Features by name: a value for each candidate, or one for the whole query.

A model finds its features by name. So one may be added, but never redefined or removed.
"""


class ModelParams(Params, frozen=True, kw_only=True):
    bundled: Annotated[
        int, Meta(ge=0, le=1, description="1 uses the bundled model even on a trained corpus.")
    ] = 0


class _Versioned(Struct):
    format_version: int


class ModelFile(Struct, frozen=True, kw_only=True):
    format_version: int = MODEL_FORMAT_VERSION
    origin: str
    """"bundled" or "trained"."""
    trained_on: str
    features: list[str]
    roots: list[int]
    node_features: list[int]
    node_values: list[float]
    node_lows: list[int]


class Model:
    def __init__(self, content: bytes) -> None:
        try:
            version = msgspec.json.decode(content, type=_Versioned).format_version
            if version > MODEL_FORMAT_VERSION:
                raise CorpusError(f"The model has the newer format {version}. Upgrade citewalk.")
            file = msgspec.json.decode(content, type=ModelFile)
            nodes = (file.node_features, file.node_values, file.node_lows)
            self._forest = Forest(*nodes, file.roots, len(file.features))
        except (ValueError, OverflowError) as error:
            raise CorpusError(f"The model is damaged ({error}). Run `citewalk train`.") from None
        self.content, self.features = content, file.features
        self.name = f"{file.origin}-{hashlib.sha256(content).hexdigest()[:8]}"

    def predict(self, rows: NDArray[np.float32], names: list[str]) -> Floats:
        """`rows` has a column for each of the names."""
        if missing := set(self.features) - set(names):
            raise CorpusError(f"The model needs the feature {min(missing)}. Upgrade citewalk.")
        if names != self.features:
            rows = rows[:, [names.index(name) for name in self.features]]
        return self._forest.predict(rows.ravel())


def as_rows(columns: Mapping[str, NDArray[Any] | float], count: int) -> NDArray[np.float32]:
    rows = np.empty((count, len(columns)), np.float32)
    for place, values in enumerate(columns.values()):
        rows[:, place] = values
    return rows


def model_for(snapshot: Snapshot, method: str, params: ModelParams) -> Model:
    """The snapshot's own, if `citewalk train` has given it one."""
    trained = f"models.{method}" in snapshot and not params.bundled
    return _own(snapshot, method) if trained else bundled_model(method)


@lru_cache(maxsize=8)
def _own(snapshot: Snapshot, method: str) -> Model:
    return Model(snapshot.array(f"models.{method}").tobytes())


@cache
def bundled_model(method: str) -> Model:
    return Model(gzip.decompress((files(__package__) / f"bundled/{method}.json.gz").read_bytes()))
