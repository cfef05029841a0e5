"""A project's files may come from someone else, or from an earlier release."""

import json
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from msgspec import convert

import citewalk
from citewalk.project.files import CACHE
from citewalk.project.history import History
from citewalk.project.news import formats
from citewalk.project.news.items import Listing
from citewalk.project.records.storage import read_works
from citewalk.project.shown import Round, data_of


@pytest.mark.parametrize(
    "name", ["history.jsonl", "openalex.jsonl", f"{CACHE}/sheet.json", "harvest/harvest/x"]
)
def test_a_link_is_not_followed(project, tmp_path, name):
    (outside := tmp_path / "thesis.tex").write_text("mine")
    (link := project.folder / name).unlink(missing_ok=True)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(outside)
    with pytest.raises(citewalk.InvalidInputError, match=f"{name} is a symbolic link"):
        citewalk.Project(project.folder).include("p3")
    assert outside.read_text() == "mine"


@pytest.mark.parametrize("name", [".gitignore", CACHE])
def test_a_new_project_follows_no_link(tmp_path, name):
    (tmp_path / name).symlink_to(tmp_path / "elsewhere")
    with pytest.raises(citewalk.InvalidInputError, match="symbolic link"):
        citewalk.Project.create(tmp_path)
    assert [it.name for it in tmp_path.iterdir()] == [name]


def test_a_harvest_under_another_name_holds_no_link(project, tmp_path):
    (project.folder / "data/harvest").mkdir(parents=True)
    (project.folder / "data/snapshots").symlink_to(tmp_path)
    project.store.change_settings(corpus="data")
    with pytest.raises(citewalk.InvalidInputError, match="snapshots is a symbolic link"):
        citewalk.Project(project.folder)


def test_the_folder_itself_may_be_a_link_and_private_files_stay_private(project, tmp_path):
    (tmp_path / "short").symlink_to(project.folder)
    (sheet := project.folder / "decisions.csv").chmod(0o600)
    citewalk.Project(tmp_path / "short").exclude("p3", "a private note")
    assert "a private note" in sheet.read_text()
    assert sheet.stat().st_mode & 0o777 == 0o600


def test_a_stored_paper_with_many_authors_does_not_stop_the_project(project):
    paper = {"title": "A consortium's trial", "authors": [f"Author {n}" for n in range(150)]}
    event = {"id": "a", "time": "2020-01-01T00:00:00Z", "kind": "decision", "command": "a"}
    with (project.folder / "history.jsonl").open("a") as history:
        print(json.dumps(event | {"decision": "maybe", "paper": paper}), file=history)
    assert project.status().maybe == 1


def test_an_edited_address_is_not_a_link():
    urls = ["https://doi.org/10.1/a%28b%29", "javascript:x", "https://a.b/) <b>bold</b> ("]
    fields = {"time": "2020-01-01T00:00:00Z", "snapshot": "", "since": "2020-01-01"}
    papers = [{"name": it, "title": "A title", "url": it} for it in urls]
    listing = convert(fields | {"min_relevance": 0, "papers": papers, "retracted": []}, Listing)
    html = MarkdownIt().render(formats.markdown("", [listing]))
    assert "<b>" not in html
    for text in (html, formats.atom("", [listing], "project")):
        assert text.count("href=") == text.count(f'href="{urls[0]}"') == 1


def test_the_records_and_rounds_of_version_1_are_always_read(tmp_path):
    """An event that no longer fits its struct would be skipped in silence. Never edit the files."""
    folder = shutil.copytree(Path(__file__).parent / "version_1_records", tmp_path / "review")
    works, answers = read_works(folder)
    assert [(it.id, it.title, it.pmid, it.abstract) for it in works] == [
        ("r1", "Soil carbon", "12", "Fetched."),
        ("r3", "Peat depth", "", "Of bogs."),
    ]
    assert answers["r1"].references == ["W20001"]
    history = History(folder)
    history.reload()
    [chased], [listed] = (
        data_of(history.events, kind, shape) for kind, shape in (("links", Round), ("new", Listing))
    )
    assert (chased.papers[0].cites, listed.papers[0].name) == (["10.1234/soil"], "10.1234/new")
