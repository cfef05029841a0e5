"""The routes behind the Write tab, without a browser."""

import io
import zipfile
from base64 import b64decode, b64encode

import httpx
import pytest

from tests.support.word import document, paragraph

MARKDOWN = "# Café\r\n\r\nReefs bleach.\nCrevasses speed glacier melt [?].\r\n"


@pytest.fixture(scope="module")
def call(site):
    def post(route, **body):
        reply = client.post(f"{site}api/{route}", json=body)
        return reply.json() if reply.is_success else reply.text

    with httpx.Client(timeout=60) as client:
        yield post


def upload(name, content, **more):
    return {"name": name, "content": b64encode(content).decode(), **more}


def files_of(answer):
    return {it["name"]: b64decode(it["content"]) for it in answer["files"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_an_edited_file_keeps_its_encoding_and_each_line_its_end(call, encoding):
    file = upload("a.qmd", MARKDOWN.encode(encoding))
    text = call("OpenFile", **file, is_draft=True)["text"]
    assert text == MARKDOWN.replace("\r", "")
    edited = file | {"text": f"Déjà vu\n{text}"}
    answer = call("ApplyChoices", draft=edited, chosen=[[]])
    assert files_of(answer) == {"a.qmd": f"Déjà vu\r\n{MARKDOWN}".encode(encoding)}


def test_a_letter_that_the_encoding_lacks_is_reported(call):
    file = upload("a.md", MARKDOWN.encode("cp1252"), text="Łódź [?]")
    answer = call("ApplyChoices", draft=file, chosen=[[]])
    assert files_of(answer) == {"a.md": "Łódź [?]".encode()}
    assert "comes back as UTF-8" in answer["notices"][0]


@pytest.mark.parametrize(
    ("name", "text", "citation"),
    [
        ("", "Crevasses speed glacier melt.", "\\cite{mine}"),
        ("", "Crevasses speed glacier melt [@?].", "[@mine]"),
        ("draft.typ", "// [?]\nCrevasses speed glacier melt [?].", "@mine"),
        ("draft.qmd", "<!-- [?] -->\nCrevasses speed glacier melt [?].", "[@mine]"),
        ("draft.Rnw", "<<>>=\n'[?]'\n@\nGlacier melt \\citet{?}.", "\\citet{mine}"),
    ],
)
def test_a_citation_has_the_drafts_syntax_and_the_authors_key(call, name, text, citation):
    own = [upload("refs.bib", b"@article{mine, doi = {10.1234/g30}}")]
    files = {"draft": {"name": name, "text": text}, "bibliographies": own}
    found = call("FindGaps", **files)
    assert len(found["gaps"]) == 1
    [entry] = found["request"]["bibliographies"][0]["entries"]
    assert (entry["key"], entry["id"]) == ("mine", "g30")
    assert call("CopyCitation", **files, gap=0, paper="g30")["citation"] == citation


def test_an_upload_opens_no_file(call, tmp_path):
    (tmp_path / "part.tex").write_text("A private remark [?].")
    (tmp_path / "refs.bib").write_text("@article{mine, title = {A private title}}")
    text = (
        f"\\section{{A}}\\input{{{tmp_path}/part}}\\cite{{mine}}\\bibliography{{{tmp_path}/refs}}"
    )
    file = upload(f"{tmp_path}/main.tex", text.encode())
    for route in ("FindGaps", "AuditDraft"):
        answer = call(route, draft=file)
        assert "A private" not in str(answer)
        assert "not here" in answer["notices"][0]
        assert "not read" in answer["notices"][1]


def test_a_bibliography_is_audited_without_a_draft(call):
    own = [upload("refs.bib", b"@article{a, doi = {10.1234/g30}}@article{b, doi = {10.1234/g30}}")]
    answer = call("AuditDraft", draft={"text": ""}, bibliographies=own)
    assert (answer["name"], answer["sections"][0]["kind"]) == ("refs.bib", "duplicate")


def test_plain_text_gets_its_papers_as_a_bibliography(call):
    file = upload("notes.txt", b"Notes\n\nGlaciers melt [?].\n")
    files = files_of(call("ApplyChoices", draft=file, chosen=[["g30"]]))
    assert b"DO  - 10.1234/g30" in files["notes-citations.ris"]
    assert "has 1 gaps" in call("ApplyChoices", draft=file | {"name": "a.md"}, chosen=[])


def test_word_is_shown_and_comes_back_with_comments_and_a_ris_file(call):
    file = upload("paper.docx", document(*map(paragraph, ["Notes", "", "Glaciers melt [?]."])))
    opened = call("OpenFile", **file, is_draft=True)
    found = call("FindGaps", draft=file)
    [gap] = found["gaps"]
    assert (opened["is_editable"], found["unit"], gap["line"]) == (False, "paragraph", 3)
    assert opened["text"].split("\n")[gap["editor_line"] - 1] == "Glaciers melt [?]."
    files = files_of(call("ApplyChoices", draft=file, chosen=[["g30"]]))
    comments = zipfile.ZipFile(io.BytesIO(files["paper.docx"])).read("word/comments.xml")
    assert b"10.1234/g30" in comments
    assert b"DO  - 10.1234/g30" in files["paper.ris"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["refs.bib", "old/refs.bib"], "Two files are named"),
        (["a.md"], "Two files are named"),
        ([""], "no file name"),
    ],
)
def test_each_upload_needs_a_name_of_its_own(call, names, cause):
    own = [upload(name, b"@article{mine, doi = {10.1234/g30}}") for name in names]
    assert cause in call("FindGaps", draft=upload("a.md", MARKDOWN.encode()), bibliographies=own)
