"""The search of a snapshot's vectors, against plain arithmetic."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from importlib.util import find_spec

import numpy as np
import pytest

from citewalk.core.errors import CorpusError
from citewalk.corpus import vectors as module
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.manifest import ArrayFile, Manifest
from citewalk.corpus.vectors import Vectors, quantised
from citewalk.ingest.build.vectors import build_index

pytestmark = pytest.mark.skipif(not find_spec("usearch"), reason="it needs the embeddings extra")

SIZE = 2_000


@pytest.fixture(scope="module")
def points():
    """Unit vectors that vary in few directions, as embeddings do."""
    rng = np.random.default_rng(0)
    points = (rng.normal(size=(SIZE, 12)) @ rng.normal(size=(12, 384))).astype(np.float32)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def stored(points):
    return np.array([quantised(point) for point in points])


@pytest.fixture(scope="module")
def index(stored):
    return build_index(stored)


@pytest.fixture
def small_limits(monkeypatch):
    for name, value in {"EXACT_UP_TO": 100, "_SEARCH_WIDTH": 32, "_INDEX_COST": 1}.items():
        monkeypatch.setattr(module, name, value)


def opened(stored, index=None):
    arrays = {"vectors.values": stored.view(np.uint8).ravel(), "vectors.model": np.empty(0, "u1")}
    if index is not None:
        arrays["vectors.index"] = index
    files = {
        f"{name}.bin": ArrayFile("u1", len(it), sha256(it).hexdigest())
        for name, it in arrays.items()
    }
    return Vectors(ArrayStore(arrays), Manifest(keyword_strategy="given", files=files))


def test_a_stored_vector_keeps_its_direction(points, stored):
    found = opened(stored).of(np.arange(SIZE, dtype=np.uint32))
    assert found.dtype == np.float32
    assert np.linalg.norm(found, axis=1) == pytest.approx(1, abs=1e-5)
    assert (found * points).sum(axis=1).min() > 0.9999


@pytest.mark.parametrize(("count", "end"), [(20, SIZE), (20, 700), (20, 5), (3, 1), (3, 0), (0, 9)])
def test_exact_search_gives_the_best_cosines_below_the_end(stored, count, end):
    units = stored / np.linalg.norm(stored.astype(float), axis=1, keepdims=True)
    cosines = units[:end] @ units[-1]
    expected = np.argsort(-cosines)[:count]
    found = opened(stored).nearest(units[-1].astype(np.float32), count, end)
    assert found.numbers.tolist() == expected.tolist()
    assert found.values == pytest.approx(cosines[expected], abs=1e-5)


def test_the_earlier_of_equal_papers_comes_first(points, stored):
    found = opened(stored[[1, 0, 0, 1, 0]]).nearest(points[0], 2, 5)
    assert found.numbers.tolist() == [1, 2]


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("end", [SIZE, 1_200, 400, 101])
def test_the_index_finds_what_exact_search_does_in_any_past(points, stored, index, end):
    indexed, exact = opened(stored, index), opened(stored)
    with ThreadPoolExecutor(4) as pool:
        lists = list(pool.map(lambda it: indexed.nearest(it, 10, end).numbers, points[-40:]))
    assert all(len(set(found)) == 10 and found.max() < end for found in lists)
    expected = [exact.nearest(point, 10, end).numbers for point in points[-40:]]
    assert np.mean([np.isin(*pair) for pair in zip(expected, lists, strict=True)]) > 0.95


@pytest.mark.usefixtures("small_limits")
def test_a_past_is_searched_though_all_the_nearest_papers_came_later(points, stored):
    by_cosine = stored[np.argsort(points @ points[0])]
    found = opened(by_cosine, build_index(by_cosine)).nearest(points[0], 10, 1_500)
    assert (
        found.numbers.tolist() == opened(by_cosine).nearest(points[0], 10, 1_500).numbers.tolist()
    )


@pytest.mark.usefixtures("small_limits")
def test_a_damaged_index_is_an_error(points, stored, index):
    vectors = opened(stored, damaged := index.copy())
    damaged[-5_000:] = 0xFF
    with pytest.raises(CorpusError, match="citewalk embed"):
        vectors.nearest(points[0], 10, SIZE)


def test_the_encoders_library_loads_after_the_index_has():
    program = (
        "from citewalk.corpus.vectors import index_class; index_class();"
        "from citewalk.text.encoder import import_onnxruntime; import_onnxruntime()"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
