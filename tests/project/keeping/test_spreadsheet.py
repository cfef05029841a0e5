from pathlib import Path

import pytest

import citewalk
from tests.support.projects import decided, read_rows, save_rows

SEEDS = {"p0": "include", "p1": "include"}
NOTES = ["=SUM(A1)", "1/2", "007", "'quoted", "'=x", 'two\nlines; "so", 中文 é', "TRUE", "- a"]


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_saving_sorted_and_mangled_changes_only_what_was_edited(project, separator, encoding):
    for number, note in enumerate(NOTES, 2):
        project.exclude(f"p{number}", note)
    rows = read_rows(project.folder)
    assert not any(cell.startswith(("=", "-")) for row in rows for cell in row.values())
    for row in rows:
        row |= {"time": "29.12.26 11:30", "pmid": "1,2E+07", "year": "2000.0", "Qualité": ""}
    rows[0] |= {"decision": " Maybe", "note": "Zoë says so", "Qualité": "high"}
    added = [
        {"doi": "DOI:10.1000/PAPER.12", "decision": "1"},
        {"arxiv": "704.001", "decision": "no"},
    ]
    save_rows(project.folder, [*added, *rows[:1:-1], rows[0]], separator, encoding)
    first, second, *others, by_doi, by_arxiv = citewalk.Project(project.folder).decisions()
    assert (first.decision, first.note, first.columns) == (
        "maybe",
        "Zoë says so",
        {"Qualité": "high"},
    )
    assert (second.id, [it.note for it in others]) == ("p1", NOTES)
    assert (by_doi.id, by_doi.decision, by_arxiv.paper.arxiv) == ("p12", "include", "0704.0010")
    assert len(project.undo()) == 3


def test_a_column_is_the_same_in_another_case(project):
    for heading in ("score", "SCORE"):
        row = read_rows(project.folder)[0]
        row.pop("score", None)
        save_rows(project.folder, [row | {heading: "5"}])
        assert project.decisions()[0].columns == {"score": "5"}


def test_an_old_copy_reverts_nothing(project):
    rows = read_rows(project.folder)
    project.exclude(["p0", "p2"])
    rows[0]["note"], rows[1]["decision"] = "typed meanwhile", "maybe"
    save_rows(project.folder, rows)
    assert decided(project) == {"p0": "exclude", "p1": "maybe", "p2": "exclude"}
    assert read_rows(project.folder)[0]["note"] == "typed meanwhile"
    project.exclude("p1")
    save_rows(project.folder, rows)
    assert decided(project)["p1"] == "exclude"
    assert "row 3 is as it was before a later change" in " ".join(project.take_notices())


def test_an_edit_can_be_undone_and_made_again(project):
    for _ in range(3):
        rows = read_rows(project.folder)
        save_rows(project.folder, [rows[0] | {"decision": "exclude"}])
        assert decided(project)["p0"] == "exclude"
        project.undo()
        assert decided(project) == SEEDS


@pytest.mark.parametrize(
    "change",
    [
        {"decision": "inclde?!"},
        {"decision": "no idea"},
        {"decision": ""},
        {"title": "Quite another work", "decision": "exclude"},
        {"doi": "10.1000/paper.7"},
        {"": "stray"},
    ],
)
def test_an_unclear_row_is_reported_and_left(project, change):
    first, second = read_rows(project.folder)
    save_rows(project.folder, [first | {"note": "two\nlines"}, second | change])
    saved = (project.folder / "decisions.csv").read_bytes()
    project.exclude("p2")
    again = citewalk.Project(project.folder)
    assert decided(again) == SEEDS | {"p2": "exclude"}
    assert again.take_notices()[0].startswith("decisions.csv row 3: ")
    assert (project.folder / "decisions.csv").read_bytes() == saved
    save_rows(project.folder, [first | {"note": "two\nlines"}, second])
    assert again.decisions()[0].note == "two\nlines"
    assert len(read_rows(project.folder)) == 3


def test_a_locked_file_does_not_fail_a_decision(project, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", refuse)
        project.exclude("p2")
    assert "close it" in project.take_notices()[0]
    assert decided(project)["p2"] == "exclude"
    assert len(read_rows(project.folder)) == 3


@pytest.mark.parametrize("name", ["decisions.csv", "history.jsonl"])
def test_either_file_restores_the_other(project, name):
    project.exclude("p2", "why")
    (project.folder / name).unlink()
    assert decided(citewalk.Project(project.folder)) == SEEDS | {"p2": "exclude"}
    assert read_rows(project.folder)[2]["note"] == "why"
