"""Parsing XML safely, and getting text out of it."""

import html
import re
from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from html.entities import html5
from typing import Any

from lxml import etree

from citewalk.ingest.fulltext.article import Citation, Passage
from citewalk.ingest.values import BrokenRecordError
from citewalk.text.fields import squeezed

Element = etree._Element

_SAFE: dict[str, Any] = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "huge_tree": False,
    "remove_comments": True,
    "remove_pis": True,
    # A repeated xml:id is no reason to lose an article.
    "collect_ids": False,
}
_LONGEST_ENTITY = 200


class MalformedXmlError(BrokenRecordError):
    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


class _EmptyResolver(etree.Resolver):
    """Makes external DTDs empty. Without `collect_ids`, libxml2 loads them despite `load_dtd`."""

    def resolve(self, system_url: str | None, public_id: str | None, context: Any, /) -> Any:
        return self.resolve_string(" ", context)


def root_name(head: bytes) -> str | None:
    """The name of the root element, if these bytes are the start of an XML document."""
    parser = etree.XMLPullParser(["start"], **_SAFE)
    parser.resolvers.add(_EmptyResolver())
    with suppress(etree.XMLSyntaxError):
        parser.feed(head)
    return next((_local_name(element) for _, element in parser.read_events()), None)


def parse(document: bytes) -> Element:
    """Parse a document, without namespaces or comments. Raises `MalformedXmlError`."""
    parser = etree.XMLParser(**_SAFE)
    parser.resolvers.add(_EmptyResolver())
    try:
        root: Element = etree.fromstring(document, parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+(?:, column \d+)?", "", squeezed(error.msg))
        raise MalformedXmlError(f"not well-formed XML ({cause})", error.lineno or 1) from None
    _spell_out_entities(root)
    for element in root.iter(etree.Element):
        if str(element.tag).startswith("{"):
            element.tag = _local_name(element)
    return root


def text_of(element: Element | None) -> str:
    return "" if element is None else squeezed("".join(element.itertext()))


def first_text(element: Element, *paths: str) -> str:
    """The first text that is not blank, trying the paths in order."""
    texts = (text_of(found) for path in paths for found in element.iterfind(path))
    return next(filter(None, texts), "")


def outermost(elements: Iterable[Element]) -> list[Element]:
    """The elements that are not inside another with the same tag, so that no text is read twice."""
    return [it for it in elements if next(it.iterancestors(str(it.tag)), None) is None]


def passages(
    roots: Iterable[Element],
    *,
    blocks: Set[str],
    left_out: Set[str],
    cited_keys: Callable[[Element], list[str] | None],
) -> list[Passage]:
    """The text of each block. One inside another, such as a caption, does not interrupt it."""
    found: list[Passage] = []

    def collect(element: Element, passage: Passage) -> None:
        passage.append(element.text or "")
        for child in element:
            if child.tag in left_out:
                passage.append(" ")
            elif (keys := cited_keys(child)) is not None:
                passage.append(Citation("".join(child.itertext()), keys))
            elif child.tag in blocks:
                passage.append(" ")
                begin(child)
            else:
                collect(child, passage)
            passage.append(child.tail or "")

    def begin(element: Element) -> None:
        found.append([])
        collect(element, found[-1])

    for root in roots:
        begin(root)
    return found


def _local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _spell_out_entities(root: Element) -> None:
    """Expand HTML's entities and the document's own short ones. Any other becomes a space."""
    dtd = root.getroottree().docinfo.internalDTD
    declared = {
        entity.name: html.unescape(entity.content)
        for entity in (dtd.iterentities() if dtd is not None else ())
        if entity.content and len(entity.content) <= _LONGEST_ENTITY and "<" not in entity.content
    }
    for entity in root.iter(etree.Entity):
        name = (entity.text or "").strip("&;")
        text = declared.get(name) or html5.get(f"{name};", " ")
        entity.tail = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text) + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
