"""Every work and person here is made up."""

import csv
import io
import json
import re

import pytest
from hypothesis import assume, given, seed
from hypothesis import strategies as st
from msgspec.structs import asdict, replace

from citewalk.core.entry import Entry
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers import parse_bibliography
from citewalk.documents.export import EXPORT_FORMATS, as_exported, export
from citewalk.documents.export.maths import is_safe
from citewalk.documents.export.types import TYPE_NAMES
from citewalk.documents.export.unicode import without_tex
from citewalk.documents.export.works import Work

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
    type="article",
    volume="12",
    issue="3",
    pages="45-67",
    publisher="Quill and Sons",
)
WHOLE = Work(
    **asdict(PAPER),
    open_access_url="https://example.org/a.pdf",
    worldwide_citations=0,
    abstract="We walk\non $S^5$.",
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
    Work(
        id=f"-{number}",
        authors=["Éa 中文", "Ça Group", "+A and B, C, D"],
        year=2000,
        **dict.fromkeys(["title", "volume", "pages", "publisher", "abstract"], title),
    )
    for number, title in enumerate(TITLES)
]
PIECES = [*"aZ1 {}$^_'\"`-~%&#\\@[<>,;=\néą中", " and ", r"\"o", r"\alpha ", "<i>", "&amp;"]
awkward_text = st.lists(st.sampled_from(PIECES)).map("".join) | st.text(max_size=30)
papers = st.builds(
    Work,
    key=st.just(""),
    id=st.text(min_size=1, max_size=10),
    title=awkward_text,
    authors=st.lists(awkward_text, max_size=3),
    year=st.none() | st.integers(1500, 2100),
    venue=awkward_text,
    doi=st.just("") | awkward_text.map("10.1000/".__add__),
    arxiv=st.sampled_from(["", "2101.00001"]),
    pmid=st.sampled_from(["", "123"]),
    retracted=st.booleans(),
    type=st.sampled_from(["", "erratum", *TYPE_NAMES]),
    **dict.fromkeys(["volume", "issue", "pages", "publisher", "abstract"], awkward_text),
    open_access_url=awkward_text | awkward_text.map("https://example.org/".__add__),
)


def read_back(entries, format):
    found = parse_bibliography(export(entries, format).encode(), "export")
    assert found.problems == []
    return [replace(entry, line=None) for entry in found.entries]


@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_a_tidy_paper_comes_back_as_it_was(format):
    title = PAPER.title if format == "bibtex" else "The BERT of AdS₅\xd7S⁵: 5% & more"
    assert read_back([WHOLE, WHOLE], format) == [replace(PAPER, key="doe2001bert", title=title)]
    for kind in TYPE_NAMES:
        paper = replace(PAPER, key="Own:key", type=kind, title="", retracted=False)
        assert read_back([paper], format) == [paper]


def test_bibtex_keeps_an_awkward_title_as_it_is():
    assert [entry.title for entry in read_back(AWKWARD, "bibtex")] == [
        " ".join(title.split()) for title in TITLES
    ]


@seed(1)
@given(st.lists(papers, min_size=1, max_size=3, unique_by=lambda paper: paper.id))
def test_any_paper_comes_back_normalised(entries):
    # A table's reader takes a cell such as NULL for an empty one.
    written = repr(list(map(as_exported, entries)))
    assume(not re.search(r"(?i)'[<#]?(?:n/?a|nan|null|none)>?'", written))
    for format in EXPORT_FORMATS:
        for found, entry in zip(read_back(entries, format), entries, strict=True):
            expected = replace(as_exported(entry), key=found.key)
            if format != "bibtex" and re.search(r"[\\${]", expected.title):
                expected = replace(expected, title=found.title)
            assert found == expected


def test_what_is_normalised():
    work = as_exported(
        Entry(id="1", title='Retracted: Schr\\"o\n <i>a</i> &amp; b', authors=["Jo van Roe Jr."])
    )
    assert (work.title, work.authors, work.retracted) == ("Schrö a & b", ["van Roe Jr., Jo"], True)


def test_fields_are_where_zotero_looks():
    (item,) = json.loads(export([PAPER], "csl-json"))
    assert item["author"][0] == {"family": "Döe", "given": "Jane"}
    assert item["author"][2] == {"literal": "Walks and Graphs Collaboration"}
    assert (item["DOI"], item["title"][:14]) == (PAPER.doi, "RETRACTED: The")
    assert "DO  - 10.1000/a_b\n" in export([PAPER], "ris")
    assert r"{BERT} of {$AdS_5\times S^5$}: 5{\%}" in export([PAPER], "bibtex")


