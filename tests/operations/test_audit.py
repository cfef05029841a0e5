"""Auditing a draft, in process, from the command line, online and over gRPC."""

import pytest

import citewalk
from citewalk import Bibliography, Entry, InvalidInputError
from tests.support.corpora import import_papers
from tests.support.processes import cli, cli_json


def paper(name, title, year=2015, **fields):
    record = {"id": name, "title": title, "year": year, "doi": f"10.1000/{name}"}
    return record | {"authors": ["Ada Quill", "Bo Reed"], "venue": "Lunar Letters"} | fields


SPARSE = "Sparse maps of very old craters"
PAPERS = [
    paper("tides", "Tides of the inner moons", references=["classic", "dust"]),
    paper("dust", "Dust on the far side plains", references=["classic"]),
    paper("ice", "Ice in the polar shadows", references=["classic"]),
    paper("rock", "Rocks that ring when struck"),
    paper("bad", "Cheese found beneath the surface", retracted=True),
    paper("pre", SPARSE, 2014, doi="10.48550/arxiv.1401.00002", venue="arXiv"),
    paper("pub", SPARSE),
    paper("classic", "Regolith gardening by small impacts", 2001),
    paper("new", "Tides and ice, measured again", 2022, references=["tides", "ice"]),
]


def entry(key, name, **changes):
    own = next(it for it in PAPERS if it["id"] == name)
    fields = {"title": own["title"], "author": "Quill, A. and Reed, B.", "year": own["year"]}
    fields |= {"journal": own["venue"]} | changes
    return f"@article{{{key}, {', '.join(f'{k}={{{v}}}' for k, v in fields.items())}}}\n"


def write_draft(folder, entries, keys):
    (folder / "refs.bib").write_text("".join(entries))
    (folder / "draft.tex").write_text(
        "\\title{Moons}\n\nThe tides flex the moons.\n\n"
        f"Small impacts garden the regolith \\cite{{{keys}}}.\n\\bibliography{{refs}}\n"
    )
    return folder / "draft.tex"


