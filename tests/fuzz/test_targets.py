"""Each target on a few seeded mutations, with no need of a fuzzer."""

import random

import pytest

from tests.fuzz.mutations import mutated
from tests.fuzz.targets import TARGETS, target

SLOW_TARGET_RUNS = {
    "arrays": 25,
    "import": 1,
    "native": 10,
    "contexts": 10,
    "archives": 60,
    "manifest": 60,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", TARGETS)
def test_mutated_input_is_read_or_refused(name, folder):
    fuzzed, rng = target(name, folder), random.Random(0)
    seeds = fuzzed.seeds
    inputs = [
        mutated(rng, rng.choice(seeds), seeds) for _ in range(SLOW_TARGET_RUNS.get(name, 200))
    ]
    # Any other exception fails the test. If all were refused, the seeds would have gone stale.
    assert sum(map(fuzzed.accepts, [seeds[0], *inputs])) > 0
