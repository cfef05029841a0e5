"""Screening tables and spreadsheets. Every work is made up."""

import csv
import io
from datetime import date

import pytest

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers import parse_bibliography
from tests.support.workbooks import workbook


def table(headings, *rows):
    """A table whose titles are A, B, C and so on."""
    text = io.StringIO()
    titled = ([chr(65 + n), *([it] if isinstance(it, str) else it)] for n, it in enumerate(rows))
    csv.writer(text).writerows([["title", *headings.split(",")], *titled])
    return text.getvalue().encode()


SAMPLES = [
    table("included,Excluded,notes", ["1", "no", 'RAYYAN-INCLUSION: {"A"=>"Maybe"}'], "0"),
    b'PT\tTI\tdecision\nJ\t"A\tb"\tno\nJ\t"B\tyes\n',
    b"TY  - JOUR\nTI  - A\nN1  - ASReview_irrelevant\nER  - \n@a{b, title={B}}\n",
    b"@a{b, title={B}, note={ASReview_relevant}}\n@a{c, crossref={b}}\n",
]


def read(content, **options):
    found = parse_bibliography(content, "refs", **options)
    return "".join(entry.title for entry in found.entries), found.problems


@pytest.mark.parametrize(
    "heading",
    ["included", "label_included", "Include? (Y/N)", "label", "Full-text decision", "Relevant"],
)
@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("1", "0"),
        ("1.0", "0,00"),
        ("Yes", " NO "),
        ("TRUE", "FALSE"),
        ("WAHR", "FALSCH"),
        ("Include", "Exclude - wrong outcome"),
        ("relevant", "not_relevant"),
    ],
)
def test_excluded_rows_are_left_out(heading, yes, no):
    notice = f'Left out 2 of 3 records by the column "{heading}": 2 excluded.'
    assert read(table(heading, no, yes, no)) == ("B", [notice])


def test_every_row_is_read_on_request():
    assert read(table("included", "0", "1", ""), every_row=True) == ("ABC", [])


def test_undecided_rows_stay_only_if_none_is_included():
    assert read(table("decision", "include", "", "maybe", "exclude")) == (
        "AC",
        [
            'Left out 2 of 4 records by the column "decision": 1 excluded and 1 undecided. '
            "Kept 1 marked maybe, disputed or unclear."
        ],
    )
    assert read(table("included", "0", "", "-1"))[0] == "BC"
    assert read(table("included", "", "")) == ("AB", [])


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        (table("Excluded", "yes", "no", "x", "", "wrong age"), "B"),
        (table("Exclude", "1", ""), "B"),
        (table("Reason for exclusion", "Wrong age", "", "n/a"), "BC"),
        (table("Status", "Excluded", "Included"), "B"),
        (table("included,final_included", ["1", "0"], ["0", "1"], ["0", ""], ["1", ""]), "BD"),
        (table("label_abstract_screening,label_included", ["1", "0"], ["1", "1"]), "B"),
        (table("decision_a,decision_b", ["no", "no"], ["no", "yes"], ["yes", "yes"]), "BC"),
        (table("Notes", "Exclusion reason: Wrong age;", "Read it"), "B"),
        (
            table(
                "notes",
                'RAYYAN-INCLUSION: {"A"=>"Excluded"} | RAYYAN-LABELS: Included',
                'Cited by: 2 | RAYYAN-INCLUSION: {"A"=>"Included", "B"=>"Excluded"}',
                'RAYYAN-INCLUSION: {"A"=>"Included"}',
            ),
            "BC",
        ),
        (b"PT\tTI\tincluded\nJ\tA\t0\nJ\tB\t1\n", "B"),
        (
            b"TY  - JOUR\nTI  - A\nN1  - ASReview_irrelevant\nER  - \n"
            b"TY  - JOUR\nTI  - B\nN1  - ASReview_relevant\nER  - \n"
            b"TY  - JOUR\nTI  - C\nN1  - ASReview_not_seen\nER  - \n",
            "B",
        ),
    ],
)
def test_other_ways_to_record_a_decision(content, kept):
    found, (notice,) = read(content)
    assert (found, notice[:8]) == (kept, "Left out")


@pytest.mark.parametrize(
    "content",
    [
        table("label", "0", "1", "2"),
        table("label", "No free lunch", "graphs", "trees"),
        table("Relevance", "0", "0.5", "1"),
        table("Open access", "no", "yes", "no"),
        table("Control group included", "no", "yes", "no"),
        table("Abstract", "Inclusion in schools matters", "No one knows", "Walks"),
    ],
)
def test_other_columns_decide_nothing(content):
    assert read(content) == ("ABC", [])


def test_excluded_rows_do_not_count_as_entries(monkeypatch):
    monkeypatch.setattr(limits, "ENTRIES", 2)
    assert read(table("included", *"00010"))[0] == "D"
    monkeypatch.setattr(limits, "TABLE_ROWS", 4)
    with pytest.raises(InvalidInputError, match="over 4 rows"):
        read(table("included", *"00010"))


def test_a_workbook_with_a_cover_a_title_row_numbers_and_dates():
    papers = [
        ["Exported on 5 January"],
        [],
        ["", "Title", "Date", "PMID", "arXiv", "Authors", "Included"],
        ["", "Walks", date(2001, 5, 1), 12345678, 704.001, "Doe, J.; Roe, A.", True],
        ["", "Runs", 2002, "", "", "", False],
    ]
    sheets = {"About": [["Title", "My review"], ["By", "Me"]], "Papers": papers, "Old": papers}
    found = parse_bibliography(workbook(sheets, hidden=["Old"]), "refs")
    assert [
        (it.line, it.title, it.year, it.pmid, it.arxiv, it.authors) for it in found.entries
    ] == [(4, "Walks", 2001, "12345678", "0704.0010", ["Doe, J.", "Roe, A."])]
    assert sorted(found.problems) == [
        'Left out 1 of 2 records by the column "Included": 1 excluded.',
        'Sheets read: "Papers". Skipped as hidden or without a table of papers: "About", "Old".',
    ]


def test_sheets_named_for_a_decision():
    rows = {"All": "ABC", "Included": "A", "Excluded studies": "B"}
    sheets = {name: [["Title"], *map(list, titles)] for name, titles in rows.items()}
    assert read(workbook(sheets))[0] == "A"


def test_a_sheet_of_one_column_is_a_list():
    found = parse_bibliography(workbook({"S": [["10.1000/a"], [], [12345678]]}), "refs")
    assert [(it.line, it.doi or it.pmid) for it in found.entries] == [
        (1, "10.1000/a"),
        (3, "12345678"),
    ]


def corners(far):
    return f'<row><c r="A1"><v>1</v></c></row><row><c r="{far}"><v>1</v></c></row>'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param(workbook({"S": [["Mass", "Age"], [1, 2]]}), "no column named", id="columns"),
        pytest.param(workbook({"S": corners("XFD1048576")}), "stray cells", id="far corners"),
        pytest.param(workbook({"S": corners("F1000000")}), "stray cells", id="many cells"),
        pytest.param(workbook({"S": [["Title"]]})[:-30], "damaged", id="cut short"),
    ],
)
def test_a_workbook_that_cannot_be_read_is_named(content, message):
    with pytest.raises(InvalidInputError, match=f"^refs .*{message}"):
        read(content)


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "SHEET_UNPACKED_BYTES", 100)
    with pytest.raises(InvalidInputError, match="unpacked"):
        read(workbook({"S": [["Title"]]}))
