"""Reads XML bibliographies a record at a time, so that a broken one spares the rest."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers import endnote_xml, pubmed_xml, word_sources
from citewalk.documents.bibliography.readers.records import Problem, Record, split_records

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

# Each format's record element, a child that tells it from other XML, and its reader.
_FORMATS = (
    ("record", "titles|ref-type|electronic-resource-num", endnote_xml.entry_of),
    ("Pubmed(?:Book)?Article", "PMID", pubmed_xml.entry_of),
    ("(?:b:)?Source", "(?:b:)?SourceType", word_sources.entry_of),
)
_EMPTY_ENDNOTE = re.compile(r"<xml>\s*+<records(?:/>|>\s*+</records>)")
_PREFIX = re.compile(r"(</?)\w++:|(?<=\s)xlink:")
# EndNote copies these from pasted text, though XML forbids them.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:x0*+[1-8BCEF]|1[12]);", re.IGNORECASE)


def read(text: str) -> Iterator[Record] | None:
    """The records of EndNote XML, PubMed XML or Word's sources, or None for any other XML."""
    for element, child, entry_of in _FORMATS:
        start = re.compile(rf"<({element})[\s>]")
        if start.search(text) and re.search(rf"<(?:{child})[\s>]", text):
            return _records(text, start, entry_of)
    return iter(()) if _EMPTY_ENDNOTE.search(text) else None


def _records(
    text: str, start: re.Pattern[str], entry_of: Callable[["Element", int], Entry]
) -> Iterator[Record]:
    from lxml import etree

    # A record is parsed without the file's DTD, so no entity is ever defined or fetched.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    for line, piece in split_records(text, start):
        if not (opening := start.match(piece)):
            continue
        record = "".join(piece.partition(f"</{opening[1]}>")[:2])
        if len(record) > limits.XML_RECORD_CHARACTERS:
            yield Problem(line, f"it has over {limits.XML_RECORD_CHARACTERS:,} characters")
            continue
        try:
            element = etree.fromstring(_PREFIX.sub(r"\1", _CONTROL.sub(" ", record)), parser)
        except (etree.XMLSyntaxError, ValueError):
            yield Problem(line, "its XML is broken or cut short")
        else:
            yield entry_of(element, line)
