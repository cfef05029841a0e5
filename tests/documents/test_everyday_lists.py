"""Lists and tables as people and their tools write them. Every work is made up."""

import pytest

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError, UnavailableError
from citewalk.documents.bibliography.readers import parse_bibliography, sheet_cells
from citewalk.documents.bibliography.readers.references import title_in
from citewalk.documents.bibliography.seeds import entry_for
from citewalk.documents.manuscripts import manuscript_from_text
from citewalk.documents.references import bibliographies_in
from tests.support.workbooks import workbook

TITLE = "Tides of the inner moons"
ABSTRACTS = """
1. Lunar Lett. 2020 Mar;3(2):11-9. doi: 10.1000/tides. Epub 2019 Dec
4.

Tides of the
inner moons.

[Article in French]

Quill A(1)(2), van Reed BC(#)(2).

Author information:
(1)A university.

1. We watched the moons. 2. They moved.

DOI: 10.1000/tides
PMCID: PMC1
PMID: 101 [Indexed for MEDLINE]


2. Bees. 2001;4:e12.

RETRACTED ARTICLE

Bees of the far north.

[No authors listed]

PMID: 102
"""
SAMPLES = [ABSTRACTS, "10.1000/a,2016\n10.1000/b;2001\n", f"Title\n{TITLE} | A | B - PubMed\n"]


def read(text):
    return parse_bibliography(text if isinstance(text, bytes) else text.encode(), "refs")


def test_pubmeds_abstracts_give_an_entry_for_each_record():
    found = read(ABSTRACTS + "\n3. Bees. 2002;5:1.\n\nCut")
    assert [(it.line, it.title, it.pmid, it.doi, it.year, it.pages) for it in found.entries] == [
        (2, TITLE, "101", "10.1000/tides", 2020, "11-9"),
        (22, "Bees of the far north", "102", "", 2001, "e12"),
    ]
    assert [(len(it.authors), it.retracted) for it in found.entries] == [(2, False), (0, True)]
    assert found.problems == ["line 32: an entry was not read: it is cut short before its PMID"]


@pytest.mark.parametrize(
    "form",
    [
        "Ada J. Quillfeather. 2020. {}. In Proceedings of Moons, pages 1-9.",
        "Adelaide P. Quill and Bo Reed. {}. In Moons, 2020.",
        "Quill A. {}. Lunar Lett. 2020;3:11.",
        "Quill A, Reed BC, et al. {}. Lunar Lett. 2020. doi:10.1000/x",
        "Quill A (2020) {}. Lunar Lett 3:11",
        "A. Quill, B. Reed, {}, Lunar Lett. 3 (2020) 11.",
        "Quill, A. & Reed, B. {}. Moons 3, 11 (2020).",
    ],
)
def test_the_title_follows_the_names(form):
    assert title_in(form.format(TITLE)) == TITLE


@pytest.mark.parametrize("rest", [",2016", ";2016", ",yes,2016", ',"A note"'])
def test_a_rows_other_cells_are_not_part_of_its_doi(rest):
    dois = ["10.1000/a", "10.1000/s1(96)00917-1"]
    assert [it.doi for it in read("".join(f"{it}{rest}\n" for it in dois)).entries] == dois


@pytest.mark.parametrize("missing", ["NA", "#N/A", "NaN", "NULL"])
def test_missing_values_are_empty(missing):
    [entry] = read(f"title,authors,journal,volume\n{TITLE}{f',{missing}' * 3}").entries
    assert (entry.authors, entry.venue, entry.volume) == ([], "", "")


@pytest.mark.parametrize(
    "form",
    [
        "{} - ScienceDirect",
        "{} | IEEE Journals & Magazine | IEEE Xplore",
        "(PDF) {}",
        "Frontiers | {}",
        "{} - Quill - 2020 - Lunar Letters - Wiley Online Library",
    ],
)
def test_a_sites_name_is_not_part_of_the_title(form):
    assert read(f"Title\n{form.format(TITLE)}").entries[0].title == TITLE


@pytest.mark.parametrize(
    ("statuses", "kept"),
    [("Accepted Rejected Duplicated Unclassified", "A"), ("Accepted Rejected Published", "ABC")],
)
def test_a_status_is_a_decision_only_in_a_review(statuses, kept):
    rows = (f"{title},{it}\n" for title, it in zip("ABCD", statuses.split(), strict=False))
    assert "".join(it.title for it in read("Title,Status\n" + "".join(rows)).entries) == kept


def test_a_stray_byte_is_reported():
    content = "@misc{a, title={Café}}\n".encode()
    assert read(content).problems == []
    assert "read as Windows-1252" in read(content + b"% \xe9").problems[0]


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
@pytest.mark.parametrize("heading", ["Literaturverzeichnis", "References and Notes", "参考文献"])
def test_headings_of_references(name, heading):
    mark = "# " * (name == "a.md")
    text = f"Moons move.\n\n{mark}{heading}\n\nQuill, A. (2020). {TITLE}. Moons, 3, 11.\n"
    [listed] = manuscript_from_text(text, name).bibliographies
    assert [it.title for it in listed.entries] == [TITLE]


def test_the_spreadsheets_child_counts_rows(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_ROWS", 4)
    with pytest.raises(InvalidInputError, match="over 4 rows"):
        read(workbook({"S": [["no", "header"]] * 1_100}))


@pytest.mark.parametrize(
    ("program", "error", "message"),
    [
        ("raise ImportError", UnavailableError, "cannot run calamine"),
        ("import time; print('ready', flush=True); time.sleep(20)", InvalidInputError, "seconds"),
    ],
)
def test_a_child_that_cannot_start_or_stalls(monkeypatch, tmp_path, program, error, message):
    (path := tmp_path / "child.py").write_text(program)
    monkeypatch.setattr(sheet_cells, "__file__", str(path))
    monkeypatch.setattr(limits, "SHEET_SECONDS", 0.1)
    with pytest.raises(error, match=message):
        read(workbook({"S": [["Title"]]}))


def test_a_title_may_start_like_a_second_author():
    entry = entry_for("Egghe L. Theory and practise of the g-index. Scientometrics. 2006;69:131.")
    assert entry.title == "Theory and practise of the g-index"


def test_a_short_text_that_cites_its_list_is_a_draft(tmp_path):
    (draft := tmp_path / "note.txt").write_text(
        "Moons\n\nThe tides flex the moons, and the flexing heats them [1].\n\nReferences\n\n"
        "[1] A. Quill. Tides of the inner moons. Lunar Letters, 2020.\n"
    )
    [listed] = bibliographies_in(draft)
    assert [it.key for it in listed.entries] == ["1"]
