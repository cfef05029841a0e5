"""What Word manuscripts cite: managers' fields, typed lists, and references in notes."""

import json
import zlib
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from citewalk.documents.manuscripts import manuscript_from_content, read_manuscript
from tests.support import word as w
from tests.support.word import COUPLING, ENDNOTE, WALKS, heading, paragraph, run

NAME = Path("draft.docx")
SHOWN = "(Müller, the first)"
CSL = w.csl_citation(WALKS)
ZOTERO = f"ZOTERO_ITEM CSL_CITATION {CSL}"
ENDNOTE_DATA = w.in_base64(ENDNOTE + "\0")
CITAVI = {
    "Entries": [
        {
            "Reference": {
                "Title": WALKS["title"],
                "Year": "2001",
                "Authors": [{"$ref": "4"}],
                "Editors": [{"$id": "4", "FirstName": "Eva", "LastName": "Müller"}],
            }
        }
    ]
}
PAPERPILE = [
    {
        "title": WALKS["title"],
        "author": [{"first": "Eva", "last": "Müller"}],
        "published": {"year": "2001"},
    }
]
PAPERPILE_DATA = w.in_base64(zlib.compress(json.dumps(PAPERPILE).encode()))
FIELDS = {
    "zotero": w.zotero(SHOWN, WALKS),
    "inserted": w.inserted(w.zotero(SHOWN, WALKS)),
    "simple": w.simple_field(f"ADDIN {ZOTERO} RNDabc", SHOWN),
    "bookmark": f'<w:bookmarkStart w:id="1" w:name="ZOTERO_BREF_a"/>{run(SHOWN)}'
    '<w:bookmarkEnd w:id="1"/>',
    "mendeley": w.field(f"ADDIN CSL_CITATION {CSL}", SHOWN),
    "mendeley cite": w.control(f"MENDELEY_CITATION_v3_{w.in_base64(CSL)}", SHOWN),
    "endnote": w.field(f" ADDIN EN.CITE {ENDNOTE}", w.field(r'HYPERLINK \l "_ENREF_1"', SHOWN)),
    "endnote data": w.field(
        " ADDIN EN.CITE ", SHOWN, ENDNOTE_DATA, w.field(" ADDIN EN.CITE.DATA ", "", ENDNOTE_DATA)
    ),
    "endnote inner data": w.field(
        " ADDIN EN.CITE ", SHOWN, inner=w.field(" ADDIN EN.CITE.DATA ", "", ENDNOTE_DATA)
    ),
    "word": w.control("", w.field(r" CITATION muller2001random \l 1033 ", SHOWN)),
    "citavi": w.field(f"ADDIN CitaviPlaceholder{{{w.in_base64(json.dumps(CITAVI))}}}", SHOWN),
    "paperpile": w.field(f"ADDIN paperpile_citation <data>{PAPERPILE_DATA}</data>", SHOWN),
}
PARTS = {
    "links": f'<Relationship Id="c" Type="{w.R}/customXml" Target="../customXml/item1.xml"/>'
    f'<Relationship Id="g" Type="{w.R}/hyperlink" Target="https://www.zotero.org/google-docs/?a"/>'
    f'<Relationship Id="d" Type="{w.R}/hyperlink" Target="https://doi.org/10.1000/linked"/>',
    "more": {
        "customXml/item1.xml": '<Sources xmlns="b"><Source><Tag>muller2001random</Tag>'
        f"<Title>{WALKS['title']}</Title><Year>2001</Year><Author><Author><NameList><Person>"
        "<Last>Müller</Last><First>Eva</First></Person></NameList></Author></Author></Source>"
        "</Sources>",
        "docProps/custom.xml": "<Properties>"
        + "".join(
            f'<property name="ZOTERO_BREF_a_{n + 1}"><s>{escape(ZOTERO[n * 25 :][:25])}</s>'
            "</property>"
            for n in reversed(range(20))
        )
        + "</Properties>",
    },
}
APA = [
    "Müller, E. (2001). Random walks on citation graphs. Graphs, 12, 34-56.",
    "van Dijk, J. (1999). Coupling of scientific papers. A Press.",
    "World Graph Organization. (2010). Report on large graphs. A Press.",
]
TITLES = [WALKS["title"], COUPLING["title"], "Report on large graphs"]


