"""Every work and person here is made up."""

import csv
import io
import json
import re
import shutil
import subprocess

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from msgspec.structs import replace

from citewalk.bibliography.entry import Entry
from citewalk.bibliography.export import EXPORT_FORMATS, as_exported, citation_key, export
from citewalk.bibliography.export.maths import is_safe
from citewalk.bibliography.readers import parse_bibliography
from citewalk.errors import InvalidInputError

PAPER = Entry(
    id="W 1{%}",
    title=r"The BERT of $AdS_5\times S^5$: 5% & more",
    authors=["Döe, Jane", "van Roe, R.", "Walks and Graphs Collaboration"],
    year=2001,
    venue="J. Walks & Graphs",
    doi="10.1000/a_b",
    arxiv="hep-th/9901001",
    pmid="123",
    retracted=True,
)
TITLES = [
    r"\input{secret} \write18{touch ran} $\input{secret}$ ^^5cinput",
    "Unbalanced } { and $ # _ ~ ^ \\",
    "$x^a^b$ $\\frac1$ $\\unknown$ $\\mathbb{Z}_2$ $5 to $10",
    "=1+1",
    "'@quoted\nER  - \n@article{x,",
    '\N{GREEK SMALL LETTER BETA} ≤ 中文 Ж ą ð «a» -- "b" ``c',
]
AWKWARD = [
    Entry(
        id=f"-{number}", title=title, authors=["Éa 中文", "Ça Group", "+A and B, C, D"], year=2000
    )
    for number, title in enumerate(TITLES)
]
PIECES = [*"aZ1 {}$^_'\"`-~%&#\\@[<>,;=\néą中", " and ", r"\"o", r"\alpha ", "<i>", "&amp;"]
awkward_text = st.lists(st.sampled_from(PIECES)).map("".join) | st.text(max_size=30)
papers = st.builds(
    Entry,
    id=st.text(min_size=1, max_size=10),
    title=awkward_text,
    authors=st.lists(awkward_text, max_size=3),
    year=st.none() | st.integers(1500, 2100),
    venue=awkward_text,
    doi=st.just("") | awkward_text.map("10.1000/".__add__),
    arxiv=st.sampled_from(["", "2101.00001"]),
    pmid=st.sampled_from(["", "123"]),
    retracted=st.booleans(),
)


def read_back(entries, format):
    found = parse_bibliography(export(entries, format).encode(), "export")
    assert found.problems == []
    return [replace(entry, line=None) for entry in found.entries]


@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_a_tidy_paper_comes_back_as_it_was(format):
    assert read_back([PAPER, PAPER], format) == [replace(PAPER, key=citation_key(PAPER))]
    assert [entry.title for entry in read_back(AWKWARD, format)] == [
        " ".join(title.split()) for title in TITLES
    ]


@seed(1)
@given(st.lists(papers, min_size=1, max_size=3, unique_by=lambda paper: paper.id))
def test_any_paper_comes_back_normalised(entries):
    for format in EXPORT_FORMATS:
        assert read_back(entries, format) == [as_exported(entry) for entry in entries]


def test_what_is_normalised():
    work = as_exported(
        Entry(id="1", title='Retracted: Schr\\"o\n <i>a</i> &amp; b', authors=["Jo van Roe Jr."])
    )
    assert (work.title, work.authors, work.retracted) == ("Schrö a & b", ["van Roe Jr., Jo"], True)


def test_keys_are_stable_and_tell_papers_apart():
    assert re.fullmatch("doe2001bert-[a-z2-7]{8}", citation_key(PAPER))
    assert citation_key(PAPER) == citation_key(replace(PAPER, retracted=False, venue=""))
    assert citation_key(PAPER) != citation_key(replace(PAPER, id="W2"))
    assert citation_key(Entry(id="1")) == "anon-nodle477"


def test_fields_are_where_zotero_looks():
    (item,) = json.loads(export([PAPER], "csl-json"))
    assert item["author"][0] == {"family": "Döe", "given": "Jane"}
    assert item["author"][2] == {"literal": "Walks and Graphs Collaboration"}
    assert (item["DOI"], item["title"][:14]) == (PAPER.doi, "RETRACTED: The")
    assert "DO  - 10.1000/a_b\n" in export([PAPER], "ris")
    assert r"{BERT} of {$AdS_5\times S^5$}: 5{\%}" in export([PAPER], "bibtex")


def test_no_cell_is_a_formula():
    rows = csv.reader(io.StringIO(export(AWKWARD, "csv")))
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@\t\r"))]


@pytest.mark.parametrize("maths", ["x^", "x_a_b", "{x", "x}", r"\def", "a&b", r"{\bar x_1}_2"])
def test_doubtful_maths_is_text(maths):
    assert not is_safe(maths)


def test_an_unknown_format_is_refused():
    with pytest.raises(InvalidInputError, match="Use bibtex, ris"):
        export([PAPER], "word")


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("bibtex")),
    reason="pdflatex or bibtex is missing (Debian: texlive-latex-base)",
)
@pytest.mark.parametrize("style", ["abbrv", "alpha"])
def test_bibtex_compiles(tmp_path, style):
    (tmp_path / "refs.bib").write_text(export([PAPER, *AWKWARD], "bibtex"), encoding="utf-8")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\begin{document}\nocite{*}"
        rf"\bibliographystyle{{{style}}}\bibliography{{refs}}\end{{document}}"
    )
    latex = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-draftmode", "paper"]
    for command in (latex, ["bibtex", "paper"], latex):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60)
        assert done.returncode == 0, done.stdout.decode(errors="replace")
    typeset = (tmp_path / "paper.bbl").read_text(encoding="utf-8")
    assert "RETRACTED" in typeset
    assert "BERT" in typeset
    assert "\\input" not in typeset
