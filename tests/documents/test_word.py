"""Word manuscripts: their text, their structure, and files that cannot be read."""

import subprocess
from pathlib import Path

import pytest

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.documents.manuscripts import manuscript_from_content
from tests.support import word as w
from tests.support.tools import tool
from tests.support.word import heading, paragraph, run

NAME = Path("draft.docx")
BOLD = "<w:b/>"


def read(*body, **parts):
    return manuscript_from_content(NAME, w.document(*body, **parts))


def style(id, name, more=""):
    return f'<w:style w:type="paragraph" w:styleId="{id}"><w:name w:val="{name}"/>{more}</w:style>'


def test_headings_are_found_by_style_level_and_boldness():
    found = read(
        paragraph("Wege im Graphen", style="Titel"),
        paragraph("Zusammenfassung", style="berschrift1"),
        paragraph("Erster Absatz."),
        paragraph("Zweiter Absatz."),
        paragraph("Eins", style="berschrift1"),
        paragraph("Zwei", style="Mine"),
        paragraph("Drei", properties='<w:outlineLvl w:val="2"/>'),
        paragraph(run("2.1 Vier", BOLD)),
        paragraph(run("Ein fetter Satz.", BOLD)),
        paragraph(run("Nicht fett", '<w:b w:val="0"/>')),
        styles=style("Titel", "Title")
        + style("berschrift1", "heading 1")
        + style("Mine", "Mine", '<w:basedOn w:val="berschrift1"/>'),
    )
    assert found.title == "Wege im Graphen"
    assert found.abstract == "Erster Absatz.\n\nZweiter Absatz."
    assert [it.level for it in found.paragraphs if it.part == "body"] == [1, 1, 3, 2, 0, 0]


@pytest.mark.parametrize(
    ("abstract", "text"),
    [
        (["Abstract: We walk."], "We walk."),
        (["ABSTRACT", "We walk.", "Keywords: graphs"], "We walk."),
        (["Abstract\nWe walk."], "We walk."),
        (
            [run("Abstract", BOLD), run("Background", BOLD), "A.", run("Results", BOLD), "B."],
            "Background\n\nA.\n\nResults\n\nB.",
        ),
    ],
)
def test_a_document_without_styles_has_a_title_and_an_abstract(abstract, text):
    found = read(
        paragraph("Running head: WALKS"),
        paragraph("For the Journal of Graphs"),
        paragraph(run("Walks on graphs", '<w:sz w:val="32"/>')),
        *map(paragraph, abstract),
        paragraph("1. Introduction"),
        paragraph("Graphs are large."),
    )
    assert (found.title, found.abstract) == ("Walks on graphs", text)
    assert found.body.endswith("1. Introduction\n\nGraphs are large.")


def test_gaps_are_found_everywhere_once_with_their_paragraphs():
    found = read(
        paragraph("Split [", run("?", BOLD), "] here.", w.note(1), " More."),
        paragraph(),
        w.table(["Reference", "Cell [citation needed]."]),
        paragraph("Boxed.", w.text_box(paragraph(r"Box \cite{?}.")), w.note(1, "endnote")),
        footnotes=[paragraph("Foot [?].")],
        endnotes=[paragraph("End [?].")],
    )
    text = found.sources[NAME]
    assert [(it.line, text[it.span.start : it.span.end], it.context) for it in found.gaps] == [
        (1, "[?]", "Split [?] here. More."),
        (1, "[?]", "Foot [?]."),
        (4, "[citation needed]", "Cell [?]."),
        (5, r"\cite{?}", "Box [?]."),
        (5, "[?]", "End [?]."),
    ]
    assert all(text.count("\n", 0, it.span.start) + 1 == it.line for it in found.gaps)
    assert found.body == "Split here. More.\n\nFoot.\n\nCell.\n\nBoxed.\n\nBox.\n\nEnd."


def test_only_what_would_print_with_changes_accepted_is_read():
    gone_mark = f"<w:rPr><w:del {w.CHANGE}/></w:rPr>"
    found = read(
        paragraph(
            "Kept ", w.inserted("new "), w.deleted("old [?] ", w.note(1)), properties=gone_mark
        ),
        paragraph(
            f"<w:moveFrom {w.CHANGE}>{run('away ')}</w:moveFrom>",
            f"<w:moveTo {w.CHANGE}>{run('moved ')}</w:moveTo>",
            run("hidden [?] ", "<w:vanish/>"),
            w.inserted(w.deleted("undone ")),
            '<w:r><w:commentReference w:id="1"/></w:r>',
            "text.",
        ),
        w.table(["Row [?]"]).replace("<w:tr>", f"<w:tr><w:trPr><w:del {w.CHANGE}/></w:trPr>"),
        footnotes=[paragraph("Deleted note [?].")],
        comments=f'<w:comment w:id="1">{paragraph("Remark [?]")}</w:comment>',
    )
    assert found.sources[NAME] == "Kept new moved text.\n"


