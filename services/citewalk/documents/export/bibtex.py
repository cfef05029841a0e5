"""Writes BibTeX that compiles with no LaTeX package, and that BibLaTeX and Zotero read."""

import re

from citewalk.documents.bibliography.readers.identifiers import quoted_id
from citewalk.documents.export.bibtex_names import name_as_bibtex
from citewalk.documents.export.tex import abstract_as_tex, preamble_for, text_as_tex, title_as_tex
from citewalk.documents.export.types import TYPE_NAMES
from citewalk.documents.export.works import Work
from citewalk.text.work_types import IN_SERIES

_VENUE_FIELDS = {
    "article": "journal",
    "conference-paper": "booktitle",
    "chapter": "booktitle",
    **dict.fromkeys(IN_SERIES, "series"),
}
_PUBLISHER_FIELDS = {"thesis": "school", "report": "institution"}
# BibLaTeX takes a publisher for a list.
_SEPARATES_PUBLISHERS = re.compile(r"(?<!\S)and(?!\S)", re.IGNORECASE)


def write(works: list[Work]) -> str:
    entries = "\n".join(map(_entry, works))
    preamble = preamble_for(entries)
    # Typst takes a preamble only between quotes.
    return f'@preamble{{"{preamble}"}}\n\n{entries}' if preamble else entries


def _entry(work: Work) -> str:
    venue_field = _VENUE_FIELDS.get(work.type, "howpublished")
    publisher_field = _PUBLISHER_FIELDS.get(work.type, "publisher")
    fields = {
        "author": " and ".join(map(name_as_bibtex, work.authors)),
        "title": title_as_tex(work.flagged_title(work.title)),
        # The standard styles print no eprint.
        "howpublished": f"arXiv:{work.arxiv}" if work.arxiv and not work.venue else "",
        **({venue_field: text_as_tex(work.written_venue())} if work.venue else {}),
        "year": work.year,
        "volume": text_as_tex(work.volume),
        "number": text_as_tex(work.issue),
        "pages": text_as_tex(work.pages).replace("-", "--"),
        publisher_field: _SEPARATES_PUBLISHERS.sub(r"{\g<0>}", text_as_tex(work.publisher)),
        "entrysubtype": "preprint" if work.type == "preprint" else "",
        "doi": work.written_doi(),
        "url": work.open_access_url,
        "eprint": work.arxiv,
        "archiveprefix": work.arxiv and "arXiv",
        "pmid": work.pmid,
        "abstract": abstract_as_tex(work.abstract),
        # Styles print `note`, and Zotero makes a child note of it. Both ignore unknown fields.
        "citewalk-id": quoted_id(work.id),
        "worldwide-citations": work.written_count(),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{TYPE_NAMES[work.type].bibtex}{{{work.key},\n{lines}}}\n"
