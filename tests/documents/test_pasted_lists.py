"""Lists of references as they come out of a PDF, and clean lists that must stay as they are."""

import textwrap

import pytest

from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers import parse_bibliography
from citewalk.documents.bibliography.readers.lists import MOST_LINES
from citewalk.documents.bibliography.readers.pasted.splitting import (
    MARKER,
    join_lines,
    split_references,
)
from citewalk.documents.manuscripts.reference_list import reference_list
from citewalk.documents.plain_drafts import plain_draft

WORKS = [
    (
        "Ada",
        "Moss",
        "Ben",
        "Reed",
        1973,
        "Counting links in the literature: A new measure of kinship",
    ),
    (
        "Cy",
        "van Dorn",
        "Di",
        "Lake",
        2016,
        "What is a walk? The 2008 survey of graphs that we have",
    ),
    ("Éva", "Björk", "Flo", "O'Hara", 2013, "Ten Simple Rules for Delay in Scholarly Journals"),
    (
        "Gil",
        "Paul-Hus",
        "Hal",
        "Stone",
        1997,
        "This is how our indexes are built and how they were used",
    ),
]
STYLES = {
    "apa": "{b}, {a[0]}., & {d}, {c[0]}. ({y}). {t}. Journal of Graph Studies, 24(4), 265-269.",
    "harvard": "{b}, {a[0]}. and {d}, {c[0]}. ({y}) \u2018{t}\u2019, Graph Policy, 2(4), pp. 5-9.",
    "springer": "{b} {a[0]}, {d} {c[0]} ({y}) {t}. Graph Stud 24:265-269",
    "vancouver": "{b} {a[0]}, {d} {c[0]}. {t}. J Graph Stud. {y};24(4):265-9.",
    "ieee": "{a[0]}. {b} and {c[0]}. {d}, \u201c{t},\u201d J. Graph Stud., vol. 2, pp. 5-9, {y}.",
    "acl": "{a} {b} and {c} {d}. {y}. {t}. In Proceedings of Graphs, pages 5-9, Oslo, Norway."
    " Association for Graph Studies.",
    "plainnat": "{a} {b} and {c} {d}. {t}. Graph Policy, 24(4):265-269, {y}.",
    "neurips": "{a} {b} and {c} {d}. {t}. In Advances in Graphs, {y}.",
    "mla": "{b}, {a}, and {c} {d}. \u201c{t}.\u201d Graph Policy, vol. 24, {y}, pp. 265-69.",
    "book": "{b}, {a[0]}., & {d}, {c[0]}. ({y}). {t}. Cambridge, MA: Graph Press.",
    "with a DOI": "{b}, {a[0]}. ({y}). {t}. Graphs, 2, 5-9. https://doi.org/10.1234/g-{y}-5",
}
TITLES = [work[-1] for work in WORKS]


def references(style):
    return [STYLES[style].format(**dict(zip("abcdyt", work, strict=True))) for work in WORKS]


def wrapped(texts, width=60, indent="", after=()):
    blocks = (textwrap.wrap(it, width, subsequent_indent=indent) for it in texts)
    return [line for block in blocks for line in (*block, *after)]


def texts(lines):
    found = [text for _, text in split_references(lines)]
    return [text[marker.end() :] if (marker := MARKER.match(text)) else text for text in found]


