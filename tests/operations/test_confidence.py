"""The confidence of suggestions for a gap, and weak lists."""

import json
import tarfile
from pathlib import Path

import pytest

import citewalk
from citewalk.corpus.arrays import numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.methods.fusion.context_confidence import coverage
from citewalk.methods.fusion.model import bundled_model
from citewalk.operations.messages.cite import WEAK
from tests.support.corpora import snapshot_for
from tests.support.literature import as_query
from tests.support.processes import cli

ON_TOPIC = "Hirsch proposed the h-index [?] to quantify an individual's research output."
OFF_TOPIC = "Tree frogs croak at night to attract mates in tropical forests [?]."


@pytest.mark.parametrize("method", ["context-fusion", "bm25"])
def test_a_claim_from_another_field_gets_a_weak_list(method):
    [good], [bad] = (citewalk.open().cite(it, method).placeholders for it in (ON_TOPIC, OFF_TOPIC))
    assert (good.weak, good.notices) == (False, [])
    assert (bad.weak, bad.notices) == (True, [WEAK])
    assert good.papers[0].confidence > bad.papers[0].confidence


@pytest.mark.parametrize("method", ["context-fusion", "bm25", "rocchio", "naive-bayes"])
def test_confidence_follows_the_order_whatever_the_length(text_corpus, literature, method):
    engine, text = citewalk.open(text_corpus), as_query(literature[1][0])
    params = {"common_words": 9} if method == "naive-bayes" else {}
    [long], [short] = (engine.cite(text, method, k, params=params).placeholders for k in (20, 1))
    confidences = [paper.confidence for paper in long.papers]
    assert confidences == sorted(confidences, reverse=True)
    assert 0 <= confidences[-1] < confidences[0] <= 1
    assert (short.papers[0].confidence, short.weak) == (confidences[0], long.weak)


def test_a_filter_that_drops_the_likely_papers_makes_no_other_likelier():
    engine = citewalk.open()
    [whole], [old] = (engine.cite(ON_TOPIC, k=50, max_year=it).placeholders for it in (None, 2000))
    assert old.weak
    assert old.papers[0].confidence < whole.papers[5].confidence


def test_the_table_marks_a_weak_list_and_the_advice_comes_once(tmp_path):
    (draft := tmp_path / "draft.md").write_text(
        "\n\n".join(["# Notes", ON_TOPIC, *[OFF_TOPIC] * 2])
    )
    done = cli("cite", draft, "-k", 1)
    assert done.stdout.count("Confidence") == 3
    assert done.stdout.count("Weak list") == 2
    assert done.stderr.count(WEAK) == 1
    assert f"Lines 5, 7: {WEAK}" in done.stderr


def test_a_released_model_gets_a_confidence(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "released/corpus.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    found = citewalk.open(tmp_path).cite("Earlier work on bonak and dutok [?] shows this.")
    assert found.model.startswith("trained")
    assert all(0 <= paper.confidence <= 1 for paper in found.placeholders[0].papers)


def test_a_damaged_calibrator_is_refused(tmp_path):
    snapshot = snapshot_for(tmp_path, [{"id": "a", "title": "Frogs"}])
    model = json.loads(bundled_model("context-fusion").content)
    model["calibrator"]["this_paper"]["unheard of"] = 1
    Corpus(tmp_path).set_models(snapshot, {"context-fusion": json.dumps(model).encode()})
    with pytest.raises(citewalk.CorpusError, match="`citewalk train`"):
        citewalk.open(tmp_path).cite("frogs")


def test_coverage_counts_the_references_that_would_be_known_anyway(tmp_path):
    outside = [f"doi:10.1000/{number}" for number in range(70)]
    papers = [
        {"id": "twice"},
        {"id": "once"},
        {"id": "described", "abstract": "It has an abstract."},
        {"id": "a", "references": ["twice", "once", "described", "doi:10.1000/outside"]},
        {"id": "b", "references": ["twice", *outside]},
    ]
    snapshot = snapshot_for(tmp_path, papers)
    found = coverage(View.present(snapshot), numbers(find_papers(snapshot, ["twice"])))
    # Three of the 75 references, and half of the prior's twenty.
    assert found == pytest.approx((3 + 10) / (75 + 20))
    found = coverage(View.present(snapshot), numbers(find_papers(snapshot, ["once"])))
    # A list of four must have been cut to what the corpus holds, so it counts as a usual one.
    assert found == pytest.approx((2 + 10) / (35 + 20))
