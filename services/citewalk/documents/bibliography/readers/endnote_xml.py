"""Reads the records of EndNote XML, as EndNote, Zotero and Mendeley write it."""

import re
from typing import TYPE_CHECKING

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.extras import Extras
from citewalk.documents.bibliography.readers.records import make_entry

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_PUBMED = re.compile("pubmed|medline|nlm", re.IGNORECASE)


def texts(element: "Element", *paths: str) -> list[str]:
    """The texts at these paths that are not empty, without inner tags such as `<style>`."""
    found = ("".join(it.itertext()).strip() for path in paths for it in element.iterfind(path))
    return [text for text in found if text]


def entry_of(record: "Element", line: int | None) -> Entry:
    """The entry for one `<record>`, from an export or from a field in a Word file."""

    def first(*paths: str) -> str:
        return next(iter(texts(record, *paths)), "")

    sources = texts(record, "remote-database-name", "remote-database-provider")
    links = texts(record, "urls/related-urls/url", "urls/web-urls/url")
    accession = first("accession-num")
    from_pubmed = _PUBMED.search(" ".join(sources)) or any(
        link.rstrip("/").endswith(f"/{accession}") and _PUBMED.search(link) for link in links
    )
    kinds = (it.get("name", "") for it in record.iterfind("ref-type"))
    return make_entry(
        line=line,
        key=first("label", "rec-number"),
        title=first("titles/title"),
        authors=texts(record, "contributors/authors/author")
        or texts(record, "contributors/secondary-authors/author"),
        date=" ".join(texts(record, "dates/year", "dates/pub-dates/date")),
        venue=first("titles/secondary-title", "periodical/full-title", "titles/alt-title"),
        doi=first("electronic-resource-num"),
        pmid=accession if from_pubmed else "",
        links=[*links, accession],
        notes=texts(record, "notes"),
        kinds=texts(record, "work-type"),
        types=[kind.replace("Conference Proceedings", "Conference Paper") for kind in kinds],
        volume=first("volume"),
        issue=first("number", "issue"),
        pages=first("pages"),
        publisher=first("publisher"),
        extras=lambda: Extras(
            first("abstract"),
            texts(record, "keywords/keyword"),
            next(iter(sources), ""),
            texts(record, "notes", "research-notes"),
        ),
    )
