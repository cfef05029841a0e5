"""What a manuscript in each format tells an audit about its citations."""

from dataclasses import replace
from pathlib import Path

import pytest

import citewalk
from citewalk.core import limits
from citewalk.core.entry import Bibliography
from citewalk.documents.manuscripts import manuscript_from_content, manuscript_from_text
from citewalk.operations.audit_request import audit_request
from citewalk.operations.messages.audit import AuditRequest, DraftCitation, DraftParagraph
from tests.support import word as w

BIB = "".join(
    f"@article{{{key}, title={{On the {key} of graphs}}, author={{Ann Lee}}, year=2001}}\n"
    for key in ("walks", "cuts", "flows")
)


def request_of(folder: Path, name: str, draft: str, bib: str = BIB) -> AuditRequest:
    (folder / "refs.bib").write_text(bib)
    (folder / name).write_text(draft)
    return audit_request(folder / name, [], {})


def markers_of(request: AuditRequest) -> list[tuple[str, int | None, list[int]]]:
    """The word before each marker, its line and its entries."""
    return [
        (it.text[: marker.offset].rstrip().rpartition(" ")[2], marker.line, marker.entries)
        for it in request.paragraphs
        for marker in it.markers
    ]


KEYED = {
    "a.tex": "\\section{One}\\bibliography{refs}\n\nWalks  \\emph{mix}~\\citep[see][]{cuts,\n"
    "walks} fast (as $x$ grows \\cite{lost}, too).\nWe follow \\citet{flows} here\n"
    "and there \\cite{?}.\\nocite{cuts}\n",
    "a.md": "---\nbibliography: refs.bib\n---\n"
    "Walks  *mix* [see @cuts; @walks] fast\n(as $x$ grows [@lost], too).\n"
    "We follow @flows here\nand [there](https://x.org) [?].\n",
    "a.typ": '#bibliography("refs.bib")\n\nWalks  _mix_ @cuts @walks fast\n'
    "(as $x$ grows @lost, too).\nWe follow #cite(<flows>) here\nand there [?].\n",
}


@pytest.mark.parametrize("name", KEYED)
def test_keyed_markers_have_their_place_line_and_entries(tmp_path: Path, name: str) -> None:
    first = 4 if name == "a.md" else 3
    assert markers_of(request_of(tmp_path, name, KEYED[name])) == [
        ("mix", first, [1, 0]),
        ("grows", first + 1, []),
        ("follow", first + 2, [2]),
        ("there", first + 3, []),
    ]


NAMES = ("Ames", "Bell", "Cole", "Dunn", "Earl", "Ford")
LISTED = [f"{it}, A. (2001). On the graphs of {it} trees. J. Graphs 4, 1-9." for it in NAMES]
NUMBERED = "".join(f"[{number}] {it}\n" for number, it in enumerate(LISTED, 1))


def typed(body: str, listed: str = NUMBERED) -> AuditRequest:
    text = f"# Title\n\n{body}\n\n## References\n\n{listed}"
    return audit_request(manuscript_from_text(text, "a.md"), [], {})


def faults(request: AuditRequest) -> tuple[list[str] | None, list[str] | None]:
    """The undefined and the unused keys, or None where the request does not vouch for them."""
    cited = [it.key for it in request.citations]
    keys = [entry.key for it in request.bibliographies for entry in it.entries]
    return (
        [it for it in cited if it not in keys and it != "*"] if request.has_all_entries else None,
        [it for it in keys if it not in cited] if request.has_all_citations else None,
    )


def notices(request: AuditRequest) -> str:
    return " ".join(problem for it in request.bibliographies for problem in it.problems)


def test_numbers_are_citations_and_intervals_are_not() -> None:
    request = typed(
        "Walks [1]-[3] mix\nfast [5, p. 6] in $[6]$ or [0, 6], with [1, 100] steps\n"
        "of x[40], as said [9]. <!-- [6] -->\n\n| Tool | Source |\n|-|-|\n| A | [4] |"
    )
    assert faults(request) == (["9"], ["6"])
    assert [it for it in markers_of(request) if it[2]][:2] == [
        ("Walks", 3, [0, 1, 2]),
        ("fast", 4, [4]),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "Walks (1, 2) mix (3-5) by Eq. (6).",
        "Walks^1,2^ mix^3-5^ by cm^6^.",
        "Walks<sup>1,2</sup> mix<sup>3-5</sup> by now.",
        "Walks\xb9,\xb2 mix\xb3\u207b\u2075 by cm\u2076.",
    ],
)
def test_round_and_raised_numbers_cite_but_may_have_been_missed(body: str) -> None:
    request = typed(body)
    assert [entries for *_, entries in markers_of(request)] == [[0, 1], [2, 3, 4]]
    assert faults(request) == (None, None)


