"""Opens the zip archive that a Word document is, and parses its parts within limits."""

import io
import posixpath
import zipfile
import zlib
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from citewalk.core import limits

Element = etree._Element


DAMAGED = "is damaged or cut short. Open it in Word and save it again."
TOO_DEEP = "is nested too deeply."
_SAVE = "Open it in Word and save it as .docx."
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError)


class DocumentError(Exception):
    """The whole document is refused. The message is to follow the file's name."""


class Relationship(NamedTuple):
    """A link from a part. `kind` is the last word of its type, which Strict OOXML shares."""

    id: str
    kind: str
    target: str


class Package:
    """A document's parts. Each is parsed once, so a change to its tree is seen by all."""

    def __init__(self, content: bytes) -> None:
        self._archive = _open(content)
        # Names of parts ignore case, and some Windows programs write backslashes.
        self._members = {_normal(it.filename): it for it in self._archive.infolist()}
        self._trees: dict[str, Element] = {}
        self._bytes = self._nodes = 0
        self.main = next(iter(self.related("", "officeDocument")), "word/document.xml")
        if self.member(self.main) is None:
            if self.member("content.xml"):
                raise DocumentError(f"is an OpenDocument file. {_SAVE}")
            raise DocumentError("is a zip archive with no Word document in it.")
        self.document = self.tree(self.main)
        namespace, _, name = str(self.document.tag).rpartition("}")
        if name != "document" or "wordprocessingml" not in namespace:
            raise DocumentError("is another kind of Office file, not a Word document.")
        self.w = namespace + "}"
        """What precedes the names of elements and attributes. Strict OOXML has its own."""

    def members(self) -> list[zipfile.ZipInfo]:
        return [member for name, member in self._members.items() if name]

    def member(self, part: str) -> zipfile.ZipInfo | None:
        return self._members.get(_normal(part))

    def tree(self, part: str) -> Element:
        """The root of a part, or an empty element if there is no such part."""
        if (member := self.member(part)) is None:
            return etree.Element("missing")
        if member.filename not in self._trees:
            self._bytes += member.file_size
            content = self.unpack(member) if self._bytes <= limits.WORD_XML_BYTES else b""
            self._nodes += _count_nodes(content)
            _check_size(self._bytes, self._nodes)
            self._trees[member.filename] = parse_xml(content)
        return self._trees[member.filename]

    def part(self, kind: str) -> Element:
        """The main document's part of a kind, such as "footnotes", or an empty element."""
        return self.tree(self.name_of(kind))

    def name_of(self, kind: str) -> str:
        usual = posixpath.join(posixpath.dirname(self.main), f"{kind}.xml")
        return next(iter(self.related(self.main, kind)), usual)

    def related(self, part: str, kind: str) -> list[str]:
        """The names of the parts of a kind that a part, or with "" the package, links to."""
        targets = (unquote(it.target) for it in self.relationships(part) if it.kind == kind)
        return [_resolved(part, target) for target in targets]

    def relationships(self, part: str) -> list[Relationship]:
        return [
            Relationship(it.get("Id", ""), it.get("Type", "").split("/")[-1], it.get("Target", ""))
            for it in self.tree(relationships_part(part)).iter("{*}Relationship")
        ]

    def unpack(self, member: zipfile.ZipInfo) -> bytes:
        """No more than the size that the archive declares, whatever the data would give."""
        if member.flag_bits & 1:
            raise DocumentError("is encrypted. Save a copy without its password.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise DocumentError(f"is compressed in a way that Word does not use. {_SAVE}")
        try:
            with self._archive.open(member) as file:
                return file.read(member.file_size + 1)
        except _ZIP_ERRORS:
            raise DocumentError(DAMAGED) from None


def relationships_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def parse_xml(content: bytes) -> Element:
    """Raises DocumentError if it is broken or has a DTD, which Word never writes."""
    _check_size(len(content), _count_nodes(content))
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise DocumentError(TOO_DEEP if "depth" in str(error) else DAMAGED) from None
    if root.getroottree().docinfo.internalDTD is not None:
        raise DocumentError(f"has XML with a DTD, which is not read. {_SAVE}")
    return root


def _count_nodes(content: bytes) -> int:
    """At least the elements and attributes, each of which takes over 100 bytes once parsed."""
    return content.count(b"<") - content.count(b"</") + content.count(b"=")


def _check_size(size: int, nodes: int) -> None:
    if size > limits.WORD_XML_BYTES or nodes > limits.WORD_XML_NODES:
        raise DocumentError(
            f"unpacks to over {limits.WORD_XML_BYTES >> 20} MiB of XML, or "
            f"{limits.WORD_XML_NODES:,} elements and attributes. Split it up."
        )


def _open(content: bytes) -> zipfile.ZipFile:
    if not content.startswith(b"PK"):
        raise DocumentError(_other_format(content))
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except _ZIP_ERRORS:
        raise DocumentError(DAMAGED) from None
    members = archive.infolist()
    if (
        len(members) > limits.WORD_PARTS
        or sum(it.file_size for it in members) > limits.WORD_UNPACKED_BYTES
    ):
        raise DocumentError(
            f"unpacks to over {limits.WORD_UNPACKED_BYTES >> 30} GiB or "
            f"{limits.WORD_PARTS:,} parts. Split it up."
        )
    return archive


def _other_format(content: bytes) -> str:
    if content.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            return "is encrypted. Save a copy without its password."
        return f"is an old Word file (.doc), or is encrypted. {_SAVE} Set no password."
    if content.startswith(b"{\\rtf"):
        return f"is an RTF document. {_SAVE}"
    if content.startswith(b"%PDF-"):
        return "is a PDF. End its name in .pdf."
    return f"is not a Word document, despite its name. {_SAVE}" if content else "is empty."


def _normal(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()


def _resolved(part: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), target)).lstrip("/")
