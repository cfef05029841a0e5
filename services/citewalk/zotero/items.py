"""Converts between Zotero's items and entries."""

import html
import re

from msgspec.structs import replace

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.csl import record_of
from citewalk.documents.export.types import TYPE_NAMES
from citewalk.documents.export.unicode import without_tex
from citewalk.documents.export.works import normalised
from citewalk.zotero.replies import Stored

NOTE_TAG = "citewalk"
_NOT_WORKS = ("note", "attachment", "annotation")
_CITATION_KEY = re.compile(r"^(?:citation[ -]?key|bibtex):[ \t]*+(\S++)", re.I | re.M)
_TAG = re.compile(r"<[^<>]*+>")
# Zotero names one field differently for each type of item.
_CSL_FIELDS = {
    "type": "itemType",
    "title": "title caseName nameOfAct subject",
    "date": "date",
    "container-title": "publicationTitle proceedingsTitle bookTitle encyclopediaTitle "
    "dictionaryTitle conferenceName",
    "collection-title": "series seriesTitle",
    "publisher": "publisher university institution company repository",
    "number": "archiveID reportNumber identifier",
    "archive_location": "archiveLocation",
    "note": "extra",
    **{name: name for name in ("DOI", "PMID", "url", "volume", "issue", "pages")},
}
_MAIN_CREATORS = "author programmer presenter inventor artist director cartographer editor"
# Zotero refuses an item with a field that its type lacks. These are valid from Zotero 7.
_OWN_FIELDS = {
    "journalArticle": "publicationTitle=venue volume issue pages DOI=doi",
    "conferencePaper": "proceedingsTitle=venue volume pages publisher DOI=doi",
    "preprint": "repository=venue DOI=doi",
    "book": "series=venue volume publisher",
    "bookSection": "bookTitle=venue volume pages publisher",
    "thesis": "university=publisher",
    "report": "seriesTitle=venue institution=publisher pages",
    "dataset": "repository=publisher DOI=doi",
    "computerProgram": "company=publisher",
    "document": "publisher",
}


def is_work(item: Stored) -> bool:
    return item.text("itemType") not in _NOT_WORKS and not item.is_trashed


def entry_of(item: Stored) -> Entry:
    """Its key is the item's citation key, as Better BibTeX sets it, or else empty."""
    fields: dict[str, object] = {csl: item.text(*own.split()) for csl, own in _CSL_FIELDS.items()}
    pinned = _CITATION_KEY.search(item.text("extra"))
    fields["citation-key"] = item.text("citationKey") or (pinned[1] if pinned else "")
    if item.text("itemType") == "preprint":
        fields["container-title"] = fields.pop("publisher")
    creators = item.data.get("creators")
    people = [it for it in creators if isinstance(it, dict)] if isinstance(creators, list) else []
    roles = ([it for it in people if it.get("creatorType") == n] for n in _MAIN_CREATORS.split())
    fields["author"] = next(filter(None, roles), [])
    record = record_of(0, fields)
    return replace(record, line=None) if isinstance(record, Entry) else Entry()


def item_for(entry: Entry) -> dict[str, object]:
    """A new item. Identifiers that its type has no field for go in Extra."""
    work = normalised(entry)
    kind = TYPE_NAMES[work.type].zotero
    is_from_arxiv = kind == "preprint" and bool(work.arxiv)
    work = replace(work, venue=work.written_venue() or "arXiv" * is_from_arxiv)
    names = (it.split("=") for it in _OWN_FIELDS[kind].split())
    own = {it[0]: getattr(work, it[-1]) for it in names}
    extra = [f"DOI: {work.doi}"] * bool(work.doi and "DOI" not in own)
    extra += replace(work, worldwide_citations=None).extra_lines()
    role = "programmer" if kind == "computerProgram" else "author"
    fields = {
        "itemType": kind,
        "title": work.flagged_title(without_tex(work.title, tags=True)),
        "creators": [{"creatorType": role, **_person(name)} for name in work.authors],
        "date": str(work.year or ""),
        **own,
        "archiveID": f"arXiv:{work.arxiv}" * is_from_arxiv,
        "url": work.link(),
        "abstractNote": without_tex(work.abstract),
        "extra": "\n".join(extra),
    }
    return {name: value for name, value in fields.items() if value}


def _person(name: str) -> dict[str, str]:
    family, _, given = name.partition(", ")
    return {"lastName": family, "firstName": given} if given else {"name": name}


def note_for(parent: str, text: str) -> dict[str, object]:
    lines = (html.escape(it, quote=False) for it in text.splitlines() if it.strip())
    note = "".join(f"<p>{line}</p>" for line in lines)
    return {"itemType": "note", "parentItem": parent, "note": note, "tags": [{"tag": NOTE_TAG}]}


def note_words(note: Stored) -> list[str]:
    """Without markup, which Zotero's editor rewrites."""
    text = _TAG.sub(" ", note.text("note")[: limits.DRAFT_CHARACTERS])
    # A very long numeric reference is more than `unescape` takes.
    return html.unescape(re.sub(r"&#[0-9]{9,}+", "", text)).split()