def test_the_link_the_count_and_the_abstract_are_in_every_format():
    bibtex, ris, csl, table = (export([WHOLE], format) for format in EXPORT_FORMATS)
    assert "url = {https://example.org/a.pdf}" in bibtex
    assert "worldwide-citations = {0}" in bibtex
    assert "abstract = {We walk on {$S^5$}.}" in bibtex
    assert not re.search("note =", bibtex)
    assert "UR  - https://example.org/a.pdf\nAB  - We walk on S⁵.\n" in ris
    assert "M2  - Worldwide citations: 0\n" in ris
    assert "N1  -" not in ris
    (item,) = json.loads(csl)
    assert (item["URL"], item["abstract"]) == (WHOLE.open_access_url, "We walk on S⁵.")
    assert item["note"].endswith("\nWorldwide citations: 0")
    header, row = csv.reader(io.StringIO(table))
    assert ",".join(header[:12]) == (
        "Key,Item Type,Publication Year,Author,Title,Publication Title,DOI,Url,arXiv,PMID,"
        "Retracted,Citewalk ID"
    )
    assert row[-3:] == [WHOLE.open_access_url, "0", "We walk on S⁵."]


@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_only_a_web_link_is_written(format):
    assert "alert" not in export([replace(WHOLE, open_access_url="javascript:alert(1)")], format)


def test_identifiers_are_still_read_from_n1():
    old = "TY  - GEN\nTI  - Walks\nN1  - arXiv: 2101.00001\nN1  - Citewalk ID: W%201\nER  - \n"
    (entry,) = parse_bibliography(old.encode(), "old").entries
    assert (entry.id, entry.arxiv) == ("W 1", "2101.00001")


@pytest.mark.parametrize(
    ("venue", "kind"),
    [
        ("Proceedings of the 2019 CHI Conference on Human Factors", "inproceedings"),
        ("Proceedings of the 33rd ACM UIST", "inproceedings"),
        ("Proceedings of Machine Learning Research", "inproceedings"),
        ("CHI '19", "inproceedings"),
        ("Proceedings of the IEEE Conference on Computer Vision", "inproceedings"),
        ("Proceedings of the IEEE", "article"),
        ("Proceedings of the National Academy of Sciences", "article"),
        ("Proc. Natl. Acad. Sci. USA", "article"),
        ("Proceedings of the Royal Society B", "article"),
        ("Proceedings of the ACM on Human-Computer Interaction", "article"),
        ("Transactions of the ACL", "article"),
        ("arXiv (Cornell University)", "misc"),
        ("", "misc"),
    ],
)
def test_a_type_is_guessed_from_the_venue_only_if_it_is_unknown(venue, kind):
    assert export([Entry(title="Walks", venue=venue)], "bibtex").startswith(f"@{kind}{{")
    assert export([Entry(title="Walks", venue=venue, type="book")], "bibtex").startswith("@book{")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"$\mathbb{Z}_2 \to {\cal N}=4$ at $\sqrt{s}$", "\u2124₂ → N=4 at √(s)"),
        (r"\Lambda decay of W_{\infty} at 5% & more", "Λ decay of W_∞ at 5% & more"),
        (r"{BERT} on \(x^{n+1}_{ab}\)", "BERT on xⁿ⁺¹_(ab)"),
        (r"The \input{secret} of \today", "The input secret of today"),
        (r"$\frac$ and $a % b$", "frac and a % b"),
        ("From US$ 5 to US$ 6, $5 to $10 and {0,1}", "From US$ 5 to US$ 6, $5 to $10 and {0,1}"),
    ],
)
def test_tex_becomes_unicode(source, text):
    assert without_tex(source) == text


def test_csl_has_tags_for_the_scripts_that_unicode_lacks():
    (item,) = json.loads(export([Entry(title="$U_q(sl_2)$ and $CP^{N-1}$")], "csl-json"))
    assert item["title"] == "U<sub>q</sub>(sl₂) and CP<sup>N-1</sup>"


def test_the_preamble_is_one_quoted_string():
    preamble = export([Entry(title="中 \u201f \uff02")], "bibtex").partition("\n\n")[0]
    assert re.fullmatch(r'@preamble\{"[^"]+\{Zhong\}[^"]+"\}', preamble)


def test_no_cell_is_a_formula():
    rows = csv.reader(io.StringIO(export(AWKWARD, "csv")))
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@\t\r"))]


@pytest.mark.parametrize("maths", ["x^", "x_a_b", "{x", "x}", r"\def", "a&b", r"{\bar x_1}_2"])
def test_doubtful_maths_is_text(maths):
    assert not is_safe(maths)


def test_an_unknown_format_is_refused():
    with pytest.raises(InvalidInputError, match="Use bibtex, ris"):
        export([PAPER], "word")