def test_raised_numbers_are_citations_but_exponents_are_not():
    raised = '<w:vertAlign w:val="superscript"/>'
    found = read(paragraph("As shown", run("1,3", raised), " in 4 cm", run("2", raised), "."))
    assert found.body == "As shown in 4 cm2."


def test_strict_ooxml_reads_the_same():
    parts = w.parts_of(
        heading("Walks"),
        paragraph("Known ", w.zotero("[1]", w.WALKS), w.note(1)),
        footnotes=[paragraph("Foot [?].")],
    )
    found = manuscript_from_content(NAME, w.zipped(w.strict(parts)))
    assert found == manuscript_from_content(NAME, w.zipped(parts))
    assert (found.title, len(found.gaps), len(found.citations)) == ("Walks", 1, 1)


def with_main(xml):
    return w.zipped(w.parts_of() | {"word/document.xml": xml})


COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
ENTITY = f'<!DOCTYPE d [<!ENTITY a "b">]><w:document {w.NAMESPACES}>&a;</w:document>'
UNREADABLE = {
    "is empty": b"",
    "is encrypted": COMPOUND + "EncryptedPackage".encode("utf-16-le"),
    "is an old Word file": COMPOUND,
    "is an RTF": rb"{\rtf1 Text}",
    "is not a Word document": b"Plain text",
    "is damaged or cut short": w.document(paragraph("Text"))[:-40],
    "is damaged": with_main("<w:document"),
    "is an OpenDocument": w.zipped({"content.xml": "<a/>"}),
    "is a zip archive with no Word": w.zipped({"a.txt": "a"}),
    "is another kind of Office": with_main("<workbook/>"),
    "has XML with a DTD": with_main(ENTITY),
    "is nested too deeply": w.document("<w:sdt>" * 300 + "</w:sdt>" * 300),
    "is nested too": w.document(paragraph(w.field_character("begin") * 101)),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_file_is_named_with_its_cause(cause):
    with pytest.raises(InvalidInputError, match=f"draft.docx {cause}"):
        manuscript_from_content(NAME, UNREADABLE[cause])


@pytest.mark.parametrize("limit", ["WORD_XML_BYTES", "WORD_XML_NODES", "WORD_UNPACKED_BYTES"])
def test_a_file_that_unpacks_too_far_is_refused(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 5_000)
    with pytest.raises(InvalidInputError, match="unpacks to over"):
        read("<w:p/>" * 6_000)


def test_attributes_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "WORD_XML_NODES", 5_000)
    attributes = " ".join(f'a{it}=""' for it in range(100))
    with pytest.raises(InvalidInputError, match="5,000 elements and attributes"):
        read(f"<w:p {attributes}/>" * 60)


def test_an_inserted_document_is_a_problem():
    (bibliography,) = read(paragraph("Text."), '<w:altChunk r:id="a"/>').bibliographies
    assert bibliography.problems[0].startswith("paragraph 2: an inserted document was not read")


MARKDOWN = """---
title: Walks on graphs
author: A Writer
abstract: We walk.
references:
- {id: a, type: article-journal, title: Random walks on citation graphs, issued: 2001,
   author: [{family: Müller, given: Eva}], container-title: Graphs, DOI: 10.1000/walks}
- {id: b, type: book, title: Coupling of scientific papers, issued: 1999,
   author: [{family: Dijk, given: Jan}], publisher: A Press}
---

# Introduction

Walks work [@a; @b], and scale [?].^[Mostly \\[citation needed\\].]
"""


def test_a_document_that_pandoc_wrote(tmp_path):
    path = tmp_path / NAME
    subprocess.run([tool("pandoc"), "--citeproc", "-o", path], input=MARKDOWN.encode(), check=True)
    found = manuscript_from_content(NAME, path.read_bytes())
    assert (found.title, found.abstract) == ("Walks on graphs", "We walk.")
    assert found.body == "Introduction\n\nWalks work, and scale.\n\nMostly."
    assert len(found.gaps) == 2
    entries = found.bibliographies[0].entries
    assert [(it.year, it.doi) for it in entries] == [(1999, ""), (2001, "10.1000/walks")]
