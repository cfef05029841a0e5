"""Writes small Word documents, with the markup that Word and reference managers use."""

import base64
import io
import json
import zipfile
from xml.sax.saxutils import escape, quoteattr

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MC = "http://schemas.openxmlformats.org/markup-compatibility/2006"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
NAMESPACES = f'xmlns:w="{W}" xmlns:r="{R}" xmlns:mc="{MC}" xmlns:v="urn:schemas-microsoft-com:vml"'
CHANGE = 'w:id="900" w:author="A" w:date="2020-01-01T00:00:00Z"'
_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"


def run(text, properties=""):
    shown = escape(text).replace("\n", '</w:t><w:br/><w:t xml:space="preserve">')
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{shown}</w:t></w:r>'


def _runs(parts):
    return "".join(part if part.startswith("<w:") else run(part) for part in parts)


def paragraph(*parts, style="", properties=""):
    """Each part is markup, or else text for a run."""
    style = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{style}{properties}</w:pPr>{_runs(parts)}</w:p>"


def heading(text):
    return paragraph(text, style="Heading1")


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    grid = '<w:gridCol w:w="3000"/>' * len(rows[0])
    body = "".join(f"<w:tr>{row}</w:tr>" for row in cells)
    return f"<w:tbl><w:tblPr/><w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"


def text_box(*paragraphs):
    box = f"<v:shape><v:textbox><w:txbxContent>{''.join(paragraphs)}</w:txbxContent></v:textbox>"
    box = f"<w:pict>{box}</v:shape></w:pict>"
    choices = f'<mc:Choice Requires="v">{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>'
    return f"<w:r><mc:AlternateContent>{choices}</mc:AlternateContent></w:r>"


def inserted(*parts):
    return f"<w:ins {CHANGE}>{_runs(parts)}</w:ins>"


def deleted(*parts):
    markup = _runs(parts).replace("w:t ", "w:delText ").replace("w:t>", "w:delText>")
    return f"<w:del {CHANGE}>{markup.replace('w:instrText', 'w:delInstrText')}</w:del>"


def note(number, kind="footnote"):
    return f'<w:r><w:{kind}Reference w:id="{number}"/></w:r>'


def field_character(kind, data=""):
    held = f"<w:fldData>{data}</w:fldData>" if data else ""
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{held}</w:fldChar></w:r>'


def field_start(code, data="", inner=""):
    """The code is cut into several runs, as Word does."""
    chunks = (escape(code[start : start + 97]) for start in range(0, len(code), 97))
    runs = "".join(
        f'<w:r><w:instrText xml:space="preserve">{it}</w:instrText></w:r>' for it in chunks
    )
    return field_character("begin", data) + runs + inner + field_character("separate")


def field(code, shown, data="", inner=""):
    return field_start(code, data, inner) + _runs([shown]) + field_character("end")


def simple_field(code, shown):
    return f"<w:fldSimple w:instr={quoteattr(code)}>{run(shown)}</w:fldSimple>"


def control(tag, shown):
    properties = f"<w:sdtPr><w:tag w:val={quoteattr(tag)}/></w:sdtPr>"
    return f"<w:sdt>{properties}<w:sdtContent>{_runs([shown])}</w:sdtContent></w:sdt>"


def in_base64(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def csl_citation(*items):
    cited = [{"id": "ITEM-1", "itemData": item | {"id": "ITEM-1"}} for item in items]
    return json.dumps({"citationItems": cited}, ensure_ascii=False)


def zotero(shown, *items):
    return field(f" ADDIN ZOTERO_ITEM CSL_CITATION {csl_citation(*items)} ", shown)


def parts_of(*body, footnotes=(), endnotes=(), styles="", comments="", links="", more=None):
    """Notes are numbered from 1. `links` are more relationships, and `more` more parts."""
    held = {
        "styles": styles,
        "comments": comments,
        **{
            f"{kind}s": "".join(
                f'<w:{kind} w:id="{number}">{it}</w:{kind}>' for number, it in enumerate(notes, 1)
            )
            for kind, notes in (("footnote", footnotes), ("endnote", endnotes))
        },
    }
    held = {kind: markup for kind, markup in held.items() if markup}
    links += "".join(f'<Relationship Id="{it}" Type="{R}/{it}" Target="{it}.xml"/>' for it in held)
    types = "".join(
        f'<Override PartName="/word/{it.split(".")[0]}.xml" ContentType="{_TYPE}.{it}+xml"/>'
        for it in ("document.main", *held)
    )
    relationships = f'<Relationships xmlns="{PACKAGE}/relationships">{{}}</Relationships>'
    return {
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        "_rels/.rels": relationships.format(
            f'<Relationship Id="main" Type="{R}/officeDocument" Target="word/document.xml"/>'
        ),
        "word/_rels/document.xml.rels": relationships.format(links),
        "word/document.xml": f"<w:document {NAMESPACES}><w:body>{''.join(body)}</w:body>"
        "</w:document>",
        **{
            f"word/{kind}.xml": f"<w:{kind} {NAMESPACES}>{it}</w:{kind}>"
            for kind, it in held.items()
        },
        **(more or {}),
    }


def zipped(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def strict(parts):
    """The same document in Strict OOXML."""
    return {
        name: text.replace(W, "http://purl.oclc.org/ooxml/wordprocessingml/main").replace(
            R, "http://purl.oclc.org/ooxml/officeDocument/relationships"
        )
        for name, text in parts.items()
    }


def document(*body, **parts):
    return zipped(parts_of(*body, **parts))


WALKS = {
    "type": "article-journal",
    "title": "Random walks on citation graphs",
    "author": [{"family": "Müller", "given": "Eva"}],
    "issued": {"date-parts": [[2001]]},
    "volume": "12",
    "page": "34-56",
    "DOI": "10.1000/walks",
}
COUPLING = {
    "type": "book",
    "title": "Coupling of scientific papers",
    "author": [{"family": "van Dijk", "given": "Jan"}],
    "issued": {"date-parts": [["1999"]]},
}
ENDNOTE = (
    "<EndNote><Cite><Author>Müller</Author><Year>2001</Year><RecNum>12</RecNum><record>"
    '<rec-number>12</rec-number><foreign-keys><key app="EN" db-id="x">12</key></foreign-keys>'
    '<ref-type name="Journal Article">17</ref-type><contributors><authors><author>Müller, Eva'
    '</author></authors></contributors><titles><title><style face="normal">Random walks on '
    "citation graphs</style></title></titles><dates><year>2001</year></dates></record></Cite>"
    "</EndNote>"
)
