"""Extracts a document's text as it would print with all tracked changes accepted."""

from citewalk.core import limits
from citewalk.documents.manuscripts.word.content import (
    LINE_BREAK,
    Anchor,
    Content,
    Field,
    Piece,
    Place,
    WordParagraph,
)
from citewalk.documents.manuscripts.word.field_ranges import FieldRanges
from citewalk.documents.manuscripts.word.package import TOO_DEEP, DocumentError, Element, Package
from citewalk.documents.manuscripts.word.styles import Format, Styles

BOOKMARK, CONTROL, LINK = "BOOKMARK ", "CONTROL ", "HYPERLINK "
"""What starts the code of a range that is not a field. Its name, tag or address follows."""

_CHARACTERS = {
    **dict.fromkeys(("tab", "ptab"), "\t"),
    **dict.fromkeys(("br", "cr"), LINE_BREAK),
    "noBreakHyphen": "-",
}
_NOT_TEXT = {"pPr", "sdtPr", "tblPr", "trPr", "tcPr", "sectPr", "oMath", "oMathPara", "rt"}
_ONE_LINE = str.maketrans("\r\n", "  ")


def extract(package: Package) -> Content:
    try:
        return _Extractor(package).extract()
    except RecursionError:
        raise DocumentError(TOO_DEEP) from None


