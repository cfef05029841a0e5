"""Reads the articles of PubMed XML, as the E-utilities give it."""

from typing import TYPE_CHECKING

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.endnote_xml import texts
from citewalk.documents.bibliography.readers.extras import Extras
from citewalk.documents.bibliography.readers.records import make_entry

if TYPE_CHECKING:
    from lxml.etree import _Element as Element


def entry_of(article: "Element", line: int | None) -> Entry:
    """Paths are exact, since the article's references and comments have identifiers too."""

    def first(*paths: str) -> str:
        return next(iter(texts(article, *paths)), "")

    people = [*article.iterfind("*/Article/AuthorList/Author")]
    kinds = texts(article, "*/Article/PublicationTypeList/PublicationType")
    issue = "*/Article/Journal/JournalIssue"
    return make_entry(
        line=line,
        key=first("*/PMID"),
        title=first("*/Article/ArticleTitle", "*/ArticleTitle", "*/Book/BookTitle").rstrip("."),
        authors=(
            ", ".join(texts(person, "LastName", "ForeName", "CollectiveName"))
            for person in people or article.iterfind("*/AuthorList/Author")
        ),
        date=first(f"{issue}/PubDate/Year", f"{issue}/PubDate/MedlineDate", "*/Book/PubDate/Year"),
        venue=first("*/Article/Journal/Title"),
        doi=first(
            "*/ArticleIdList/ArticleId[@IdType='doi']", "*/Article/ELocationID[@EIdType='doi']"
        ),
        pmid=first("*/PMID"),
        kinds=kinds,
        types=kinds,
        volume=first(f"{issue}/Volume"),
        issue=first(f"{issue}/Issue"),
        pages=first("*/Article/Pagination/MedlinePgn"),
        extras=lambda: Extras(
            " ".join(texts(article, "*/Article/Abstract/AbstractText", "*/Abstract/AbstractText")),
            texts(article, "*/KeywordList/Keyword", "*/MeshHeadingList/*/DescriptorName"),
            "PubMed",
        ),
    )