LAYOUTS = {
    "nothing but text": wrapped,
    "blank lines": lambda it, width: wrapped(it, width, after=[""]),
    "hanging": lambda it, width: wrapped(it, width, indent="   "),
    "double spacing": lambda it, width: "\n\n".join(wrapped(it, width)).split("\n"),
    "heading": lambda it, width: ["7 References", *wrapped(it, width)],
    "line numbers": lambda it, width: [f"{n} {x}" for n, x in enumerate(wrapped(it, width), 98)],
    "on the right": lambda it, width: [f"{x}  {n}" for n, x in enumerate(wrapped(it, width), 98)],
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_list_without_markers_is_divided(style, layout):
    for width in (45, 58, 70, 85):
        assert texts(LAYOUTS[layout](references(style), width)) == references(style), width


@pytest.mark.parametrize(
    "marker",
    [
        "[{}] ",
        "[{}]",
        "{}. ",
        "{}.",
        "({}) ",
        "{}) ",
        "{} ",
        "{}\t",
        "[Mo+7{}] ",
        "\u2022 ",
        "{}.\n",
    ],
)
@pytest.mark.parametrize("first", [1, 6])
def test_markers_divide_a_list(marker, first):
    for style in ("ieee", "vancouver", "with a DOI"):
        lines = []
        for number, text in enumerate(references(style), first):
            lines += (marker.format(number) + "\n".join(wrapped([text]))).split("\n")
        assert texts(lines) == references(style)


def test_superscript_numbers_run_into_the_names():
    listed = references("ieee")
    assert texts(wrapped(f"{n}{text}" for n, text in enumerate(listed, 1))) == listed


def test_markers_that_were_copied_as_a_column():
    assert texts(["[1]", "[2]", "[3]", "[4]", "", *wrapped(references("ieee"))]) == references(
        "ieee"
    )


def test_a_number_that_starts_a_line_need_not_be_a_marker():
    lines = [
        "1. Moss A, Reed B. Counting links in the literature. Graphs, vol.",
        "2. Oslo: Graph Press;",
        "1973. Second printing.",
        "2. Lake D. Walks on graphs and their many uses. Graphs. 2016;4:1-",
        "3.",
        "3. Stone H. Indexes. Graphs. 1997;2:5-9.",
    ]
    assert [index for index, _ in split_references(lines)] == [0, 3, 5]


@pytest.mark.parametrize(
    "margin",
    [
        ["12"],
        ["", "12", "", "\fMoss et al.", ""],
        ["Page 3 of 12"],
        ["A. Moss / Journal of Graph Studies 7 (2013) 914\u2013923"],
    ],
)
def test_the_margins_of_a_page_are_left_out(margin):
    lines = wrapped(references("apa"))
    for place in range(1, len(lines)):
        if not lines[place - 1].endswith("-"):
            assert texts([*lines[:place], *margin, *lines[place:]]) == references("apa"), place


def test_a_running_head_with_the_page_number():
    lines = wrapped(references("apa") * 4)
    lines[20:20], lines[4:4] = ["Graph Studies 13"], ["12 Graph Studies"]
    assert texts(lines) == references("apa") * 4


def test_organisations_and_repeated_authors():
    listed = [
        "Moss, Ada. 1973. \u201cCounting Links in the Literature.\u201d Graphs 24 (4): 265-69.",
        "\u2014\u2014\u2014. 1974. \u201cMore Links in the Literature.\u201d Graphs 25 (1): 1-9.",
        "Office for Graph Statistics. 2020. The State of Graphs in the World. Oslo: Graph Press.",
        "Reed, Ben. n.d. \u201cA Note on Walks That Never End.\u201d Unpublished manuscript.",
    ]
    expected = [text.replace("\u2014" * 3, "Moss, Ada") for text in listed]
    assert texts(wrapped(listed, 50)) == texts(listed) == expected


@pytest.mark.parametrize("marker", ["[{}] ", "{}. ", ""])
@pytest.mark.parametrize("style", ["apa", "harvard", "vancouver", "acl"])
def test_a_list_on_one_line(marker, style):
    line = " ".join(marker.format(n) + text for n, text in enumerate(references(style), 1))
    assert texts([line]) == references(style)


def test_wrapped_titles_with_markers():
    assert texts(wrapped((f"{n}. {title}" for n, title in enumerate(TITLES, 1)), 40)) == TITLES


def test_dois_added_below_a_pasted_list_stay_apart():
    added = ["10.1234/a", "10.1234/b"]
    assert texts([*wrapped(references("apa")), *added]) == [*references("apa"), *added]


@pytest.mark.parametrize(
    "spell", [str, str.lower, str.upper, str.title, "{}.".format, "{},".format]
)
def test_a_clean_list_is_neither_joined_nor_split(spell):
    odd = ["10 simple rules", "3D graphs", "12345", "10.1234/a-", "Kinds of", "1984", "p53 and me"]
    for style in STYLES:
        listed = references(style)
        for items in (listed, TITLES, [*listed[:2], *TITLES, *odd], [*odd, *listed], listed[:1]):
            lines = list(map(spell, items))
            for spaced in (lines, [*lines[:2], "", *lines[2:]]):
                assert [text for _, text in split_references(spaced)] == lines


def test_titles_under_numbered_topics_stay_apart():
    lines = ["1. Background", *TITLES[:2], "2. Methods", *TITLES[2:]]
    assert [text for _, text in split_references(lines)] == lines


@pytest.mark.parametrize(
    ("printed", "typed"),
    [
        ("the scien-|ti\ufb01c liter\u00ad|ature", "the scientific literature"),
        ("litera\x02ture of Paul\ufffeHus", "literature of Paul-Hus"),
        ("state-of-the-|art self-|citation, COVID-|19", "state-of-the-art self-citation, COVID-19"),
        ("intra-|and inter, 265\u2013|269", "intra- and inter, 265\u2013269"),
        (
            "Bj\u00a8ork, Garc\u00b4\u0131a, Lotka\u00b4s ``law''",
            "Björk, García, Lotka\u00b4s ``law''",
        ),
        ("10.1007/978-3-319-00000-5 8.", "10.1007/978-3-319-00000-5_8."),
        ("10.1234/s11-|abc-5.", "10.1234/s11-abc-5."),
        (
            "https:|//doi.|org/10.|1234/|j.joi.|2013.09.0|01",
            "https://doi.org/10.1234/j.joi.2013.09.001",
        ),
        ("doi: 10 . 1234 / j . joi . 2013.", "doi: 10.1234/j.joi.2013."),
        ("doi:10.1234/a5.|Epub 2013", "doi:10.1234/a5. Epub 2013"),
        ("doi:10.1234/a5|PMID: 123", "doi:10.1234/a5 PMID: 123"),
        ("doi:10.1234/a5|(2013).", "doi:10.1234/a5 (2013)."),
        ("10.1234/S0048-7333|(96)00917-1", "10.1234/S0048-7333(96)00917-1"),
        ("arXiv:1203.|4745, hep-|th/9711200", "arXiv:1203.4745, hep-th/9711200"),
        ("arXiv:hep-th/|9711200", "arXiv:hep-th/9711200"),
    ],
)
def test_lines_are_joined_as_typed(printed, typed):
    assert join_lines(printed.split("|")) == typed


def test_files_and_drafts_use_the_same_division(tmp_path):
    text = "References\n" + "\n".join(wrapped(references("with a DOI"), 47))
    [of_draft] = reference_list(None, text)
    for found in (parse_bibliography(text.encode(), "refs.txt"), of_draft):
        assert [it.doi for it in found.entries] == [f"10.1234/g-{work[4]}-5" for work in WORKS]
        assert found.entries[0].line == 2


@pytest.mark.parametrize("style", STYLES)
def test_a_pasted_list_is_not_a_draft(style, tmp_path):
    listed = [
        text.replace(title, title + " and more words" * 9)
        for text, title in zip(references(style), TITLES, strict=True)
    ]
    for lines in (wrapped(listed), wrapped(listed, after=[""]), ["References", *wrapped(listed)]):
        assert plain_draft(tmp_path / "refs.txt", "\n".join(lines).encode()) is None


def test_too_many_lines_are_refused():
    with pytest.raises(InvalidInputError, match="refs has over 100,000 lines"):
        parse_bibliography(b"a b\n" * (MOST_LINES + 1), "refs")