class _Extractor:
    def __init__(self, package: Package) -> None:
        self._package, self._w, self._styles = package, package.w, Styles(package)
        self._content, self._ranges = Content(), FieldRanges()
        self._notes = {
            (f"{kind}Reference", note.get(f"{self._w}id")): note
            for kind in ("footnote", "endnote")
            for note in package.part(f"{kind}s").iterchildren(self._w + kind)
        }
        self._links = {it.id: it.target for it in package.relationships(package.main)}
        self._texts: list[str] = []
        self._length, self._line = 0, 1
        self._pieces: list[Piece] = []
        self._format = Format()
        self._anchor: Anchor | None = None
        self._attached: list[tuple[Element, Place, Anchor]] = []

    def extract(self) -> Content:
        for body in self._package.document.iterchildren(f"{self._w}body"):
            self._children(body, "body", False)
        if self._pieces or self._attached:
            self._end_paragraph("body")
        self._content.text, self._content.fields = "".join(self._texts), self._ranges.fields
        return self._content

    def _children(self, parent: Element, place: Place, deleted: bool) -> None:
        w = self._w
        for child in parent:
            name = str(child.tag).rpartition("}")[2]
            if name == "r":
                self._run(child, place, deleted)
            elif name == "p":
                self._paragraph(child, place, deleted)
            elif name in ("del", "moveFrom"):
                self._children(child, place, True)
            elif name in ("tr", "tc"):
                gone = child.find(f"{w}trPr/{w}del" if name == "tr" else f"{w}tcPr/{w}cellDel")
                within = "table" if place == "body" else place
                self._children(child, within, deleted or gone is not None)
            elif name in ("fldSimple", "sdt", "hyperlink"):
                data = child.findtext(f"{w}fldData", "") if name == "fldSimple" else ""
                self._ranges.open(child, self._field(self._code(child, name), data, deleted))
                self._children(child, place, deleted)
                self._ranges.close(child, self._length)
            elif name == "AlternateContent":
                self._children(child[0] if len(child) else child, place, deleted)
            elif name not in _NOT_TEXT:
                self._mark(child, name, deleted)
                self._children(child, place, deleted)

    def _code(self, element: Element, name: str) -> str:
        if name == "fldSimple":
            return element.get(f"{self._w}instr", "")
        if name == "sdt":
            tag = element.find(f"{self._w}sdtPr/{self._w}tag")
            return CONTROL + ("" if tag is None else tag.get(f"{self._w}val", ""))
        id = next((value for key, value in element.items() if key.endswith("}id")), "")
        return LINK + self._links.get(id, "")[: limits.FIELD_CHARACTERS]

    def _mark(self, element: Element, name: str, deleted: bool) -> None:
        id = element.get(f"{self._w}id", "")
        if name == "bookmarkStart":
            code = BOOKMARK + element.get(f"{self._w}name", "")
            self._ranges.open(id, self._field(code, "", deleted))
        elif name == "bookmarkEnd":
            self._ranges.close(id, self._length)
        elif name in ("commentRangeStart", "commentRangeEnd"):
            self._content.comment_offsets.setdefault(id, []).append(self._length)
        elif name in ("altChunk", "subDoc") and not deleted:
            self._content.problems.append(
                f"paragraph {self._line}: an inserted document was not read. Paste its text in."
            )

    def _field(self, code: str, data: str, deleted: bool) -> Field:
        return Field(self._length, self._length, self._line, [code], data, deleted)

    def _paragraph(self, paragraph: Element, place: Place, deleted: bool) -> None:
        w = self._w
        properties = paragraph.find(f"{w}pPr")
        self._format = self._styles.of_paragraph(properties)
        self._children(paragraph, place, deleted)
        mark = None if properties is None else properties.find(f"{w}rPr")
        # Deleting a paragraph's mark joins it to the next.
        joins = mark is not None and any(it.tag in (f"{w}del", f"{w}moveFrom") for it in mark)
        if not deleted and not (joins and paragraph.getnext() is not None):
            self._end_paragraph(place)

    def _end_paragraph(self, place: Place) -> None:
        pieces, self._pieces = self._pieces, []
        text = "".join(self._texts[len(self._texts) - len(pieces) :])
        if text.strip():
            self._content.paragraphs.append(
                WordParagraph(
                    text, pieces[0].start, self._line, self._format, place, pieces, self._anchor
                )
            )
        if max(self._line, len(self._content.paragraphs)) > limits.WORD_PARAGRAPHS:
            raise DocumentError(f"has over {limits.WORD_PARAGRAPHS:,} paragraphs. Split it up.")
        if self._anchor:
            self._write("\t")
            return
        if self._attached:
            self._write("\t")
        # A text box in a note adds to this list while it is read.
        for element, kind, anchor in self._attached:
            self._anchor = anchor
            self._children(element, kind, False)
            if self._pieces:
                self._end_paragraph(kind)
        self._anchor, self._attached = None, []
        self._write("\n")
        self._line += 1

    def _run(self, run: Element, place: Place, deleted: bool) -> None:
        format = self._format
        for child in run:
            name = str(child.tag).rpartition("}")[2]
            if name == "rPr":
                format = self._styles.of_run(child, format)
            elif name == "fldChar":
                self._field_character(child, deleted)
            elif name in ("instrText", "delInstrText"):
                self._ranges.add_code(child.text or "", deleted=deleted or name != "instrText")
            elif deleted or format.hidden:
                self._ranges.omissions += 1
            elif name == "t" or name in _CHARACTERS:
                if text := _CHARACTERS.get(name) or (child.text or "").translate(_ONE_LINE):
                    start = self._length
                    self._write(text)
                    self._pieces.append(Piece(start, self._length, child, format))
            elif name == "ruby":
                self._children(child, place, deleted)
            elif (note := self._notes.pop((name, child.get(f"{self._w}id")), None)) is not None:
                self._attach(note, "note", child)
            elif len(child):
                self._find_text_boxes(child, child)

    def _field_character(self, character: Element, deleted: bool) -> None:
        kind = character.get(f"{self._w}fldCharType")
        if kind == "begin":
            self._ranges.begin(self._field("", character.findtext("{*}fldData", ""), deleted))
        elif kind == "end":
            self._ranges.end(self._length)

    def _find_text_boxes(self, element: Element, drawing: Element) -> None:
        if element.tag == f"{self._w}txbxContent":
            self._attach(element, "text box", drawing)
        else:
            # Alternatives repeat the same text for older programs.
            repeats = str(element.tag).endswith("}AlternateContent")
            for child in element[:1] if repeats else element:
                self._find_text_boxes(child, drawing)

    def _attach(self, element: Element, place: Place, anchor: Element) -> None:
        self._attached.append((element, place, self._anchor or Anchor(anchor, self._length)))

    def _write(self, text: str) -> None:
        self._texts.append(text)
        self._length += len(text)
        if self._length > limits.DRAFT_CHARACTERS:
            raise DocumentError(f"has over {limits.DRAFT_CHARACTERS:,} characters. Split it up.")
