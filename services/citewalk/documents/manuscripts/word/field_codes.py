"""Reads the works that a citation field cites, from the code that a reference manager wrote."""

import base64
import json
import re
import zlib
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.csl import record_of
from citewalk.documents.bibliography.readers.endnote_xml import entry_of
from citewalk.documents.bibliography.readers.records import is_empty
from citewalk.documents.manuscripts.word import csl_items
from citewalk.documents.manuscripts.word.extraction import BOOKMARK, CONTROL
from citewalk.documents.manuscripts.word.package import DocumentError, Element, Package, parse_xml

_CSL = re.compile(r"(?:ADDIN\s++)?(?:ZOTERO_(?:ITEM|TEMP)|ITEM CSL_|(?:\w++\s++)?CSL_CITATION)")
_MENDELEY_CITE = re.compile(rf"{CONTROL}MENDELEY_CITATION(?:_v\d++_)?")
_ENDNOTE = re.compile(r"ADDIN\s++EN\.CITE")
_WORD = re.compile(r"CITATION\s", re.IGNORECASE)
_WORD_TAG = re.compile(r'(?:^CITATION|\\m)\s++(?:"([^"]++)"|([^\s\\]++))', re.IGNORECASE)
_CITAVI = re.compile(r"ADDIN\s++CitaviPlaceholder\s*+")
_PAPERPILE = re.compile(r"ADDIN\s++paperpile_citation", re.IGNORECASE)
_OTHER_MANAGER = re.compile(
    r"ADDIN\s++(?:RW\.CITE|REFMGR\.CITE|CITAVI\.PLACEHOLDER|PAPERS2_CITATIONS|NE\.Ref|F1000_CSL)"
)
_GENERATED_LIST = re.compile(
    r"(?:ADDIN\s++)?(?:ZOTERO_BIBL|BIBL \{|EN\.REFLIST|(?:Mendeley Bibliography )?CSL_BIBLIOGRAPHY"
    r"|Mendeley Bibliography|CitaviBibliography$|paperpile_bibliography|RW\.BIB|REFMGR\.REFLIST"
    rf"|BIBLIOGRAPHY\b|{CONTROL}(?:MENDELEY_BIBLIOGRAPHY|CitaviBibliography$))"
)
_DECODER = json.JSONDecoder(strict=False)


class Cited(NamedTuple):
    """A work that a field cites. A field may only name it, and leave its data to another."""

    entry: Entry | None
    ids: tuple[str, ...] = ()
    """What identifies it in its manager's library."""
    number: str = ""
    """EndNote's record number and year. Another library may give them to another work."""


def is_generated_list(code: str) -> bool:
    return bool(_GENERATED_LIST.match(code))


def endnote_number(number: str, year: str) -> str:
    return f"{number.strip()} {year.strip()[:4]}"


