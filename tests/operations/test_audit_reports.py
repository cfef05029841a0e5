"""What an audit tells an author about gaps, doubtful entries and places."""

import pytest
from msgspec.structs import replace

import citewalk
from citewalk import Bibliography, Entry
from citewalk.documents.manuscripts import manuscript_from_text
from citewalk.fronts.audit_report import as_lines
from citewalk.operations.audit_request import audit_request, lacks_bibliography
from citewalk.operations.table import AUDIT
from tests.operations.test_audit import PAPERS, entry, write_draft
from tests.support.corpora import import_papers
from tests.support.pdfs import column, pdf
from tests.support.processes import cli


@pytest.fixture(scope="module")
def moons(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moons")
    import_papers(folder, PAPERS)
    return folder


def findings_of(corpus, *entries, name="refs.bib", online=False):
    request = audit_request(Bibliography(name=name, entries=list(entries)), [], {"k": 0})
    request = replace(request, not_on_openalex=list(range(len(entries) * online)))
    return citewalk.open(corpus)._call(AUDIT, request, None)


def test_a_gap_that_is_left_has_a_notice_and_hides_no_entry(moons, tmp_path):
    draft = write_draft(tmp_path, [entry("a", "tides")], "?")
    audit = citewalk.open(moons).audit(draft, k=0)
    assert audit.notices == [f"The draft still has 1 gap to fill: {draft} line 5."]
    assert (audit.references, audit.findings) == (1, [])


def test_a_gap_needs_no_bibliography():
    draft = manuscript_from_text("# Moons\n\n## Tides\n\nTides flex [?].", "d.md")
    assert not lacks_bibliography(audit_request(draft, [], {}))


def test_a_question_mark_in_a_pdf_is_an_undefined_key(moons, tmp_path):
    prose = (
        "The tides flex the inner moons [?], and that heats them from within. " + "So it is. " * 30
    )
    (tmp_path / "d.pdf").write_bytes(pdf(column(72, 100, [prose])))
    findings = citewalk.open(moons).audit(tmp_path / "d.pdf", k=0).findings
    assert [(it.kind, it.key, it.line) for it in findings] == [("undefined", "?", 1)]


def test_an_invented_entry_with_a_real_doi_is_unmatched_once_openalex_lacks_it(moons):
    made = Entry(title="Wormholes predict tenure", authors=["Z. Nobody"], doi="10.1000/rock")
    assert [it.kind for it in findings_of(moons, made).findings] == ["mismatch"]
    kinds = [it.kind for it in findings_of(moons, made, online=True).findings]
    assert kinds == ["mismatch", "unmatched"]


def test_an_entry_with_a_likely_record_is_not_called_absent(moons):
    reprint = Entry(title=PAPERS[0]["title"], authors=["Ada Quill"], year=1990, venue="Icarus")
    [found] = findings_of(moons, reprint, online=True).findings
    assert found.evidence == "No record is surely this work, and OpenAlex was asked too."
    assert [it.id for it in found.papers] == ["tides"]


@pytest.mark.parametrize(
    ("name", "said"),
    [("d.pdf", "the entry at page 9"), ("d.docx", "the entry at paragraph 9")],
)
def test_a_duplicate_names_the_unit_of_its_twin(moons, name, said):
    twin = Entry(line=9, doi="10.1000/ice")
    [found] = findings_of(moons, twin, replace(twin, line=10), name=name).findings
    assert found.evidence == f"It is the same work as {said}."


def test_a_title_keeps_its_own_last_mark(moons):
    [line] = as_lines(findings_of(moons, Entry(title="Who dug the canals?")), "refs.bib")
    assert "canals? It is not" in line


def test_a_bare_references_heading_is_no_bibliography():
    text = "---\nbibliography: refs.bib\n---\n\nTides [@a].\n\n# References\n\n::: {#refs}\n:::\n"
    assert manuscript_from_text(text, "d.md").bibliographies == []


def test_the_report_names_the_option_that_checks_the_rest(moons, tmp_path):
    draft = write_draft(tmp_path, [entry("a", "ice", title="Who dug the canals?")], "a")
    assert "use --online" in cli("audit", draft, "--corpus", moons).stderr
