"""Writes a copy of a Word document with comments on spans of its extracted text."""

import io
import posixpath
import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from lxml import etree

from citewalk.core.errors import InvalidInputError
from citewalk.documents.manuscripts.manuscript import Span
from citewalk.documents.manuscripts.word.content import Content, Piece, WordParagraph
from citewalk.documents.manuscripts.word.extraction import extract
from citewalk.documents.manuscripts.word.package import (
    DAMAGED,
    DocumentError,
    Element,
    Package,
    relationships_part,
)
from citewalk.documents.manuscripts.word.runs import KEEP_SPACES, isolate, run_of, split_texts

AUTHOR = "citewalk"

_QUOTED_CHARACTERS = 60
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTENT_TYPES = "[Content_Types].xml"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml"
_RELATIONSHIPS = "http://schemas.openxmlformats.org/package/2006/relationships"
_COMMENTS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/comments"
_STRICT_COMMENTS = "http://purl.oclc.org/ooxml/officeDocument/relationships/comments"


class _Comment(NamedTuple):
    """A comment on the text `start:end`, which the elements `first` to `last` give."""

    start: int
    end: int
    first: Element
    last: Element
    lines: list[str]


def with_comments(content: bytes, comments: Sequence[tuple[Span, str]]) -> bytes:
    """The document with a comment of plain text on each span of the text that `read` gives.

    A comment in a note or a text box goes on its anchor in the main text, and quotes its place.
    One that citewalk has already put on that span, with the same words, is not added again. If
    none is added, the result is `content` itself. Raises InvalidInputError.
    """
    try:
        package = Package(content)
        # Both ends of every span are first made ends of elements, which moves no offset.
        cuts = [offset for span, _ in comments for offset in (span.start, span.end)]
        pieces = _Pieces(extract(package))
        split_texts((pieces.at(offset), offset) for offset in cuts)
        extracted = extract(package)
        new = list(_new_comments(package, extracted, comments))
        return _saved(package, _add(package, new)) if new else content
    except DocumentError as error:
        raise InvalidInputError(f"The Word document {error}") from None


class _Pieces:
    """The pieces of a document's text, found by offset."""

    def __init__(self, content: Content) -> None:
        self._text = content.text
        self._all = [(piece, it) for it in content.paragraphs for piece in it.pieces]
        self._starts = [piece.start for piece, _ in self._all]

    def at(self, offset: int) -> Piece:
        """The last piece that starts at or before the offset, or else the first."""
        if not self._all or not 0 <= offset <= len(self._text):
            raise DocumentError("has changed since it was read: a comment lies outside its text.")
        return self._all[max(bisect_right(self._starts, offset) - 1, 0)][0]

    def comment(self, span: Span, lines: list[str]) -> _Comment:
        """An empty span, as of a citation that prints nothing, gets the piece before it."""
        first, end = bisect_left(self._starts, span.start), bisect_left(self._starts, span.end)
        covered = self._all[first:end] or [self._all[max(first - 1, 0)]]
        if main := [piece for piece, paragraph in covered if not paragraph.anchor]:
            return _Comment(main[0].start, main[-1].end, main[0].element, main[-1].element, lines)
        paragraph = covered[0][1]
        assert paragraph.anchor
        element, offset = paragraph.anchor
        return _Comment(offset, offset, element, element, [_place(paragraph, span), *lines])


def _place(paragraph: WordParagraph, span: Span) -> str:
    end = max(span.end - paragraph.start, 0)
    start = max(span.start - paragraph.start - _QUOTED_CHARACTERS, 0)
    words = paragraph.text[start:end].split()
    quoted = " ".join(["\u2026", *words[1:]] if start and words[1:] else words)
    return f"In the {paragraph.place}, at \u201c{quoted}\u201d:"


