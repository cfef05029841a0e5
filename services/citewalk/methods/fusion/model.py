"""A stored ranking model: the names and versions of its features, and its trees as flat lists."""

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

MODEL_FORMAT_VERSION = 2

Columns = dict[str, NDArray[Any] | float]
"""Features by name: a value for each candidate, or one for the whole query.

A model finds its features by name and version. To change what a feature means, compute it as
"name@2" (a bare name is version 1), and keep the old one for as long as stored models should work.
"""


def split_version(column: str) -> tuple[str, int]:
    name, _, version = column.partition("@")
    return name, int(version or 1)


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
    feature_versions: list[int] | None = None
    """Of each feature. Without them, every one is at version 1."""
    roots: list[int]
    node_features: list[int]
    node_values: list[float]
    node_lows: list[int]


class Model:
    """A trained ranker, read from the JSON of a `ModelFile`."""

    def __init__(self, content: bytes) -> None:
        try:
            version = msgspec.json.decode(content, type=_Versioned).format_version
            if version > MODEL_FORMAT_VERSION:
                raise CorpusError(f"The model has the newer format {version}. Upgrade citewalk.")
            file = msgspec.json.decode(content, type=ModelFile)
            versions = file.feature_versions or [1] * len(file.features)
            self._features = list(zip(file.features, versions, strict=True))
            nodes = (file.node_features, file.node_values, file.node_lows)
            self._forest = Forest(*nodes, file.roots, len(file.features))
        except (ValueError, OverflowError) as error:
            raise CorpusError(f"The model is damaged ({error}). Run `citewalk train`.") from None
        self.content = content
        self.name = f"{file.origin}-{hashlib.sha256(content).hexdigest()[:8]}"

    def predict(self, rows: NDArray[np.float32], names: list[str]) -> Floats:
        """`rows` has a column for each of the names."""
        if why := self.why_unusable(names):
            raise CorpusError(why)
        places = _places(tuple(names))
        wanted = [places[feature] for feature in self._features]
        if wanted != list(range(len(names))):
            rows = rows[:, wanted]
        return self._forest.predict(rows.ravel())

    def why_unusable(self, names: list[str]) -> str | None:
        """A message if it needs a feature that is not among these columns."""
        computed = _places(tuple(names))
        for name, version in self._features:
            if (name, version) not in computed:
                is_old = any(other == name and later > version for other, later in computed)
                return (
                    f"The model needs the feature {name} at version {version}, which this citewalk "
                    + ("no longer computes. " if is_old else "does not compute. Upgrade citewalk. ")
                    + "`citewalk train` replaces the model, and the parameter bundled=1 avoids it."
                )
        return None


@lru_cache(maxsize=8)
def _places(names: tuple[str, ...]) -> dict[tuple[str, int], int]:
    return {split_version(name): place for place, name in enumerate(names)}


def as_rows(columns: Mapping[str, NDArray[Any] | float], count: int) -> NDArray[np.float32]:
    rows = np.empty((count, len(columns)), np.float32)
    for place, values in enumerate(columns.values()):
        rows[:, place] = values
    return rows


def model_for(snapshot: Snapshot, method: str, params: ModelParams) -> Model:
    """The snapshot's trained model for a method if it has one, else the bundled one."""
    trained = f"models.{method}" in snapshot and not params.bundled
    return _own(snapshot, method) if trained else bundled_model(method)


@lru_cache(maxsize=8)
def _own(snapshot: Snapshot, method: str) -> Model:
    return Model(snapshot.array(f"models.{method}").tobytes())


@cache
def bundled_model(method: str) -> Model:
    return Model(gzip.decompress((files(__package__) / f"bundled/{method}.json.gz").read_bytes()))
