"""Lists of new papers as Markdown, and as an Atom feed (RFC 4287). Titles stay text in both."""

import uuid
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from citewalk.project.markdown import escaped, one_line
from citewalk.project.news.items import Item, Listing

MARK = "Written by citewalk project new, which replaces this file."
ITEMS_KEPT = 1_000
"""Older lists are dropped once the later ones have so many items."""
TOPIC_CHARACTERS = 80
_RETRACTED = "You included this paper, and it has been retracted."


def markdown(topic: str, listings: Sequence[Listing]) -> str:
    """The latest list first."""
    lines = [f"<!-- {MARK} -->", "", f"# {escaped(_title(topic))}"]
    for listing in _kept(listings):
        lines += ["", f"## {listing.time:%Y-%m-%d}"]
        for item, why in _items(listing):
            title = f"[{escaped(item.title)}]({item.link})" if item.link else escaped(item.title)
            lines += [
                "",
                f"- **{title}**\\",
                f"  *{escaped(item.details)}*\\",
                f"  {escaped(why)}",
            ]
    if not any(_kept(listings)):
        lines += ["", "Nothing new."]
    return "\n".join(lines) + "\n"


def atom(topic: str, listings: Sequence[Listing], project: str) -> str:
    """`project` is anything that names the project for good. There must be a listing."""
    own = uuid.uuid5(uuid.NAMESPACE_URL, f"citewalk:{project}")
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "generator", MARK)
    _add(feed, "id", own.urn)
    _add(feed, "title", _title(topic), type="text")
    _add(feed, "updated", next(_kept(listings), listings[0]).time.isoformat())
    _add(SubElement(feed, "author"), "name", "citewalk")
    ids = set()
    for listing in _kept(listings):
        for item, why in _items(listing):
            urn = uuid.uuid5(own, "retracted " * (why == _RETRACTED) + item.name).urn
            if urn in ids:  # Two clones may each have listed it.
                continue
            ids.add(urn)
            entry = SubElement(feed, "entry")
            _add(entry, "id", urn)
            _add(entry, "title", item.title, type="text")
            _add(entry, "updated", listing.time.isoformat())
            if item.link:
                SubElement(entry, "link", href=item.link)
            _add(entry, "content", f"{item.details}. {why}", type="text")
    indent(feed)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(feed, encoding="unicode")}\n'


def _kept(listings: Sequence[Listing]) -> Iterator[Listing]:
    count = 0
    for listing in reversed(listings):
        if count < ITEMS_KEPT and (size := len(listing.papers) + len(listing.retracted)):
            count += size
            yield listing


def _items(listing: Listing) -> Iterator[tuple[Item, str]]:
    """Each with why it is listed."""
    yield from ((it, _RETRACTED) for it in listing.retracted)
    yield from ((it, f"Why: {'; '.join(it.reasons)}.") for it in listing.papers)


def _title(topic: str) -> str:
    cut = topic[:TOPIC_CHARACTERS] + "…" * (len(topic) > TOPIC_CHARACTERS)
    return f"New papers: {cut}" if topic else "New papers"


def _add(parent: Element, tag: str, text: str, type: str = "") -> None:
    SubElement(parent, tag, {"type": type} if type else {}).text = one_line(text)
