"""Exporting and importing decisions, and the report."""

import csv
import io
import json
import os
import subprocess

import pytest

import citewalk
from citewalk.core.entry import Bibliography, Entry
from citewalk.project.decisions import Choice
from citewalk.project.records.building import corpus_of
from citewalk.project.records.record import as_entry
from citewalk.project.records.storage import read_works
from tests.project.test_records import FULL, encoded, upload
from tests.support import exports
from tests.support.exports import paper, table
from tests.support.processes import cli, cli_json
from tests.support.workbooks import workbook

ASREVIEW_PYTHON = os.environ.get("CITEWALK_ASREVIEW_PYTHON")
FORMULA = paper("=SUM(A1) and other spreadsheet errors", ["Ana de la Cruz"], 2020)
FALLS = paper("Statins and falls in care homes", doi="10.1000/b", kind="Conference Abstract")
UNSEEN = paper("Exercise against frailty among older adults", ["Olu Ade"])
NOTE = 'Wrong population; "mice"\nnot ASReview_relevant, see 10.1000/zzz. Exclusion reason: é'
CHASED = Entry(title="Tides of the salt marsh", doi="10.1000/tides", year=2001)


@pytest.fixture
def project(tmp_path):
    made = citewalk.Project.create(tmp_path / "review", "Aspirin | stroke")
    made.add([upload(exports.scopus, FULL, FORMULA, FALLS, UNSEEN), upload(exports.medline, FULL)])
    works = {it.title: as_entry(it) for it in read_works(made.folder)[0]}
    made.store.decide(
        [
            Choice(works[FULL["title"]], "include", "-1 point", "seed", {"Quality": "high"}),
            Choice(works[FORMULA["title"]], "exclude", NOTE, "screening"),
            Choice(works[FALLS["title"]], "maybe", "None", "screening"),
            Choice(CHASED, "include", "", "citation chasing"),
        ]
    )
    return made


def file(content, name="labels"):
    return Bibliography(name=name, content=encoded(content))


def decided(project):
    return {it.paper.title: (it.decision, it.note) for it in project.store.decisions()}


def test_the_columns_and_tags_are_those_that_asreview_reads(project):
    rows = list(csv.DictReader(io.StringIO(project.export("csv"))))
    assert [it["included"] for it in rows] == ["1", "0", "", "1", ""]
    assert (rows[0]["abstract"], rows[0]["authors"]) == (FULL["abstract"], "Berg, Anna; Li, Chen")
    assert (rows[0]["citewalk_note"], rows[1]["title"]) == ("'-1 point", f"'{FORMULA['title']}")
    labels = [it for it in project.export("ris").splitlines() if it.startswith("N1  - ASReview")]
    assert [it.partition("_")[2] for it in labels] == [
        *("relevant", "irrelevant", "not_seen", "relevant", "not_seen")
    ]
    assert project.export("ris", ["maybe", "undecided"]).count("TY  - ") == 2
    with pytest.raises(citewalk.InvalidInputError, match="decision"):
        project.export("csv", "included")


@pytest.mark.parametrize("format", ["csv", "ris"])
def test_a_round_trip_loses_nothing(project, tmp_path, format):
    exported, other = file(project.export(format)), citewalk.Project.create(tmp_path / "other")
    assert other.import_decisions(exported).records_added == 5
    assert decided(other) == decided(project)
    assert other.export("ris") == project.export("ris")
    result = project.import_decisions(exported)
    assert (result.recorded, result.unchanged, result.conflicts) == (0, 4, [])


RAYYAN = (
    'Cited by: 2 | RAYYAN-INCLUSION: {"A"=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: wrong drug'
    ' | USER-NOTES: {"A"=>["ask \\"B\\""]}'
)
ASREVIEW = [
    ["title", "asreview_label", "asreview_note"],
    [UNSEEN["title"], 0, 'wrong drug\nask "B"'],
]
ASREVIEW_RIS = 'N1  - ASReview_irrelevant\nN1  - asreview_note: "wrong drug\\nask \\"B\\""'
LABELLED = [
    table(ASREVIEW),
    workbook({"Sheet1": ASREVIEW}),
    table([["key", "title", "year", "notes"], ["rayyan-1", UNSEEN["title"], 2019, RAYYAN]]),
    f"TY  - JOUR\nTI  - {UNSEEN['title']}\nN1  - {RAYYAN}\nER  - \n",
    table([["title", "notes"], [UNSEEN["title"], RAYYAN.replace('"Excluded"', "false")]]),
    f"TY  - JOUR\nTI  - {UNSEEN['title']}\n{ASREVIEW_RIS}\nER  - \n",
]


@pytest.mark.parametrize("content", LABELLED, ids=range(len(LABELLED)))
def test_other_tools_labels_come_in_with_their_notes_and_can_be_undone(project, content):
    before = decided(project)
    assert project.import_decisions(file(content)).records_added == 0
    assert decided(project) == before | {UNSEEN["title"]: ("exclude", 'wrong drug\nask "B"')}
    project.undo()
    assert decided(project) == before


