import csv
import io

import pytest

from citewalk.text.tables import SEPARATORS, Header, find_header

TABLES = [
    [
        ["id", "title", "authors", "year"],
        ["1", "Walks, and graphs", "Lee, A.; Wu, B.; Li, C.", "2001"],
        ["2", "Ranks", "Kim, D.; Roe, E.", "2002"],
        ["3", "Trees: a survey", "Poe, F.", "2003"],
    ],
    [["citing", "cited"], ["10.1/a", "10.1/b"], ["10.1/c", "10.1/b"]],
    [["id", "references"], ["1", "2;3;4"], ["2", "3;4;5"], ["3", "4;5;6"]],
    [
        ["title", "doi", "year"],
        ["A walk", "10.1/a"],
        ["Ranks, again"],
        ["Trees", "10.1/c", "2003"],
    ],
]
TITLE_ROWS = ["", "My papers, 2024\n\n", "Export\nSearch: a; b; c\nDate: 1 May, 2024\n"]


def known_columns(header):
    return len({name for rows in TABLES for name in rows[0]} & set(header.cells))


@pytest.mark.parametrize("title_rows", TITLE_ROWS)
@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize("rows", TABLES)
def test_the_header_is_found_under_title_rows_with_any_separator(rows, separator, title_rows):
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows(rows)
    found = find_header(title_rows + table.getvalue(), known_columns)
    assert found == Header(title_rows.count("\n") + 1, separator, rows[0])


def test_the_best_line_wins_unless_the_first_is_asked_for():
    text = 'title\rid; "title"; year\r'
    assert find_header(text, known_columns) == Header(2, ";", ["id", "title", "year"])
    assert find_header(text, known_columns, first=True) == Header(1, ",", ["title"])


def test_only_thirty_lines_that_are_not_blank_are_searched():
    assert find_header("note\n\n" * 29 + "id,title", known_columns).line == 59
    assert find_header("note\n" * 30 + "id,title", known_columns) is None


def test_a_very_long_line_is_no_header():
    assert find_header("x" * 200_000, known_columns) is None