@pytest.fixture(scope="module")
def moons(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moons")
    import_papers(folder, PAPERS)
    return folder


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    entries = [
        entry("tides", "tides", doi="10.1000/rock"),
        entry("dust", "dust", year=2005),
        entry("ice", "ice", author="Other, C."),
        entry("bad", "bad"),
        entry("pre", "pre"),
        entry("again", "bad", doi="10.1000/BAD"),
        entry("made", "ice", title="A <b>study</b> that <script>nobody</script> wrote"),
        entry("spare", "rock"),
    ]
    return write_draft(
        tmp_path_factory.mktemp("draft"), entries, "tides,dust,ice,bad,pre,made,tidez"
    )


def test_each_fault_is_found_with_its_place(moons, faulty):
    findings = cli_json("audit", faulty, "--corpus", moons, "--skip", "missing")["findings"]
    assert [
        (it["kind"], it["key"], it["line"], [p["id"] for p in it["papers"]]) for it in findings
    ] == [
        ("retracted", "bad", 4, ["bad"]),
        ("mismatch", "tides", 1, ["tides", "rock"]),
        ("mismatch", "dust", 2, ["dust"]),
        ("mismatch", "ice", 3, ["ice"]),
        ("undefined", "tidez", 5, []),
        ("duplicate", "again", 6, ["bad"]),
        ("published", "pre", 5, ["pub"]),
        ("unmatched", "made", 7, []),
        ("unused", "again", 6, []),
        ("unused", "spare", 8, []),
    ]
    assert findings[1]["remedy"] == "Change it to 10.1000/tides."
    assert findings[4]["remedy"].endswith("perhaps to tides.")
    assert "only the corpus was asked" in findings[7]["evidence"]


def test_a_clean_draft_only_lacks_papers_each_in_its_paragraph(moons, tmp_path):
    entries = [
        entry("a", "tides", year=2016),
        entry("b", "dust", doi="10.1000/dust"),
        entry("c", "ice"),
    ]
    draft, engine = write_draft(tmp_path, entries, "a,b,c"), citewalk.open(moons)
    audit = engine.audit(draft)
    assert (audit.references, audit.matched, {it.kind for it in audit.findings}) == (
        3,
        3,
        {"missing"},
    )
    found = {it.papers[0].id: it for it in audit.findings}
    assert not found.keys() & {"tides", "dust", "ice", "bad"}
    assert (found["classic"].file, found["classic"].line) == (str(draft), 5)
    assert found["new"].evidence.startswith("It is newer than your latest reference, of 2016.")
    assert "classic" not in {
        it.papers[0].id for it in engine.audit(draft, exclude="classic").findings
    }
    assert engine.audit(draft, k=0).findings == []


def test_a_bare_bibliography_has_no_unused_entries(moons, faulty):
    audit = citewalk.open(moons).audit(faulty.with_name("refs.bib"), skip=["missing"])
    assert audit.references == 8
    assert not {"unused", "undefined"} & {it.kind for it in audit.findings}


def test_duplicates_are_found_outside_the_corpus_but_editions_are_none(moons):
    book = {"title": "A long handbook of satellites", "authors": ["Zed Yarrow"]}
    entries = [
        Entry(key="a", year=1990, **book),
        Entry(key="b", year=1990, **book),
        Entry(key="c", year=2004, **book),
        Entry(key="C", title="Something else entirely"),
    ]
    findings = (
        citewalk.open(moons).audit(Bibliography(entries=entries), skip=["unmatched"]).findings
    )
    assert [(it.kind, it.key) for it in findings] == [("duplicate", "b"), ("duplicate", "C")]


def test_the_reports_and_the_exit_status(moons, faulty):
    command = ("audit", faulty, "--corpus", moons)
    lines = cli(*command, "--format", "lines", "--fail-on", "retracted", status=3).stdout
    assert lines.startswith(f"{faulty.with_name('refs.bib')}:4: retracted: bad: Cheese found")
    assert f"\n{faulty}:5: undefined: tidez. " in lines
    page = cli(*command, "--format", "html").stdout
    assert "&lt;script&gt;nobody" in page
    assert "<script" not in page
    text = cli(*command).stdout
    assert text.startswith(f"{faulty}: 5 of 6 references were found. Findings: 1 retracted, 3 mis")
    assert "kind" in cli(*command, "--fail-on", "retractions", status=2).stderr


def test_a_string_is_not_a_draft(moons):
    with pytest.raises(InvalidInputError, match="as a Path"):
        citewalk.open(moons).audit("draft.tex")


def test_fail_on_does_not_pass_without_the_bibliography(moons, tmp_path):
    draft = write_draft(tmp_path, [entry("ice", "ice")], "ice")
    command = ("audit", draft, "--corpus", moons, "--skip", "missing", "--fail-on", "undefined")
    draft.write_text("Ice \\cite{nokey}.\\bibliography{gone}")
    done = cli(*command, status=2)
    assert "not everything could be checked" in done.stdout
    assert "--fail-on cannot pass" in done.stderr
    draft.write_text("Ice \\cite{ice}.\\bibliography{IEEEabrv,refs}")
    cli(*command)


def test_an_unreadable_exclusion_is_an_error(moons, faulty):
    unreadable = Bibliography(name="seen.bib", content=b"\x89PNG\r\n\x1a\n\0\0\0")
    with pytest.raises(InvalidInputError, match=r"seen\.bib"):
        citewalk.open(moons).audit(faulty, exclude=[unreadable])


def test_a_draft_of_stop_words_has_no_missing_papers(moons, tmp_path):
    (tmp_path / "a.tex").write_text("\\section{The}\n\nOf the and.\n")
    found = citewalk.open(moons).audit(tmp_path / "a.tex", checks=["uncited"])
    assert any("too little on this subject" in it for it in found.notices)
