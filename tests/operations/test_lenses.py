import re
from statistics import mean, median

import pytest

import citewalk
from citewalk.operations.ranking.lenses import LENSES
from tests.support.corpora import engine_for, ids
from tests.support.literature import as_query
from tests.support.processes import cli
from tests.support.topics import topical_papers


@pytest.fixture(scope="module")
def seeds(papers):
    return [paper["id"] for paper in papers[150:250:5] if paper["year"]]


def citations(papers, found):
    return mean(sum(name in it["references"] for it in papers) for name in ids(found))


def test_each_lens_keeps_its_promise(engine, papers, seeds):
    lists = {found.lens: found for found in engine.compare(seeds, lenses=LENSES).lists}
    assert list(lists) == list(LENSES)
    assert all(len(found.papers) == 20 for found in lists.values())
    assert lists["best"].papers == engine.recommend(seeds).papers
    assert lists["surprising"].papers == engine.recommend(seeds, "logavk").papers
    assert {paper.year for paper in lists["recent"].papers} <= {1997, 1998, 1999}
    middle = median(paper["year"] for paper in papers if paper["id"] in seeds)
    assert all(paper.year <= middle + 0.5 for paper in lists["foundational"].papers)
    assert citations(papers, lists["foundational"]) > citations(papers, lists["best"])


@pytest.mark.parametrize(("count", "most"), [(8, 0), (9, 1), (18, 2)])
def test_the_non_obvious_lens_allows_a_link_for_nine_seeds(engine, seeds, count, most):
    found = engine.recommend(seeds[:count], k=100, lens="non-obvious")
    assert max(paper.links for paper in found.papers) == most


def test_lenses_go_through_a_gateway_and_the_command_line(services, corpus, engine, seeds):
    options = {
        "lenses": ["recent", "surprising"],
        "unlike": ["p9"],
        "diversity": 0.5,
        "novelty": 0.2,
    }
    with citewalk.connect(services.serve("--corpus", corpus).address) as client:
        assert client.compare(seeds, ["cf"], **options) == engine.compare(seeds, ["cf"], **options)
        with pytest.raises(citewalk.InvalidInputError, match="Did you mean non-obvious"):
            client.recommend(seeds, lens="nonobvious")
    printed = cli("recommend", "p1", "--corpus", corpus, "--lens", "best,non-obvious").stdout
    assert re.search(
        r"non-obvious \(fusion\).* model bundled-(.|\n)*Why: no citation link", printed
    )


@pytest.fixture(scope="module")
def two_topics(tmp_path_factory):
    """Both topics are cited with the seed, and frogs a little more."""
    papers = [{"id": "seed", "title": "Survey of calls", "year": 2000}]
    for topic, count in (("frogs", 6), ("whales", 4)):
        names = [f"{topic}{number}" for number in range(6)]
        papers += [
            {"id": it, "title": f"{topic} calls", "authors": [topic], "year": 2000} for it in names
        ]
        papers += [{"id": f"on {topic} {n}", "references": ["seed", *names]} for n in range(count)]
    return engine_for(tmp_path_factory.mktemp("topics") / "corpus", papers)


def test_diversity_negative_seeds_and_novelty(two_topics):
    def topics(**options):
        return {name[:-1] for name in ids(two_topics.recommend("seed", "cocitation", 3, **options))}

    assert topics() == {"frogs"}
    assert topics(diversity=0.5) == {"frogs", "whales"}
    assert topics(unlike=["frogs0"]) == {"whales"}


def test_novelty_favours_the_less_cited(engine, papers, seeds, text_corpus, literature):
    usual, novel = (engine.recommend(seeds, novelty=novelty) for novelty in (0, 1))
    assert citations(papers, novel) < citations(papers, usual)

    text, writer = as_query(literature[1][0]), citewalk.open(text_corpus)
    usual, novel, varied = (
        writer.cite(text, **options).placeholders[0]
        for options in ({}, {"novelty": 1}, {"diversity": 1})
    )
    assert citations(literature[0], novel) < citations(literature[0], usual)
    assert ids(varied) != ids(usual)


def test_known_references_guide_a_sentence_and_are_not_suggested(two_topics):
    for topic in ("frogs", "whales"):
        [place] = two_topics.cite("Animal calls [?] vary.", seeds=[f"{topic}0"], k=3).placeholders
        assert {name[:-1] for name in ids(place) if name != "seed"} == {topic}
        assert f"{topic}0" not in ids(place)
        assert any("cited with your references" in it for it in place.papers[0].reasons)


def test_a_mistyped_year_does_not_move_today(tmp_path):
    papers = [
        {"id": "old", "year": 1990},
        {"id": "new", "year": 2020, "references": ["old"]},
        {"id": "typo", "year": 2091},
    ]
    assert ids(engine_for(tmp_path / "corpus", papers).recommend("old", lens="recent")) == ["new"]


def test_the_recent_lens_reaches_the_newest_year_where_papers_have_only_a_year(tmp_path):
    seeds = [f"c{number}" for number in range(20, 26)]
    newest = [
        {
            "id": f"new{it}",
            "title": f"Coral reefs {it}",
            "year": 2020,
            "references": seeds[it % 3 :][:4],
        }
        for it in range(5)
    ]
    engine = engine_for(tmp_path / "corpus", topical_papers() + newest)
    [found] = engine.compare(seeds, lenses=["recent"], k=5).lists
    assert sum(paper.year == 2020 for paper in found.papers) >= 2
