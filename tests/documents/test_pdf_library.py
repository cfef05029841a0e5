"""A folder of PDFs as a library."""

from pathlib import Path

import pytest

from citewalk import InvalidInputError
from citewalk.core import limits
from citewalk.documents.library import identify, read_library
from tests.support.pdfs import Text, column, pdf

TITLE = "Walking the citation graph"
PROSE = "The walk starts at the seeds and it goes on until it has seen enough of the graph."
PAGE = [
    Text(72, 120, TITLE, 18),
    Text(72, 150, "Ada Author and Bo Writer"),
    *column(72, 200, [PROSE] * 9, width=90),
]
STAMP = Text(20, 600, "arXiv:hep-th/9901001v2 [hep-th] 5 Jan 1999", 20, sideways=True)
MASTHEAD = [Text(200, 60, "Applied Graph Letters", 22), Text(200, 80, "journal homepage: x.org")]
COVER = [Text(72, 90, "An Archive of Papers", 30), Text(72, 200, "To cite this version:")]


def with_note(*lines):
    return pdf([*PAGE, *(Text(72, 700 + 10 * i, line, 8) for i, line in enumerate(lines))])


# A file's name, its content, its DOI and its arXiv id.
FILES = [
    ("plain.PDF", pdf(PAGE), "", ""),
    ("storage/AB12/stamp.pdf", pdf([*PAGE, STAMP]), "", "hep-th/9901001"),
    ("2001.01234v2.pdf", pdf(PAGE), "", "2001.01234"),
    ("10.1234_abc.5.pdf", pdf(PAGE), "10.1234/abc.5", ""),
    ("subject.pdf", pdf(PAGE, metadata={"Subject": "Tests, doi:10.1234/m"}), "10.1234/m", ""),
    ("word.pdf", pdf(PAGE, metadata={"Title": "Microsoft Word - final.doc"}), "", ""),
    ("masthead.pdf", pdf([*MASTHEAD, *PAGE]), "", ""),
    ("cover.pdf", pdf(COVER, PAGE), "", ""),
    ("owner.pdf", pdf(PAGE, password=""), "", ""),
    ("footer.pdf", with_note("Tests 3 | https://doi.org/10.1234/own"), "10.1234/own", ""),
    ("broken.pdf", with_note("© 2020. doi:10.1234/journal.", "0123"), "10.1234/journal.0123", ""),
    ("data.pdf", with_note("https://doi.org/10.5281/zenodo.1"), "", ""),
    ("journal.pdf", with_note("DOI: 10.1002/(ISSN)1097-0258"), "", ""),
    ("template.pdf", with_note("https://doi.org/10.1145/nnnnnnn.nnnnnnn"), "", ""),
    ("reply.pdf", with_note("A reply to the article at", "doi:10.1234/other"), "", ""),
    (
        "cites.pdf",
        with_note("References", "[1] A. Adams, arXiv:1901.00001,", "doi:10.1234/c"),
        "",
        "",
    ),
]


def test_each_file_is_identified(tmp_path):
    for name, content, *_ in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    found = read_library(tmp_path)
    assert found.problems == []
    assert {it.key: (it.title, it.doi, it.arxiv) for it in found.entries} == {
        name: (TITLE, doi, arxiv) for name, _, doi, arxiv in FILES
    }
    assert all(it.text.startswith(f"{TITLE}. Ada Author and Bo Writer") for it in found.entries)


def test_bad_files_are_named_and_the_rest_are_read(tmp_path):
    (tmp_path / "good.pdf").write_bytes(pdf(PAGE))
    (tmp_path / "cut.pdf").write_bytes(pdf(PAGE)[:200])
    (tmp_path / "locked.pdf").write_bytes(pdf(PAGE, password="secret"))
    (tmp_path / "scan.pdf").write_bytes(pdf([]))
    (tmp_path / "._good.pdf").write_bytes(b"\0")
    (tmp_path / ".trash").mkdir()
    (tmp_path / ".trash/old.pdf").write_bytes(pdf(PAGE))
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "moved.pdf").symlink_to(tmp_path / "nowhere")
    found = read_library(tmp_path)
    assert [it.key for it in found.entries] == ["good.pdf"]
    causes = [
        "cut.pdf is damaged",
        "locked.pdf is encrypted",
        "moved.pdf is a broken",
        "scan.pdf has no text",
    ]
    assert all(cause in problem for cause, problem in zip(causes, found.problems, strict=True))


def test_a_folder_with_no_pdf_or_too_many_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InvalidInputError, match="has no PDF files"):
        read_library(tmp_path)
    monkeypatch.setattr(limits, "ENTRIES", 2)
    for name in "abc":
        (tmp_path / f"{name}.pdf").touch()
    with pytest.raises(InvalidInputError, match="has over 2 PDFs"):
        read_library(tmp_path)


def test_an_uploaded_file():
    (entry,) = identify(Path("papers/a.pdf"), pdf(PAGE)).entries
    assert (entry.key, entry.title) == ("papers/a.pdf", TITLE)
    assert identify(Path("b.pdf"), b"text").problems == ["b.pdf is not a PDF."]