def read(*body, **parts):
    return manuscript_from_content(NAME, w.document(*body, **PARTS | parts))


def entries(found):
    return [entry for it in found.bibliographies for entry in it.entries]


def titles(found):
    return [entry.title for entry in entries(found)]


def problems(found):
    return [problem for it in found.bibliographies for problem in it.problems]


def uses(found):
    return [(it.key, found.sources[NAME][it.span.start : it.span.end]) for it in found.citations]


@pytest.mark.parametrize("manager", FIELDS)
def test_each_managers_field_gives_its_work_and_leaves_the_prose(manager):
    found = read(paragraph("One."), paragraph("Walks work ", FIELDS[manager], "."))
    (entry,) = entries(found)
    assert (entry.title, entry.authors, entry.year) == (WALKS["title"], ["Müller, Eva"], 2001)
    assert (entry.key, entry.line) == ("muller2001random", 2)
    assert uses(found) == [(entry.key, SHOWN)]
    assert (found.body, problems(found)) == ("One.\n\nWalks work.", [])


def test_a_work_is_one_entry_in_order_of_first_citation():
    found = read(
        paragraph("A", w.note(1), "."),
        *(paragraph("B ", field, ".") for field in FIELDS.values()),
        paragraph("C ", w.zotero("[3]", WALKS | {"DOI": "10.1000/other"}), "."),
        footnotes=[paragraph(w.zotero("Jan van Dijk, Coupling (A: B, 1999).", COUPLING))],
    )
    assert [it.doi for it in entries(found)] == ["", "10.1000/walks", "10.1000/other"]
    assert len({it.key for it in entries(found)}) == 3
    assert len(found.citations) == len(FIELDS) + 2


def test_a_field_may_cross_paragraphs_or_never_end():
    start = w.field_start(f"ADDIN {ZOTERO}")
    found = read(
        paragraph("A ", start, "(Mül"),
        paragraph("ler)", w.field_character("end"), " b."),
        paragraph("C ", start, "d."),
    )
    assert [shown for _, shown in uses(found)] == ["(Mül\nler)", ""]
    assert found.body == "A\n\nb.\n\nC d."


def test_a_field_that_was_updated_with_tracked_changes_has_its_new_code():
    old = w.deleted(f"<w:r><w:instrText>ADDIN {w.csl_citation(COUPLING)}</w:instrText></w:r>")
    field = FIELDS["zotero"].replace("</w:r>", f"</w:r>{old}", 1)
    assert titles(read(paragraph("A ", field))) == TITLES[:1]


@pytest.mark.parametrize(
    "gone",
    [
        w.deleted(w.zotero("(Dijk)", COUPLING)),
        w.zotero(w.deleted("(Dijk)"), COUPLING),
        w.control(f"MENDELEY_CITATION_v3_{w.in_base64(w.csl_citation(COUPLING))}", w.deleted("x")),
    ],
    ids=["field", "text", "control"],
)
def test_a_deleted_citation_does_not_count_though_the_list_still_shows_it(gone):
    found = read(
        paragraph("A ", gone, FIELDS["zotero"], "."),
        paragraph(w.field_start("ADDIN ZOTERO_BIBL {} CSL_BIBLIOGRAPHY"), APA[0]),
        paragraph(APA[1], w.field_character("end")),
    )
    assert titles(found) == TITLES[:1]


@pytest.mark.parametrize(
    "broken",
    [
        w.field(f"ADDIN {ZOTERO[:-30]}", SHOWN),
        w.field('ADDIN ZOTERO_ITEM CSL_CITATION {"citationItems":[{"uris":["u"]}]}', SHOWN),
        w.field("ADDIN EN.CITE", SHOWN),
        w.field(f"ADDIN EN.CITE {ENDNOTE[:-20]}", SHOWN),
        w.field("CITATION Unknown", SHOWN),
        w.control("MENDELEY_CITATION_v3_!", SHOWN),
    ],
    ids=range(6),
)
def test_a_broken_field_is_a_problem_and_the_rest_is_read(broken):
    found = read(paragraph("A ", w.zotero("[1]", COUPLING), "."), paragraph("B ", broken, "."))
    assert (titles(found), found.body) == ([COUPLING["title"]], "A.\n\nB.")
    (problem,) = problems(found)
    assert problem.startswith(f"paragraph 2: the citation {SHOWN} has missing or broken data")


