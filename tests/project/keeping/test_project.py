import json
import shutil
from pathlib import Path

import pytest

import citewalk
from citewalk.fronts.python.project_screening import screening_order
from tests.support.corpora import ids, import_papers
from tests.support.openalex import Literature, StandIn
from tests.support.projects import decided, project_papers, read_rows


def test_a_decided_paper_is_not_suggested_and_keeps_its_source(project):
    first, second, third = project.recommend(3).papers
    project.include(first.id, "good")
    project.exclude(second)
    project.maybe(third.title)
    again = citewalk.Project(project.folder)
    assert [(it.id, it.decision, it.note, it.source) for it in again.decisions()[1:]] == [
        ("p1", "include", "", "seed"),
        (first.id, "include", "good", "recommend"),
        (second.id, "exclude", "", "recommend"),
        (third.id, "maybe", "", "recommend"),
    ]
    for found in (again.recommend(50), again.next(50)):
        assert found.papers
        assert not {*ids(found)} & decided(again).keys()
    assert again.store.events("search")[0].data["seeds"] == ["p0", "p1"]


def test_undo_takes_back_whole_commands(project):
    project.exclude(["p1", "p2"], "no")
    project.recommend()
    project.decide("p0", "undecided")
    assert decided(project) == {"p1": "exclude", "p2": "exclude"}
    assert [len(project.undo()), len(project.undo())] == [1, 2]
    assert decided(citewalk.Project(project.folder)) == {"p0": "include", "p1": "include"}
    assert [len(project.undo()), len(project.undo())] == [2, 0]
    assert read_rows(project.folder) == []


def test_an_unclear_paper_records_nothing(project, tmp_path):
    with pytest.raises(citewalk.InvalidInputError, match=r"ambiguous.*pBerg"):
        project.include(["p2", "A survey of field methods"])
    for unknown in ("p99", "12345", "Nothing like any title here"):
        with pytest.raises(citewalk.NotFoundError):
            project.include(["p2", unknown])
    project.include("https://doi.org/10.1000/ELSEWHERE")
    assert "not matched" in project.take_notices()[0]
    project.exclude("10.1000/elsewhere")
    assert decided(project) == {"p0": "include", "p1": "include", "10.1000/elsewhere": "exclude"}
    with pytest.raises(citewalk.NotFoundError):
        citewalk.Project.create(tmp_path / "other", corpus=project.corpus, seeds="p99")
    assert not (tmp_path / "other/project.json").exists()


def test_decisions_survive_another_corpus(project, tmp_path):
    project.exclude(["p2", "pBerg"])
    papers = project_papers("q")[1:]
    papers.append({"id": "pBerg", "title": "Unrelated quantum optics", "authors": ["Li Wei"]})
    import_papers(tmp_path / "new", papers)
    first = project.corpus
    project.set(corpus=tmp_path / "new")
    assert decided(project) == {
        "10.1000/paper.0": "include",
        "q1": "include",
        "q2": "exclude",
        "qBerg": "exclude",
    }
    project.maybe("qBerg")
    project.set(corpus=first)
    assert decided(project) == {"p0": "include", "p1": "include", "p2": "exclude", "pBerg": "maybe"}


def test_the_latest_decision_on_any_version_wins(project, tmp_path):
    project.include("arXiv:2001.00001", "the preprint")
    project.exclude("p9", "the article")
    papers = project_papers()
    preprint = {"id": "pre", "doi": "", "arxiv": "2001.00001", "year": 2008, "type": "preprint"}
    import_papers(tmp_path / "new", [*papers, papers[9] | preprint])
    project.set(corpus=tmp_path / "new")
    assert not {"pre", "p9"} & {*ids(project.recommend(50)), *ids(project.next(50))}
    assert decided(project) == {"p0": "include", "p1": "include", "p9": "exclude"}
    assert project.decisions()[-1].note == "the preprint; the article"
    project.maybe("pre")
    assert [row["decision"] for row in read_rows(project.folder)[2:]] == ["maybe"]
    assert project.decisions()[-1].note == "the preprint; the article"


def test_a_change_of_mind_does_not_lengthen_the_run_of_exclusions(project):
    project.maybe("p2", source="screening")
    project.exclude(["p3", "p4", "p5"], source="screening")
    project.include("p3")
    project.exclude(["p2", "p4"], "looked again")
    project.exclude("p6")
    assert screening_order(project.decisions()) == ["p2", "p4", "p5", "p3"]


def test_a_clone_rebuilds_the_harvest(tmp_path, monkeypatch):
    folder = tmp_path / "review"
    project = citewalk.Project.create(folder, seeds="10.1000/paper.8")
    project.exclude("10.1000/paper.9", "a private note")
    with StandIn(Literature(project_papers()[:16])) as server:
        server.keys["my-own-key"] = True
        monkeypatch.setenv("CITEWALK_OPENALEX_URL", server.url)
        project.harvest(key="my-own-key")
        ignored = shutil.ignore_patterns("harvest", ".citewalk-cache")
        clone = citewalk.Project(shutil.copytree(folder, tmp_path / "clone", ignore=ignored))
        assert (clone.status().included, clone.status().snapshot) == (1, "")
        with pytest.raises(citewalk.CorpusError, match="project harvest"):
            clone.recommend()
        clone.harvest()
    dois = {it.doi for it in clone.recommend(50).papers}
    assert "10.1000/paper.7" in dois
    assert not dois & {"10.1000/paper.8", "10.1000/paper.9"}
    assert not any(b"my-own-key" in it.read_bytes() for it in folder.rglob("*") if it.is_file())


def test_version_1_always_opens_and_a_newer_one_is_refused(tmp_path, small_corpus):
    """Never remake or edit that folder to pass this test."""
    folder = shutil.copytree(Path(__file__).parent / "version_1", tmp_path / "review")
    history = (folder / "history.jsonl").read_bytes()
    project = citewalk.Project(folder, citewalk.open(small_corpus))
    assert [(it.id, it.decision, it.note, it.source, it.columns) for it in project.decisions()] == [
        ("p0", "include", "", "seed", {}),
        ("p1", "maybe", "Ask Zoë", "seed", {"quality": "high"}),
        ("p2", "exclude", "=wrong soil", "by hand", {}),
    ]
    assert (project.topic, project.take_notices()) == ("measuring soil", [])
    assert (folder / "history.jsonl").read_bytes() == history
    (folder / "project.json").write_text(json.dumps({"format_version": 2, "topic": []}))
    with pytest.raises(citewalk.StateError, match="Upgrade"):
        project.include("p3")
