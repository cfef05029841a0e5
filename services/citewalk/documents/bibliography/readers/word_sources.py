"""Reads the sources of Word's own bibliography tool, as in Sources.xml."""

from typing import TYPE_CHECKING

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.endnote_xml import texts
from citewalk.documents.bibliography.readers.records import make_entry

if TYPE_CHECKING:
    from lxml.etree import _Element as Element


def entry_of(source: "Element", line: int | None) -> Entry:
    """The entry for one `<Source>`, in any namespace."""

    def first(*names: str) -> str:
        return next(iter(texts(source, *(f"{{*}}{name}" for name in names))), "")

    def name(person: "Element") -> str:
        given = " ".join(texts(person, "{*}First", "{*}Middle"))
        return ", ".join([*texts(person, "{*}Last"), given])

    people = source.iterfind("{*}Author/{*}Author/{*}NameList/{*}Person")
    return make_entry(
        line=line,
        key=first("Tag"),
        title=first("Title"),
        authors=[*map(name, people), *texts(source, "{*}Author/{*}Author/{*}Corporate")],
        date=first("Year"),
        venue=first("JournalName", "PeriodicalTitle", "ConferenceName", "BookTitle"),
        doi=first("DOI"),
        links=[first("URL"), first("StandardNumber")],
        notes=[first("Comments")],
        types=[first("SourceType").replace("ConferenceProceedings", "ConferencePaper")],
        volume=first("Volume"),
        issue=first("Issue"),
        pages=first("Pages"),
        publisher=first("Publisher"),
    )