def test_an_unformatted_endnote_citation_uses_the_data_of_another_field():
    found = read(paragraph("A {Müller, 2001 #12} b {Li, 2003 #7}. C ", FIELDS["endnote"], "."))
    assert [shown for _, shown in uses(found)] == ["{Müller, 2001 #12}", SHOWN]
    assert found.body == "A b. C."
    assert ["{Li, 2003 #7}" in it for it in problems(found)] == [True]


def test_links_from_google_docs_are_citations_and_a_linked_doi_is_kept():
    found = read(
        paragraph("A ", f'<w:hyperlink r:id="g">{run(SHOWN)}</w:hyperlink>', "."),
        heading("References"),
        paragraph(APA[0], f'<w:hyperlink r:id="d">{run(" [CrossRef]")}</w:hyperlink>'),
    )
    assert (found.body, entries(found)[0].doi) == ("A.", "10.1000/linked")


@pytest.mark.parametrize("first", [APA[0], "[1] E. Müller, Graphs 12, 34 (2001)."])
@pytest.mark.parametrize("generated", [True, False])
def test_fields_and_their_list_give_each_work_once(first, generated):
    start = w.field_start("ADDIN EN.REFLIST") if generated else ""
    namesake = "Li, A. (2015). Random walks on citation graphs revisited. Graphs, 2, 1-9."
    found = read(
        paragraph("A ", w.zotero("[1,2]", WALKS, COUPLING), "."),
        heading("References"),
        paragraph(start, first),
        paragraph(APA[1], w.field_character("end")),
        paragraph(APA[2]),
        paragraph(namesake),
    )
    assert titles(found) == [*TITLES, "Random walks on citation graphs revisited"]


NUMBERED = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
LISTS = {
    "heading": [heading("References"), *map(paragraph, APA)],
    "plain heading": [paragraph("7. LITERATURVERZEICHNIS"), *map(paragraph, APA)],
    "chinese": [paragraph("参考文献"), *(paragraph(f"[{n}]\t{it}") for n, it in enumerate(APA, 1))],
    "numbered": [heading("Bibliografía"), *(paragraph(it, properties=NUMBERED) for it in APA)],
    "style": [paragraph(it, style="Bibliography") for it in APA],
    "one paragraph": [paragraph("\n".join(["Works Cited", *APA]))],
    "soft breaks": [heading("Références"), *(paragraph(it.replace(" o", "\no")) for it in APA)],
    "table": [heading("References"), w.table(*((f"[{n}]", it) for n, it in enumerate(APA, 1)))],
    "subheadings": [heading("References"), heading("Books"), *map(paragraph, APA)],
}


@pytest.mark.parametrize("kind", LISTS)
def test_a_typed_list(kind):
    after = [paragraph("Figure 1. Walks of 2001, by length."), paragraph("More prose.")]
    found = read(paragraph("Walks work."), *LISTS[kind], *after)
    assert (titles(found), problems(found)) == (TITLES, [])
    assert found.body == "Walks work.\n\nFigure 1. Walks of 2001, by length.\n\nMore prose."
    if kind in ("numbered", "table", "chinese"):
        assert [it.key for it in entries(found)] == ["1", "2", "3"]


def test_a_document_may_be_only_a_list():
    found = read(*map(paragraph, [*APA, "10.1000/bare"]))
    assert (titles(found)[:3], entries(found)[3].doi, found.title) == (TITLES, "10.1000/bare", "")


def test_a_dash_repeats_the_authors():
    found = read(heading("Bibliography"), paragraph(APA[0]), paragraph("———. 2005. Later walks."))
    assert entries(found)[1].text == "Müller, E. 2005. Later walks."


def test_prose_among_the_references_is_named_and_is_no_entry():
    prose = "All of these sites were last visited in March 2020."
    found = read(heading("References"), paragraph(APA[0]), paragraph(prose))
    assert titles(found) == TITLES[:1]
    assert [it[:12] for it in problems(found)] == ["paragraph 3:"]