class FieldCodes:
    """Reads the codes of one document, which may refer to its properties and Word's sources."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._bytes_left = limits.WORD_XML_BYTES

    def full_code(self, code: str) -> str:
        """In bookmark mode, the code is in the document's properties."""
        if not code.startswith((f"{BOOKMARK}ZOTERO_BREF_", f"{BOOKMARK}Mendeley_Bookmark_")):
            return code
        return self._bookmark_codes.pop(code.removeprefix(BOOKMARK), "ZOTERO_ITEM").strip()

    def works(self, code: str, data: str, line: int) -> list[Cited] | None:
        """None if the field is no citation, and no works if its data are broken."""
        try:
            return self._works(code, data, line)
        except (ValueError, RecursionError, zlib.error, DocumentError):
            return []

    def _works(self, code: str, data: str, line: int) -> list[Cited] | None:
        if _CSL.match(code):
            return _from_csl(_DECODER.raw_decode(code, code.index("{"))[0], line)
        if found := _MENDELEY_CITE.match(code):
            return _from_csl(json.loads(_from_base64(code[found.end() :]), strict=False), line)
        if _ENDNOTE.match(code):
            xml = code[code.index("<") :].encode() if "<EndNote" in code else _from_base64(data)
            root = parse_xml(xml[: xml.rindex(b">") + 1])
            return [_from_endnote(cite, line) for cite in root.iter("Cite")]
        if _WORD.match(code):
            tags = ((quoted or bare).casefold() for quoted, bare in _WORD_TAG.findall(code))
            return [self._from_word(tag, line) for tag in tags]
        if found := _CITAVI.match(code):
            held = code[found.end() :]
            placeholder = json.loads(held if '"' in held else _from_base64(held.partition("}")[0]))
            return [_from_item(item, line) for item in csl_items.from_citavi(placeholder)]
        if _PAPERPILE.match(code):
            packed = _from_base64(code.partition("<data>")[2].partition("</data>")[0])
            unpacked = zlib.decompressobj().decompress(packed, max(self._bytes_left, 1))
            self._bytes_left -= len(unpacked)
            return [_from_item(it, line) for it in csl_items.from_paperpile(json.loads(unpacked))]
        return [] if _OTHER_MANAGER.match(code) else None

    def _from_word(self, tag: str, line: int) -> Cited:
        entry = self._sources.get(tag)
        return Cited(entry and replace(entry, line=line), (f"word {tag}",))

    @cached_property
    def _sources(self) -> dict[str, Entry | None]:
        package = self._package
        parts = dict.fromkeys(it.lower() for it in package.related(package.main, "customXml"))
        items = (
            csl_items.from_word(source)
            for part in parts
            for source in package.tree(part).iterchildren("{*}Source")
        )
        return {item["citation-key"].casefold(): _entry(item, 0) for item in items}

    @cached_property
    def _bookmark_codes(self) -> dict[str, str]:
        """A property holds 255 characters, so a code is in `NAME_1`, `NAME_2` and so on."""
        package = self._package
        parts = package.related("", "custom-properties") + package.related("", "customProperties")
        chunks: dict[str, dict[int, str]] = defaultdict(dict)
        for property in package.tree(next(iter(parts), "docProps/custom.xml")).iter("{*}property"):
            name, _, number = property.get("name", "").rpartition("_")
            if number.isdecimal():
                chunks[name][int(number[:9])] = property.findtext("*", "")
        return {name: "".join(it[number] for number in sorted(it)) for name, it in chunks.items()}


def _from_csl(citation: object, line: int) -> list[Cited]:
    items = citation.get("citationItems") if isinstance(citation, dict) else citation
    works = []
    for item in items if isinstance(items, list) else []:
        item = item if isinstance(item, dict) else {}
        uris = item.get("uris") or item.get("uri")
        ids = [it for it in uris if isinstance(it, str) and it] if isinstance(uris, list) else []
        works.append(Cited(_entry(item.get("itemData"), line), tuple(ids)))
    return works


def _from_item(item: csl_items.Item, line: int) -> Cited:
    return Cited(_entry(item, line), (item["id"],) if isinstance(item["id"], str) else ())


def _entry(item: object, line: int) -> Entry | None:
    # An item's id, such as Mendeley's "ITEM-1", is no citation key.
    record = record_of(line, item | {"id": ""}) if isinstance(item, dict) else None
    return record if isinstance(record, Entry) and not is_empty(record) else None


def _from_endnote(cite: Element, line: int) -> Cited:
    record = cite.find("record")
    entry = None if record is None else replace(entry_of(record, line), key="")
    number = cite.findtext("RecNum") or cite.findtext("record/rec-number", "")
    year = cite.findtext("Year") or str(entry.year or "" if entry else "")
    key = cite.find("record/foreign-keys/key[@db-id]")
    return Cited(
        None if entry is None or is_empty(entry) else entry,
        () if key is None or not number else (f"endnote {key.get('db-id')} {number}",),
        endnote_number(number, year) if number else "",
    )


def _from_base64(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")
