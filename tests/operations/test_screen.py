"""What to read next, and when to stop."""

import pytest

from citewalk import InvalidInputError, NotFoundError
from citewalk.methods.screening import candidates
from citewalk.operations import screen
from citewalk.operations.messages.screen import ScreenRequest
from citewalk.operations.screen_decisions import Decisions
from tests.support.corpora import engine_for, ids

VERSION = {"title": "Circadian clocks of migrating reindeer herds", "authors": ["Ida Berg"]}
PAPERS = [
    {"id": "trial", "title": "Melatonin for insomnia", "authors": ["Ann Lee"], "year": 2000}
    | {"references": ["10.1234/outside"], "doi": "10.1234/trial"},
    {"id": "mice", "title": "Melatonin in mice", "year": 2000},
    {"id": "more-mice", "title": "Melatonin and ageing mice", "year": 2000},
    {"id": "adults", "title": "Melatonin and adult insomnia", "year": 2000},
    {"id": "coupled", "title": "Night shifts", "year": 2000, "references": ["10.1234/outside"]},
    {"id": "citing", "title": "Jet lag", "year": 2000, "references": ["trial"]},
    {"id": "other", "title": "Volcanic soils", "year": 2000},
    {"id": "bare"},
    {"id": "preprint", "year": 2000, "arxiv": "2001.00001", "type": "preprint"} | VERSION,
    {"id": "published", "year": 2000, "doi": "10.1234/reindeer", "venue": "Rangifer"} | VERSION,
]
WORKS = {it["id"] for it in PAPERS} - {"preprint"}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return engine_for(tmp_path_factory.mktemp("screen") / "corpus", PAPERS)


def test_it_learns_from_words_references_and_citers_and_says_so(small):
    result = small.screen(["https://doi.org/10.1234/TRIAL"], ["mice"])
    assert ids(result)[0] == "adults"
    assert ids(result).index("other") > max(map(ids(result).index, ["coupled", "citing"]))
    reasons = {it.id: it.reasons for it in result.papers}
    assert reasons["adults"] == ["shares words with included papers: insomnia, melatonin"]
    assert reasons["coupled"] == ["shares 1 reference with included papers"]
    assert reasons["citing"] == ["cites 1 included paper: Lee 2000"]
    assert reasons["bare"] == ["nothing in its words or links speaks for it"]


def test_an_exclusion_lowers_the_papers_like_it(small):
    pool = ["more-mice", "adults"]
    assert ids(small.screen(excluded="mice", about="melatonin", pool=pool))[0] == "adults"
    assert ids(small.screen(excluded="trial", about="melatonin", pool=pool))[0] == "more-mice"


def test_it_starts_from_a_topic_or_from_nothing(small):
    [paper] = small.screen(about="the soil of a volcanic island", k=1).papers
    assert (paper.id, paper.matched_words) == ("other", ["soils", "volcanic"])
    result = small.screen(about="zebras", k=1)
    assert ids(result) == ["trial"]
    assert ["zebras" in result.notices[0], "most cited" in result.notices[1]] == [True, True]


@pytest.mark.parametrize("scored_whole", [screen.MOST_SCORED_WHOLE, 0])
def test_every_work_is_listed_once(small, monkeypatch, scored_whole):
    monkeypatch.setattr(screen, "MOST_SCORED_WHOLE", scored_whole)
    excluded = []
    while (result := small.screen("trial", excluded, k=1)).papers:
        assert result.remaining == len(WORKS) - 1 - len(excluded)
        excluded += ids(result)
    assert sorted(excluded) == sorted(WORKS - {"trial"})


def test_a_large_corpus_is_scored_around_the_included_papers(small, monkeypatch):
    monkeypatch.setattr(screen, "MOST_SCORED_WHOLE", 0)
    monkeypatch.setattr(candidates, "FROM_EACH_SOURCE", 1)
    assert set(ids(small.screen("trial", "mice", k=3))) == {"adults", "coupled", "citing"}
    assert ids(small.screen(about="volcanic soil", k=1)) == ["other"]


