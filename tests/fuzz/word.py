"""The target for Word documents. Its input is the XML of a body and a note, or a whole file."""

from pathlib import Path

import msgspec

from citewalk.documents.manuscripts import manuscript_from_content
from citewalk.documents.manuscripts.word.comments import with_comments
from tests.support import word as w
from tests.support.word import heading, paragraph, run

_NAME = Path("draft.docx")
_BEFORE_NOTE = "<!--note-->"
_LIST = (
    "[1] Müller, E., & van Dijk, J. (2001). Random walks on graphs. Graphs, 12, 34-56.",
    "———. 2005. Later walks.\ndoi:10.1000/x",
)
SEEDS = [
    heading("Walks")
    + paragraph("Abstract: Known ", w.zotero("(Müller)", w.WALKS), " and [", run("?]", "<w:b/>"))
    + heading("References")
    + "".join(map(paragraph, _LIST)),
    paragraph(w.field(f"ADDIN EN.CITE {w.ENDNOTE}", "[1]"), w.deleted("a"), "{A, 2001 #12} [?]")
    + w.table([w.inserted("Cell [?]"), w.text_box(paragraph("Box [?]"))]),
    paragraph(
        w.control(f"MENDELEY_CITATION_v3_{w.in_base64(w.csl_citation(w.COUPLING))}", "[2]"),
        w.simple_field(r"CITATION A \m B", "[3]"),
        w.field('ADDIN CitaviPlaceholder{"Entries":[{"Reference":{"Title":"A b"}}]}', "[4]"),
    ),
    paragraph("Claim.", w.note(1))
    + _BEFORE_NOTE
    + paragraph("See Eva Müller, “A Walk,” ", run("Graphs", "<w:i/>"), " 12 (2001): 3; ibid. [?]"),
    w.document(paragraph("Text [?].")),
]


def read_and_comment(data):
    if not data.startswith(b"PK"):
        body, _, note = data.decode(errors="ignore").partition(_BEFORE_NOTE)
        data = w.document(body, footnotes=[note])
    found = manuscript_from_content(_NAME, data)
    msgspec.json.encode([found.paragraphs, found.gaps, found.bibliographies], enc_hook=str)
    comments = [(it.span, "A comment") for it in [*found.gaps[:3], *found.citations[:3]]]
    written = with_comments(data, comments)
    assert manuscript_from_content(_NAME, written) == found
    assert with_comments(written, comments) == written