def test_an_equation_number_cites_nothing() -> None:
    assert markers_of(typed("Walks [1-5] obey (6) here.")) == [("Walks", 3, [0, 1, 2, 3, 4])]


def test_a_list_with_a_hole_or_few_markers_is_not_judged() -> None:
    assert faults(typed("Walks [1-6].", NUMBERED.replace("[6]", "[7]"))) == (None, None)
    assert faults(typed("Walks [1].")) == (None, None)


def test_word_superscripts(tmp_path: Path) -> None:
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>1-4</w:t></w:r>'
    body = f"<w:p><w:r><w:t>Walks spread</w:t></w:r>{raised}<w:r><w:t>.</w:t></w:r></w:p>"
    listed = (
        f"<w:p><w:r><w:t>{it}</w:t></w:r></w:p>" for it in ["References", *NUMBERED.splitlines()]
    )
    manuscript = manuscript_from_content(tmp_path / "a.docx", w.document(body, *listed))
    assert markers_of(audit_request(manuscript, [], {})) == [("spread", 1, [0, 1, 2, 3])]


def test_alphabetic_labels() -> None:
    listed = "".join(f"[{it[:3]}01] {it}\n" for it in LISTED)
    request = typed("Walks [Bel01, Ear01] mix [sic].", listed)
    assert markers_of(request) == [("Walks", 3, [1, 4])]


def test_authors_and_years() -> None:
    listed = (
        "Ames, A. (2001a). On walks in graphs. J. Graphs 4, 1-9.\n\n"
        "Ames, A. (2001b). On cuts in graphs. J. Graphs 4, 10-19.\n\n"
        "Bo van Bell and Cy Cole. 2003. On flows in graphs. In Proc. Graphs.\n\n"
        "Bell B, Dunn D, Earl E (2003) On trees in graphs. J Graphs 5:1-9.\n"
    )
    request = typed(
        "Walks (Ames, 2001a, b; van Bell & Cole 2003) mix.\nHowever, Bell and Dunn (2003) and\n"
        "others (Ames 2001) or we (Ford, 1999) differ.",
        listed,
    )
    assert [(word, entries) for word, _, entries in markers_of(request)] == [
        ("Walks", [0, 1, 2]),
        ("mix.", [3]),
        ("others", []),
        ("we", []),
    ]
    assert faults(request) == (None, None)


def latex(body: str, preamble: str = "") -> str:
    return f"{preamble}\\begin{{document}}\n{body}\n\\bibliography{{refs}}\\end{{document}}"


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        (
            latex("\\caption{A \\cite{walks}}\\section{B \\cite{cuts,x}} % \\cite{flows}"),
            (["x"], ["flows"]),
        ),
        (latex("\\cite{walks} \\bert", "\\newcommand{\\bert}{B \\cite{cuts}}"), ([], ["flows"])),
        (latex("\\cite{walks} \\mycite{p}{cuts}", "\\def\\mycite#1#2{\\cite[#1]{#2}}"), ([], None)),
        (latex("\\cite{walks} \\citepage{12}{cuts}"), ([], ["flows"])),
        (latex("\\cite{walks,x} \\input{lost}"), (None, None)),
    ],
)
def test_what_latex_vouches_for(tmp_path: Path, draft: str, expected: object) -> None:
    assert faults(request_of(tmp_path, "a.tex", draft)) == expected


def test_linked_and_broken_entries(tmp_path: Path) -> None:
    bib = (
        "@inproceedings{walks, ids={old}, title={On walks}, crossref={proc}}\n"
        "@article{broken, title={On cuts, year=2001\n"
        "@proceedings{proc, title={Graphs}, year=2001}\n"
    )
    request = request_of(tmp_path, "a.tex", latex("Walks \\cite{old} cut \\cite{broken}."), bib)
    assert faults(request) == ([], [])
    assert markers_of(request)[0] == ("Walks", 2, [0])
    assert "the entry broken was not read" in notices(request)