def test_a_different_decision_is_listed_and_kept_unless_overruled(project):
    rows = [["title", "doi", "included"], ["", "10.1000/A", 0], ["A new one", "10.1000/new", 1]]
    rows += [["A disputed one", "10.1000/two", label] for label in (0, 1)]
    (project.folder / "labels.csv").write_text(table(rows))
    done = cli("project", "import", "labels.csv", cwd=project.folder)
    assert "yours include, the file's exclude: Aspirin" in done.stderr
    now = decided(project)
    assert [now[it][0] for it in (FULL["title"], "A new one", "A disputed one")] == [
        *("include", "include", "maybe")
    ]
    result = project.import_decisions(project.folder / "labels.csv", overrule=True)
    assert (result.recorded, result.records_added, len(result.conflicts)) == (1, 0, 1)
    assert decided(project)[FULL["title"]] == ("exclude", "-1 point")


def test_records_that_the_user_separated_stay_apart(project, tmp_path):
    path = project.folder / "records.jsonl"
    path.write_text(path.read_text().replace('"duplicate_of":"doi:10.1000/a",', ""))
    assert project.merges() == []
    other = citewalk.Project.create(tmp_path / "other")
    assert other.import_decisions(file(project.export())).records_added == 6
    assert other.report().databases.not_screened == 2


def test_a_note_on_the_same_decision_joins_the_users_own(project):
    labels = file(table([["doi", "asreview_label", "asreview_note"], [FULL["doi"], 1, "large"]]))
    assert [project.import_decisions(labels).recorded for _ in range(2)] == [1, 0]
    assert decided(project)[FULL["title"]] == ("include", "-1 point\nlarge")


def test_unclear_files_decide_nothing(project):
    with pytest.raises(citewalk.InvalidInputError, match="ris has no decisions"):
        project.import_decisions(upload(exports.ris, FULL))
    edited = project.export("csv").replace(",1,include,", ",1,exclude,", 1)
    [notice] = project.import_decisions(file(edited), overrule=True).notices
    assert "line 2: no decision was taken" in notice


def test_a_project_on_a_corpus_exports_its_abstracts_and_keeps_the_corpus(project, tmp_path):
    corpus = corpus_of(project.folder, project.store.cache)
    project, other = (citewalk.Project.create(tmp_path / it, corpus=corpus) for it in "ab")
    first = project.recommender.describe(FULL["doi"]).paper
    project.include(first, "kept")
    [row] = csv.DictReader(io.StringIO(project.export()))
    assert row["abstract"] == FULL["abstract"]
    assert other.import_decisions(file(project.export())).records_added == 0
    assert [(it.id, it.note) for it in other.decisions()] == [(first.id, "kept")]


def test_the_reports_counts_add_up(project):
    report = project.report()
    flow = report.databases
    assert (flow.identified, flow.duplicates_removed) == ({"Scopus": 4, "PubMed": 1}, 1)
    assert (flow.not_screened, flow.screened) == (1, 3)
    assert (flow.excluded, flow.maybe, flow.included) == (1, 1, 1)
    assert flow.reasons == {"Wrong population": 1}
    assert (report.other_methods.identified, report.included) == ({"citation chasing": 1}, 2)
    assert report.seeds == [f"{FULL['title']} (10.1000/a)"]
    assert report.stopping == project.next().stopping
    text = cli("project", "report", cwd=project.folder).stdout
    for part in (
        "Aspirin \\| stroke",
        "| from Scopus | 4 |",
        report.snapshot,
        report.files[0].sha256,
    ):
        assert part in text
    assert cli_json("project", "report", cwd=project.folder)["databases"]["screened"] == 3


_THROUGH_ASREVIEW = """
import json
from asreview.data.ris import RISReader, RISWriter
from asreview.data.tabular import CSVReader, CSVWriter, ExcelWriter
from asreview.data.utils import convert_ris_list_columns_to_string as joined

for name, reader in (("out.csv", CSVReader), ("out.ris", RISReader)):
    records = reader.read_records(name, dataset_id=name)
    print(json.dumps([[it.included, it.abstract or "", it.doi] for it in records]))
    # As its web application exports them, once the last record has been labelled there.
    table = reader.read_data(name)
    labels = table["included"]
    table["asreview_label"] = labels.astype(object).where(labels.notna(), None)
    table.loc[4, ["asreview_label", "asreview_note"]] = 0, "wrong drug"
    if reader is RISReader:
        RISWriter.write_data(table, f"{name}.back.ris")
        table = joined(table)
    CSVWriter.write_data(table, f"{name}.back.csv")
    ExcelWriter.write_data(table, f"{name}.back.xlsx")
"""


def test_asreview_reads_the_labels_and_its_exports_come_back(project, tmp_path):
    if not ASREVIEW_PYTHON:
        pytest.skip("CITEWALK_ASREVIEW_PYTHON does not name an interpreter that has ASReview")
    for name in ("out.csv", "out.ris"):
        cli("project", "export", "-o", tmp_path / name, cwd=project.folder)
    output = subprocess.check_output([ASREVIEW_PYTHON, "-c", _THROUGH_ASREVIEW], cwd=tmp_path)
    for records in map(json.loads, output.splitlines()):
        assert [it[0] for it in records] == [1, 0, None, 1, None]
        assert records[0][1:] == [FULL["abstract"], FULL["doi"]]
    expected = decided(project) | {UNSEEN["title"]: ("exclude", "wrong drug")}
    returned = sorted(tmp_path.glob("*.back.*"))
    assert len(returned) == 5
    for path in returned:
        result = project.import_decisions(path)
        assert (result.recorded, result.conflicts) == (1, []), path
        assert decided(project) == expected, path
        project.undo()
