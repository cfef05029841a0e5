"""The context methods against scikit-learn, bm25s and dense arithmetic."""

from collections import Counter
from itertools import pairwise

import bm25s
import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.methods.context import naive_bayes
from citewalk.methods.registry import all_methods
from tests.support import oracle
from tests.support.literature import as_query, parts, random_literature

RULES = {"common_words": 20, "min_count": 12}
_, UNSEEN = random_literature(seed=1)


def scores(corpus, text, method, **options):
    [found] = citewalk.open(corpus).cite(text, method, 1000, **options).placeholders
    return {paper.id: paper.score for paper in found.papers}


def own_words(paper):
    return f"{paper['title']} {paper.get('abstract', '')}".split()


def window(row):
    return [word for part in parts(row) for word in part]


def sentence(row):
    return parts(row)[1] + parts(row)[2]


def bigrams(row):
    return [" ".join(pair) for part in parts(row) for pair in pairwise(part)]


class Bayes:
    """The paper's method, with a MultinomialNB for each stage."""

    def __init__(self, papers, contexts):
        self.papers, self.contexts = {paper["id"]: paper for paper in papers}, contexts
        documents = {name: own_words(paper) for name, paper in self.papers.items()}
        for row in {(it["citing"], it["text"]): it for it in contexts}.values():
            documents[row["citing"]] += window(row)
        counts = Counter(word for words in documents.values() for word in words)
        by_count = sorted(counts, key=lambda word: (-counts[word], word))
        self.words = [
            it for it in by_count[RULES["common_words"] :] if counts[it] >= RULES["min_count"]
        ]
        spread = Counter(word for words in documents.values() for word in set(words))
        self.idf = {word: np.log(len(documents) / spread[word]) for word in self.words}

    def joint(self, features_of, vocabulary, asked):
        counter = CountVectorizer(analyzer=list, vocabulary=vocabulary)
        examples = counter.transform(map(features_of, self.contexts))
        model = MultinomialNB(alpha=1).fit(examples, [row["cited"] for row in self.contexts])
        query = counter.transform([asked])
        admitted = (query @ model.feature_count_.T)[0] > 0
        joint = dict(zip(model.classes_, model.predict_joint_log_proba(query)[0], strict=True))
        return joint, set(model.classes_[admitted])

    def global_stage(self, words, m, size):
        counts = Counter(word for word in words if word in self.idf)
        top = sorted(counts, key=lambda word: (-counts[word] * self.idf[word], word))[:m]
        asked = [word for word in words if word in top]
        joint, admitted = self.joint(
            lambda it: own_words(self.papers[it["citing"]]), self.words, asked
        )
        return {name: joint[name] for name in sorted(admitted, key=joint.get, reverse=True)[:size]}


@pytest.fixture(scope="module")
def bayes(literature):
    return Bayes(*literature)


def test_every_context_method_is_tested_here():
    assert set(all_methods("passage")) - {"context-fusion"} == {"bm25", "naive-bayes", "rocchio"}


@pytest.mark.parametrize(("m", "size"), [(1, 1000), (5, 20), (50, 1000)])
def test_both_stages_match_multinomial_nb(text_corpus, bayes, m, size):
    row, draft = UNSEEN[m], [word for row in UNSEEN[:6] for word in window(row)]
    expected = bayes.global_stage(draft, m, size)
    snapshot, params = Corpus(text_corpus).open(), naive_bayes.BayesParams(m=m, l=size, **RULES)
    counts = View.present(snapshot).bayes
    kept = naive_bayes.global_stage(counts, naive_bayes.top_words(counts, draft, params), params)
    assert dict(zip(snapshot.ids.take(kept.numbers), kept.values, strict=True)) == pytest.approx(
        expected
    )

    local, _ = bayes.joint(window, bayes.words, window(row))
    options = {"abstract": " ".join(draft), "params": RULES | {"m": m, "l": size}}
    found = scores(text_corpus, as_query(row), "naive-bayes", **options)
    assert found == pytest.approx({name: local[name] for name in expected})


def test_without_a_global_context_every_class_is_ranked_and_bigrams_count(text_corpus, bayes):
    counts = Counter(pair for row in bayes.contexts for pair in bigrams(row))
    vocabulary = bayes.words + [pair for pair in counts if counts[pair] >= 3]
    for row in bayes.contexts[:3]:
        expected, _ = bayes.joint(
            lambda it: window(it) + bigrams(it), vocabulary, window(row) + bigrams(row)
        )
        found = scores(text_corpus, as_query(row), "naive-bayes", params=RULES | {"ngrams": 2})
        assert found == pytest.approx(expected)


def test_bm25_matches_bm25s(text_corpus, literature):
    papers, contexts = literature
    documents = {paper["id"]: paper["title"].split() + own_words(paper) for paper in papers}
    for row in contexts:
        documents[row["cited"]] += sentence(row)
    peer = bm25s.BM25(k1=2, b=0.5, method="lucene")
    peer.index(list(documents.values()), show_progress=False)
    for row in UNSEEN[:3]:
        groups = [(sentence(row), 1), (parts(row)[1][-6:], 1), (parts(row)[0] + parts(row)[3], 0.2)]
        totals = sum(weight * peer.get_scores(list(set(words))) for words, weight in groups)
        expected = {name: total for name, total in zip(documents, totals, strict=True) if total}
        assert scores(text_corpus, as_query(row), "bm25") == pytest.approx(expected, rel=1e-4)


def test_rocchio_is_the_cosine_to_each_centroid(text_corpus, literature):
    _, contexts = literature
    counter = CountVectorizer(analyzer=list)
    counts = counter.fit_transform(map(sentence, contexts)).toarray()
    idf = np.log((len(contexts) + 1) / ((counts > 0).sum(axis=0) + 0.5))
    vectors, labels = normalize(counts * idf), np.array([row["cited"] for row in contexts])
    [query] = normalize(counter.transform([sentence(UNSEEN[0])]).toarray() * idf)
    cosines = {it: normalize([vectors[labels == it].mean(axis=0)])[0] @ query for it in set(labels)}
    expected = {name: cosine for name, cosine in cosines.items() if cosine}
    assert scores(text_corpus, as_query(UNSEEN[0]), "rocchio") == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("exact", [True, False])
def test_walks_can_weight_links_by_mentions(text_corpus, literature, exact):
    papers, contexts = literature
    names = [paper["id"] for paper in papers]
    mentions = np.zeros((len(names), len(names)))
    for row in contexts:
        mentions[names.index(row["citing"]), names.index(row["cited"])] += 1
    expected = oracle.walk(
        0.85 * oracle.by_column(mentions + mentions.T), 0.15 * np.eye(len(names))[0]
    )
    found = citewalk.open(text_corpus).recommend(
        "p0", "paperrank", exact=exact, params={"mentions": 1}
    )
    assert [paper.score for paper in found.papers] == pytest.approx(
        [expected[names.index(paper.id)] for paper in found.papers], rel=1e-6 if exact else 0.03
    )