def test_addresses_handles_and_code_in_markdown(tmp_path: Path) -> None:
    draft = (
        "---\nbibliography: refs.bib\n---\n# One {#intro}\n\nAs @walks and @lost say in @intro.\n\n"
        "Write to {a,b}@uni.edu, or @jdoe on Twitter.\n\n```{r, fig.cap='By @cuts'}\n1\n```\n"
    )
    assert faults(request_of(tmp_path, "a.md", draft)) == (["lost"], ["flows"])
    computed = draft + "`r paste0('@', key)`"
    assert faults(request_of(tmp_path, "a.md", computed)) == (["lost"], None)


def test_a_bibliography_that_was_not_uploaded_gives_one_notice() -> None:
    text = "\\section{A} Walks \\cite{cuts,other}. \\bibliography{refs,more}"
    given = [Bibliography(name="refs.bib", content=BIB.encode())]
    request = audit_request(manuscript_from_text(text), given, {})
    assert not request.has_all_entries
    assert notices(request).endswith("Add more.bib.")
    assert markers_of(request) == [("Walks", 1, [1])]


def test_a_file_that_an_upload_names_is_not_opened(tmp_path: Path) -> None:
    (file := tmp_path / "refs.bib").write_text(BIB)
    manuscript = manuscript_from_text(f"\\section{{A}} \\cite{{cuts}} \\bibliography{{{file}}}")
    manuscript = replace(manuscript, bibliographies=[Bibliography(name=str(file))])
    assert not any(it.entries for it in audit_request(manuscript, [], {}).bibliographies)


def test_too_many_entries_leave_the_cited(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, "ENTRIES", 2)
    request = request_of(tmp_path, "a.tex", latex("Walks \\cite{cuts,x}."))
    assert [entry.key for entry in request.bibliographies[0].entries] == ["cuts"]
    assert faults(request) == (["x"], None)


@pytest.mark.parametrize(
    ("command", "undefined"), [("bibliography{refs}", []), ("addbibresource{refs.bib}", ["Walks"])]
)
def test_case_matters_to_biber(
    tmp_path: Path, engine: citewalk.Recommender, command: str, undefined: list[str]
) -> None:
    request_of(tmp_path, "a.tex", f"\\{command} Walks \\cite{{Walks}}.")
    found = engine.audit(tmp_path / "a.tex").findings
    assert [it.key for it in found if it.kind == "undefined"] == undefined


@pytest.mark.parametrize(
    "listed",
    [
        f"\\begin{{thebibliography}}{{9}}\\bibitem{{a}} {LISTED[0]} [?]\\end{{thebibliography}}",
        f"References\n{LISTED[0]}",
        f"[1] {LISTED[0]}",
    ],
)
def test_a_snippet_keeps_its_references_out_of_its_prose(listed: str) -> None:
    manuscript = manuscript_from_text(f"Walks mix 5% faster.\n\n{listed}")
    assert [entry.year for entry in manuscript.bibliographies[0].entries] == [2001]
    assert [(it.context, it.span.start) for it in manuscript.gaps] == [("Walks mix 5% faster.", 20)]


def test_a_snippet_with_numbered_steps_has_no_references() -> None:
    manuscript = manuscript_from_text("We did this.\n1. We walk on graphs [?].\n2. We cut them.")
    assert (manuscript.bibliographies, len(manuscript.gaps)) == ([], 1)


def test_a_name_decides_the_format_of_text() -> None:
    text = "Walks [?]. <!-- [?] -->"
    assert len(manuscript_from_text(text, "A.MD").gaps) == 1
    assert [manuscript_from_text(text, it).format for it in ("a.typ", "a.pdf", "a")] == [
        "typst",
        "plain",
        "plain",
    ]


def test_a_long_heading_is_cut(tmp_path: Path) -> None:
    request = request_of(tmp_path, "a.tex", f"\\section{{{'Long ' * 500}}}\n\nOne.\n\nTwo.")
    assert [len(it.heading) for it in request.paragraphs] == [limits.HEADING_CHARACTERS] * 2


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"paragraphs": [DraftParagraph(heading="x" * 201)]}, "heading"),
        ({"paragraphs": [DraftParagraph(file="x" * 2001)]}, "file name"),
        ({"citations": [DraftCitation(key="x" * 2001)]}, "key"),
        ({"paragraphs": [DraftParagraph()] * 200_001}, "number of paragraphs"),
        ({"paragraphs": [DraftParagraph(file="x" * 2000)] * 20_000}, "all headings"),
    ],
)
def test_names_and_paragraphs_are_limited(fields, cause) -> None:
    with pytest.raises(citewalk.InvalidInputError, match=cause):
        AuditRequest(**fields)
