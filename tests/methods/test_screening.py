"""The screening classifier against scikit-learn, and the stopping test against SciPy."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import hypergeom
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from citewalk.corpus.arrays import NONE, Sparse
from citewalk.methods.screening import classifier, features, stopping
from tests.support.corpora import snapshot_for

WORDS = [f"w{number}" for number in range(40)]


def test_scores_equal_those_of_scikit_learn(tmp_path):
    rng, names = random.Random(0), [f"p{number:02}" for number in range(60)]
    titles = [rng.choices(WORDS, k=4) for _ in names]
    abstracts = [rng.choices(WORDS, k=rng.choice([0, 30])) for _ in names]
    outside = [f"10.1234/out{number}" for number in range(50)]
    cited = [rng.sample(names[:at] + outside, rng.randrange(6)) for at in range(len(names))]
    papers = [
        {"id": name, "title": " ".join(title), "abstract": " ".join(text), "references": refs}
        for name, title, text, refs in zip(names, titles, abstracts, cited, strict=True)
    ]
    snapshot = snapshot_for(tmp_path / "corpus", [it | {"year": 2000} for it in papers])
    citers = [[it["id"] for it in papers if name in it["references"]] for name in names]
    words = [
        [*title, *text, *map(" ".join, [*pairwise(title), *pairwise(text)])]
        for title, text in zip(titles, abstracts, strict=True)
    ]
    links = [
        [it, *(set(a) & set(names)), *b] for it, a, b in zip(names, cited, citers, strict=True)
    ]
    tf_idf = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform
    blocks = [tf_idf(it) * features.LINK_WEIGHT**0.5 for it in (cited, citers, links)]
    year_and_intercept = np.full((60, 1), (1 + features.YEAR_WEIGHT) ** 0.5)
    columns = sparse.hstack([tf_idf(words), *blocks, year_and_intercept]).toarray()
    labels = np.array([1] * 5 + [-1] * 25)
    shares = np.where(labels > 0, classifier.INCLUDED_TO_EXCLUDED / 5, 1 / 25)
    oracle = Ridge(alpha=1 / (2 * classifier.COST), fit_intercept=False)
    expected = oracle.fit(columns[:30], labels, shares / shares.mean()).predict(columns[30:])

    works = np.arange(60, dtype=np.uint32)
    own = features.features_of(snapshot, works)
    scores = own.matrix[30:] @ classifier.learn(own, works[:5], works[5:30], Sparse.ones(NONE))
    assert scores - scores.mean() == pytest.approx(expected - expected.mean(), abs=1e-3)


def published_p_value(relevant, found, unread, recall):
    """The paper's definition, over every run of last records."""
    least = 1
    for length in range(1, len(relevant) + 1):
        hits = relevant[-length:].sum()
        wanted = math.floor(found / recall + 1e-9) + 1 - (found - hits)
        if wanted > unread + hits:
            return 0
        least = min(least, hypergeom.cdf(hits, unread + length, wanted, length))
    return least


@pytest.mark.parametrize("recall", [0.5, 0.8, 0.95, 1])
@pytest.mark.parametrize("unread", [0, 2, 30, 400])
def test_the_p_value_is_the_published_one(recall, unread):
    relevant = np.random.default_rng(unread).random(120) < np.linspace(0.9, -0.4, 120)
    found = int(relevant.sum()) + 2
    assert stopping.p_value(relevant, found, unread, recall) == pytest.approx(
        published_p_value(relevant, found, unread, recall), abs=1e-9
    )


def test_with_many_hits_the_p_value_is_never_less_than_the_published_one():
    relevant = np.random.default_rng(0).random(500) < np.linspace(1.2, 0, 500)
    arguments = relevant, int(relevant.sum()), 100, 0.9
    assert stopping.p_value(*arguments) >= published_p_value(*arguments) - 1e-9


def test_the_records_needed_are_the_fewest_that_suffice():
    relevant = np.array([True] * 40 + [False] * 20)
    more = stopping.more_needed(relevant, 40, 300, 0.95, 0.05)
    before, after = (
        published_p_value(np.pad(relevant, (0, it)), 40, 300 - it, 0.95) for it in (more - 1, more)
    )
    assert after < 0.05 <= before
