import numpy as np
import pytest
from scipy import stats

from citewalk.evaluation.measures import estimates, paired_tests


def test_intervals_match_scipy_and_pass_over_queries_without_a_value():
    values = np.random.default_rng(0).random(30)
    found = estimates({"some": np.append(values, np.nan), "none": np.full(3, np.nan)})
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert list(found) == ["some"]
    assert (found["some"].low, found["some"].high) == pytest.approx(tuple(interval))
    assert found["some"].queries == 30


def test_paired_tests_match_scipy_with_holms_correction():
    rng = np.random.default_rng(0)
    values = {name: rng.random(40) + lead for name, lead in {"a": 0, "b": 0.1, "c": 0.3}.items()}
    tests = sorted(paired_tests(values), key=lambda test: test.p)
    raw = [stats.ttest_rel(values[test.first], values[test.second]).pvalue for test in tests]
    assert [test.p for test in tests] == pytest.approx(raw)
    holm = [3 * raw[0], max(3 * raw[0], 2 * raw[1]), max(3 * raw[0], 2 * raw[1], raw[2])]
    assert [test.p_holm for test in tests] == pytest.approx(holm)


def test_equal_methods_are_not_told_apart():
    [test] = paired_tests({"a": np.array([0.0, 1.0]), "b": np.array([0.0, 1.0])})
    assert (test.difference, test.p, test.p_holm) == (0, 1, 1)