@pytest.mark.parametrize("decision", ["included", "excluded", "skipped"])
@pytest.mark.parametrize("version", ["preprint", "published"])
def test_a_decided_work_is_listed_in_no_version(small, decision, version):
    result = small.screen(about="reindeer", **{decision: [version]})
    assert set(ids(result)) == WORKS - {"published"}


def test_a_pool_limits_the_list_to_the_versions_that_it_names(small):
    result = small.screen("trial", pool=["preprint", "other", "trial", "absent"])
    assert (set(ids(result)), result.remaining) == ({"preprint", "other"}, 2)
    assert result.notices == ["In the pool, but not in the corpus: 'absent'."]


def test_the_order_of_the_decisions_does_not_change_the_list(engine):
    included, excluded = ["p1", "p2", "p3"], ["p4", "p5", "p6"]
    assert engine.screen(included, excluded) == engine.screen(included[::-1], excluded[::-1] * 2)


def test_an_inclusion_overrules_an_exclusion(small):
    result = small.screen("preprint", "published")
    assert result.papers == small.screen("published").papers
    assert "Both included and excluded" in result.notices[0]


def test_one_screening_table_gives_both_decisions(small, tmp_path):
    table = tmp_path / "labels.csv"
    table.write_text("doi,included\n10.1234/trial,1\n10.1234/reindeer,0\n")
    assert small.screen(table, table).papers == small.screen("trial", "published").papers
    table.write_text("doi,included\n10.1234/trial,1\n")
    assert small.screen(table, table).papers == small.screen("trial").papers


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"included": "absent"}, NotFoundError),
        ({"included": "trial", "pool": ["absent"]}, NotFoundError),
        ({"pool": []}, InvalidInputError),
        ({"k": 0}, InvalidInputError),
        ({"recall": 95}, InvalidInputError),
        ({"confidence": float("nan")}, InvalidInputError),
        ({"order": ["x" * 2000]}, InvalidInputError),
    ],
)
def test_bad_requests_are_refused(small, options, error):
    with pytest.raises(error):
        small.screen(**options)


def test_stopping_counts_the_records_of_the_pool(engine):
    pool = [f"p{number}" for number in range(100)]

    def after(read, **options):
        order = ["p300", *pool[:read]]
        return engine.screen(order[:11], order[11:], pool=pool, order=order, **options).stopping

    # One missed record would break the target, and it is equally likely to be any of the last 90.
    early = after(40)
    assert (early.applies, early.can_stop, early.more_needed) == (True, False, 56)
    assert early.p_value == pytest.approx(60 / 90)
    assert "about 56 more irrelevant records" in early.message
    assert after(40, skipped=pool[40:]) == early
    assert [after(read).can_stop for read in (95, 96)] == [False, True]
    assert after(96).message.startswith("Stopping is defensible")
    assert after(80, recall=0.8, confidence=0.9).can_stop
    assert after(100).message == "Every record has been screened."


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"included": "trial", "order": ["mice"]}, "closed set"),
        ({"included": "trial", "closed": True}, "order"),
        ({"closed": True, "order": ["mice"]}, "no record has been included"),
    ],
)
def test_stopping_says_when_it_does_not_apply(small, options, why):
    stopping = small.screen(excluded="mice", **options).stopping
    assert (stopping.applies, stopping.can_stop, stopping.p_value) == (False, False, None)
    assert why in stopping.message


def test_an_unknown_paper_in_the_order_is_reported(small):
    [notice] = small.screen("trial", "mice", closed=True, order=["mice", "absent"]).notices
    assert notice.endswith("left out of the stopping test: 'absent'.")


def test_a_long_list_of_unknown_dois_is_not_read_past_the_deadline(small):
    class Expiring:
        checks = 0

        def check(self):
            self.checks += 1
            if self.checks > 3:
                raise TimeoutError

    request = ScreenRequest(order=[f"10.1234/absent{n}" for n in range(5_000)])
    with pytest.raises(TimeoutError):
        Decisions.read(small._snapshot, request, Expiring())
