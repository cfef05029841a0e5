"""References to works that the corpus lacks."""

import pytest

import citewalk
from tests.support.corpora import engine_for, ids, import_papers

PAPERS = [
    {"id": "seed", "year": 2000, "references": ["W1", "W2", "10.1234/A<b>"]},
    {"id": "twin", "year": 2001, "references": ["W1", "W2", "doi:10.1234/a<b>"]},
    {"id": "cousin", "year": 2002, "references": ["W1", "W3", "10.1234/a<b>"]},
    {"id": "late", "year": 2003, "references": ["W1", "W3"]},
    {"id": "stranger", "year": 2003, "references": ["W3"]},
]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return engine_for(tmp_path_factory.mktemp("outside") / "corpus", PAPERS)


@pytest.mark.parametrize("method", ["cocoupling", "fusion"])
def test_they_couple_papers_that_have_no_other_tie(engine, method):
    reasons = {paper.id: paper.reasons for paper in engine.recommend("seed", method).papers}
    assert reasons.keys() == {"twin", "cousin", "late"}
    assert any(it.startswith("shares 3 references with your ") for it in reasons["twin"])


def test_the_most_cited_are_named(engine):
    def named(**options):
        outside = engine.recommend("seed", "cocoupling", **options).outside
        return [(it.url, it.citing_seeds, it.citing_results) for it in outside]

    doi = ("https://doi.org/10.1234/a%3Cb%3E", 1, 2)
    assert named() == [("https://openalex.org/W1", 1, 3), doi]
    assert named(exclude=["W1"]) == [doi]
    assert named(as_of="cousin") == []


def test_one_that_is_appended_is_recommended_instead(tmp_path):
    import_papers(tmp_path / "corpus", PAPERS)
    import_papers(tmp_path / "corpus", [{"id": "W1", "year": 1990}], append=True)
    answer = citewalk.open(tmp_path / "corpus").recommend("seed")
    assert "W1" in ids(answer)
    assert [it.id for it in answer.outside] == ["doi:10.1234/a<b>"]
