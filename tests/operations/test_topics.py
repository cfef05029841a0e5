"""A list for each topic of a library."""

import numpy as np
import pytest

import citewalk
from citewalk.operations.results.topics import _parts
from tests.support.corpora import ids
from tests.support.processes import cli

CORAL = [f"c{it}" for it in range(10, 34)]
GLACIER = [f"g{it}" for it in range(20, 27)]
SOIL = ["s35", "s36", "s37"]
LIBRARY = [*CORAL, *GLACIER, *SOIL]


@pytest.fixture(scope="module")
def engine(topics):
    return citewalk.open(topics)


def test_each_topic_gets_the_list_of_its_own_seeds(engine):
    found = engine.recommend(LIBRARY, "paperrank", k=5, max_year=2015, topics=True)
    assert {it[0] for it in ids(found)} == {"c"}
    assert [set(it.seeds) for it in found.topics] == [set(CORAL), set(GLACIER), set(SOIL)]
    for topic, name in zip(
        found.topics, ["coral reefs", "glacier melt", "soil microbes"], strict=True
    ):
        assert topic.name.startswith(name)
        assert ids(topic) == ids(engine.recommend(topic.seeds, "paperrank", k=5, max_year=2015))
    assert engine.recommend(LIBRARY, "paperrank", k=5, max_year=2015).papers == found.papers


def test_one_topic_with_a_stray_is_not_split(engine):
    assert engine.recommend([*CORAL, "g20", "s20"], topics=True).topics == []


def test_seeds_past_the_sample_join_their_topic(engine, monkeypatch):
    monkeypatch.setattr("citewalk.operations.results.topics.MOST_COMPARED", 16)
    glacier = [f"g{it}" for it in range(10, 30)]
    found = engine.recommend([*CORAL, *glacier], "cf", topics=True)
    assert [set(it.seeds) for it in found.topics] == [set(CORAL), set(glacier)]


def test_topics_must_be_asked_for(engine):
    assert engine.recommend(LIBRARY).topics == []
    assert len(engine.recommend(LIBRARY, about="coral", topics=True).topics) == 3
    requests = [citewalk.RecommendRequest(seeds=LIBRARY, **it) for it in ({}, {"topics": True})]
    rows = engine.recommend_many(citewalk.BulkRequest(requests=requests))
    assert [len(it.topics) for it in rows] == [0, 3]


def test_the_command_line_shows_them_and_exports_them_when_asked(topics):
    command = ["recommend", *LIBRARY, "--method", "paperrank", "-k", 2, "--corpus", topics]
    printed = cli(*command).stdout
    assert "Your papers span 3 topics" in printed
    assert printed.partition("Topic 3: soil microbes")[2].count("On soil microbes") == 2
    for option in (["--no-topics"], ["--exact"], ["--about", "coral"]):
        assert "Your papers span" not in cli(*command, *option).stdout
    assert cli(*command, "--format", "ris", "--topics").stdout.count("On glacier melt") == 2


@pytest.mark.parametrize(("size", "within", "parts"), [(20, 0.1, 2), (6, 0.2, 1), (20, 0.05, 1)])
def test_large_close_topics_of_one_field_are_split(size, within, parts):
    """Papers of the two topics are three times as alike as random papers."""
    similarity = np.kron([[within, 0.006], [0.006, within]], np.ones((size, size)))
    np.fill_diagonal(similarity, 0)
    assert len(_parts(similarity, lambda: 0.002)) == parts
