"""Searches that score only their best matches, against scoring every match."""

import random

import msgspec
import numpy as np
import pytest

import citewalk
from citewalk import _native
from citewalk.core import limits
from citewalk.corpus.arrays import NONE, Sparse, numbers
from citewalk.corpus.store import Corpus
from citewalk.corpus.text import matches
from citewalk.corpus.view import View
from citewalk.methods.fusion import context_signals
from citewalk.operations import cite, recent_drafts, recommend
from tests.support.corpora import import_papers
from tests.support.literature import as_query, random_literature

PAPERS, CONTEXTS = random_literature(seed=2, count=900, citing=200)
for _number, _paper in enumerate(PAPERS):
    _paper |= {"year": 1990 + _number // 30, "venue": "Ponds", "authors": [f"Ada M{_number % 40}"]}
PAPERS += [it | {"id": f"pre{it['id']}", "venue": "arXiv"} for it in PAPERS[::3]]
OPTIONS = [
    {},
    {"k": 120},
    {"min_year": 2017},
    {"max_year": 1990},
    {"exclude": [it["id"] for it in PAPERS[:600]]},
    {"seeds": [it["id"] for it in PAPERS[:80]]},
    {"diversity": 0.5},
]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pruning") / "corpus"
    import_papers(folder, PAPERS, CONTEXTS)
    assert Corpus(folder).open().has_versions
    return folder


@pytest.fixture(autouse=True)
def pruning(monkeypatch):
    monkeypatch.setattr(matches, "FEW_POSTINGS", 0)
    monkeypatch.setattr(matches, "POSTINGS_A_LOOKUP", 0)
    monkeypatch.setattr(context_signals, "CITERS_KEPT", 60)


def assert_same_unpruned(monkeypatch, ask):
    def answer():
        recent_drafts.forget()
        return msgspec.to_builtins(ask())

    pruned = answer()
    monkeypatch.setattr(matches, "FEW_POSTINGS", np.inf)
    assert pruned == answer()


@pytest.mark.parametrize("options", OPTIONS, ids=lambda it: "".join(it))
@pytest.mark.parametrize("method", ["bm25", "context-fusion"])
def test_a_sentence_gets_the_same_answer(corpus, monkeypatch, method, options):
    engine, rows = citewalk.open(corpus), CONTEXTS[::2000]
    texts = [*map(as_query, rows), f"{PAPERS[0]['title'].split()[0]} [?]"]
    drafts = [{}, {"abstract": PAPERS[800]["abstract"]}]
    assert_same_unpruned(
        monkeypatch,
        lambda: [engine.cite(it, method, **options, **draft) for it in texts for draft in drafts],
    )


@pytest.mark.parametrize("options", [*OPTIONS, {"as_of": "p801"}], ids=lambda it: "".join(it))
@pytest.mark.parametrize("method", ["text-bm25", "fusion"])
def test_a_text_gets_the_same_answer(corpus, monkeypatch, method, options):
    engine, texts = citewalk.open(corpus), [PAPERS[750]["abstract"], PAPERS[3]["title"]]
    assert_same_unpruned(
        monkeypatch, lambda: [engine.recommend(method=method, about=it, **options) for it in texts]
    )


@pytest.mark.parametrize("seed", range(40))
def test_any_view_and_filter_has_the_same_best(corpus, seed):
    rng, snapshot = random.Random(seed), Corpus(corpus).open()
    end, k, step = rng.randint(1, snapshot.size), rng.randint(1, 40), rng.choice([1, 2, 50])
    view = View(snapshot, end, numbers(sorted(rng.sample(range(end), rng.randint(0, end // 9)))))
    terms = numbers(rng.sample(range(snapshot.text.texts.term_count), rng.randint(1, 30)))
    asked = Sparse(terms, np.array([rng.uniform(0.1, 3) for _ in terms]))
    whole = snapshot.text.content.bm25(asked, 1.2, 0.75)
    whole = whole.where(view.has(whole.numbers))
    only, share = np.arange(snapshot.size) % step == 0, rng.choice([0, 0.3, 0.7])

    def keep(scores):
        return scores.where(only[scores.numbers])

    def top(scores):
        return [it.tolist() for it in _native.top(scores, k, NONE)]

    search = view.matches(asked, 1.2, 0.75)
    close = whole.where(whole.values > share * whole.values.max(initial=0))
    assert top(search.leading_among(k, only, share)) == top(keep(close))
    assert top(keep(search.leading(k, keep))) == top(keep(whole))
    some = view.papers()[::-7].copy()
    assert np.array_equal(search.at(some), whole.at(some))


@pytest.mark.parametrize("method", ["bm25", "context-fusion"])
def test_a_sentence_says_when_the_work_limit_cut_it_short(corpus, monkeypatch, method):
    engine, text = citewalk.open(corpus), as_query(CONTEXTS[0])
    assert cite.CUT_SHORT not in engine.cite(text, method).placeholders[0].notices
    monkeypatch.setattr(limits, "ENTRIES_A_STEP", 200)
    [cut] = engine.cite(text, method).placeholders
    assert cite.CUT_SHORT in cut.notices
    assert cut.papers


def test_exact_mode_lifts_the_limit_on_a_text(corpus, monkeypatch):
    engine, asked = citewalk.open(corpus), {"method": "text-bm25", "about": PAPERS[750]["abstract"]}
    whole = engine.recommend(**asked)
    monkeypatch.setattr(limits, "ENTRIES_A_STEP", 100)
    cut = engine.recommend(**asked)
    assert recommend.CUT_SHORT in cut.notices
    assert cut.papers
    assert engine.recommend(**asked, exact=True) == whole