def _new_comments(
    package: Package, content: Content, comments: Sequence[tuple[Span, str]]
) -> Iterator[_Comment]:
    w, pieces = package.w, _Pieces(content)
    present = {
        (*content.comment_offsets.get(it.get(f"{w}id", ""), ()), _letters(it.itertext(f"{w}t")))
        for it in package.part("comments").iterchildren(f"{w}comment")
        if it.get(f"{w}author") == AUTHOR
    }
    for span, text in comments:
        lines = [_NOT_IN_XML.sub("\ufffd", line) for line in text.splitlines()] or [""]
        comment = pieces.comment(span, lines)
        if (identity := (comment.start, comment.end, _letters(comment.lines))) not in present:
            present.add(identity)
            yield comment


def _letters(texts: Iterable[str]) -> str:
    """Without spaces, which a word processor may write otherwise."""
    return "".join("".join(texts).split())


def _add(package: Package, comments: list[_Comment]) -> dict[str, Element]:
    """Adds the comments to the trees, and gives the parts that have changed."""
    w, name = package.w, package.name_of("comments")
    root = package.tree(name)
    if root.tag != f"{w}comments":
        root = etree.Element(f"{w}comments", nsmap={"w": w[1:-1]})
    trees = (root, package.document, package.part("footnotes"), package.part("endnotes"))
    used = {it.get(f"{w}id") for tree in trees for it in tree.iterfind(f".//*[@{w}id]")}
    ids = (id for id in map(str, count()) if id not in used)
    isolate((end for it in comments for end in (it.first, it.last)), w, ids)
    for comment in comments:
        id = {f"{w}id": next(ids)}
        reference = root.makeelement(f"{w}r")
        etree.SubElement(reference, f"{w}commentReference", id)
        run_of(comment.first).addprevious(root.makeelement(f"{w}commentRangeStart", id))
        run_of(comment.last).addnext(reference)
        reference.addprevious(root.makeelement(f"{w}commentRangeEnd", id))
        written = etree.SubElement(root, f"{w}comment", id | {f"{w}author": AUTHOR})
        written.set(f"{w}initials", "cw")
        for line in comment.lines:
            run = etree.SubElement(etree.SubElement(written, f"{w}p"), f"{w}r")
            etree.SubElement(run, f"{w}t", KEEP_SPACES).text = line
    return {package.main: package.document, name: root} | _declared(package, name)


def _declared(package: Package, name: str) -> dict[str, Element]:
    """The parts that must change for Word to find the comments."""
    changed = {}
    if not package.related(package.main, "comments"):
        part = relationships_part(package.main)
        links = package.tree(part)
        if not package.member(part):
            links = etree.fromstring(f'<Relationships xmlns="{_RELATIONSHIPS}"/>')
        used = {it.get("Id") for it in links}
        link = {
            "Id": next(id for number in count(1) if (id := f"rId{number}") not in used),
            "Type": _STRICT_COMMENTS if "purl.oclc.org" in package.w else _COMMENTS,
            "Target": posixpath.basename(name),
        }
        etree.SubElement(links, str(links.tag).removesuffix("s"), link)
        changed[part] = links
    types = package.tree(_CONTENT_TYPES)
    if not str(types.tag).endswith("}Types"):
        raise DocumentError(DAMAGED)
    if all(it.get("PartName", "").lower() != f"/{name.lower()}" for it in types):
        override = {"PartName": f"/{name}", "ContentType": _CONTENT_TYPE}
        etree.SubElement(types, str(types.tag).removesuffix("Types") + "Override", override)
        changed[_CONTENT_TYPES] = types
    return changed


def _saved(package: Package, changed: dict[str, Element]) -> bytes:
    """The archive in its own order, with every other part byte for byte."""
    trees = {package.member(name) or zipfile.ZipInfo(name): it for name, it in changed.items()}
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for member in dict.fromkeys([*package.members(), *trees]):
            if member in trees:
                tree = trees[member].getroottree()
                data = etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=True)
            else:
                data = package.unpack(member)
            archive.writestr(zipfile.ZipInfo(member.filename), data, zipfile.ZIP_DEFLATED)
    return output.getvalue()