def in_note(text):
    """Asterisks mark italics."""
    runs = (run(part, "<w:i/>" * (index % 2)) for index, part in enumerate(text.split("*")))
    return read(paragraph("Claim.", w.note(1)), footnotes=[paragraph(*runs)])


@pytest.mark.parametrize(
    "text",
    [
        "Eva Müller, “The Long Walk,” *Graphs* 12, no. 3 (2001): 34-56.",
        'Eva Müller, "The Long Walk," Journal of Graphs 12 (2001): 34.',
        "This is disputed. See Eva Müller, *The Long Walk* (London: A Press, 2001), 12, who errs.",
        "Eva Müller and Jan van Dijk, The Long Walk (London: A Press, 2001).",
        "Eva Müller, “The Long Walk,” in *Europe in 1914*, ed. Jo Li (Paris: B, 2001), 5.",
        "E Müller, \u2018The Long Walk\u2019 (2001) 12 LQR 34.",
        "Eva Müller, *The Long Walk* (2nd edn, OUP 2001) 12.",
        "Eva Müller, *The Long Walk*, 12 Graph L. Rev. 34 (2001).",
        "Vgl. Müller, Eva: *The Long Walk*, Berlin 2001, S. 12.",
        "Ibid., 4; Müller, E. (2001). The Long Walk. Graphs, 12, 34-56.",
    ],
)
def test_a_full_reference_in_a_note(text):
    (entry,) = entries(in_note(text))
    assert (entry.title, entry.year) == ("The Long Walk", 2001)
    assert "Müller" in entry.text[:12]
    assert "errs" not in entry.text


@pytest.mark.parametrize(
    "text",
    [
        "Ibid., 23.",
        "Müller, *Long Walk*, 45.",
        "Eva Müller, “Long Walk,” 1999.",
        "Müller (n 3) 12; Müller, op. cit., p. 4.",
        "See Müller (2001) and Dijk (1999) for the history of this idea.",
        "Müller, E. (2001) argued that our secret result holds. It does not, as we show.",
        "According to Eva Müller, “This was never the case,” as she wrote in 1999.",
        "I thank Eva Müller, Jan van Dijk, and the audience at Oxford (June 2001).",
        "Eva Müller, interview with the author, London, 3 May 2001.",
        "Queen Victoria, Empress of India, died in 1901. Her son followed, 1901-1910.",
        "Eva Müller, personal communication. Our secret result holds. May 3, 2001.",
    ],
)
def test_short_forms_and_commentary_are_no_references(text):
    assert entries(in_note(text)) == []
    assert entries(read(paragraph(text.replace("*", "")))) == []


def test_a_title_in_a_note_may_look_like_names():
    (entry,) = entries(in_note("Eva de Groot Müller, Little Walks, Big Walks (Paris: AB, 2001)."))
    assert (entry.authors, entry.title) == (["Eva de Groot Müller"], "Little Walks, Big Walks")


def test_a_title_in_a_list_may_be_a_sentence():
    listed = "An J, Li X. Walks are what we find in graphs. Graphs. 2001;1:2-3."
    assert titles(read(paragraph(listed))) == ["Walks are what we find in graphs"]


def test_a_work_in_notes_and_in_the_list_is_one_entry():
    full = "Jan van Dijk, Coupling of Scientific Papers (London: A Press, 1999), {}."
    found = read(
        paragraph("A", w.note(1), w.note(2), "."),
        *LISTS["heading"],
        footnotes=[paragraph(full.format(page)) for page in (3, 7)],
    )
    assert [it.year for it in entries(found)] == [1999, 2001, 2010]


@pytest.mark.parametrize(
    ("manager", "years"), [("zotero", [2013, 2016, 2016]), ("mendeley", [2018, 2019, 2011, 2015])]
)
def test_real_files(reference_data, manager, years):
    found = read_manuscript(reference_data / f"formats/docx/{manager}_citations.docx")
    assert ([it.year for it in entries(found)], len(found.citations)) == (years, 4)
    assert "prefix " not in found.body
