"""BibTeX that compiles with no LaTeX package, and that BibLaTeX and Zotero read."""

import re

from citewalk.bibliography.entry import Entry
from citewalk.bibliography.export.tex import name_as_tex, preamble_for, text_as_tex, title_as_tex
from citewalk.bibliography.export.works import flagged_title, kind_of, written_doi
from citewalk.bibliography.readers.identifiers import quoted_id

_TYPES = {
    "article": ("article", "journal"),
    "conference": ("inproceedings", "booktitle"),
    "other": ("misc", "journal"),
}
_SEPARATES_NAMES = re.compile(r",|^and$|^-|-$", re.IGNORECASE)


def write(works: list[Entry]) -> str:
    entries = "\n".join(map(_entry, works))
    preamble = preamble_for(entries)
    return f"@preamble{{{{{preamble}}}}}\n\n{entries}" if preamble else entries


def _entry(work: Entry) -> str:
    kind, venue_field = _TYPES[kind_of(work)]
    fields = {
        "author": " and ".join(map(_name, work.authors)),
        "title": title_as_tex(flagged_title(work)),
        venue_field: text_as_tex(work.venue),
        # The standard styles print no eprint.
        "howpublished": f"arXiv:{work.arxiv}" if work.arxiv and not work.venue else "",
        "year": work.year,
        "doi": written_doi(work),
        "eprint": work.arxiv,
        "archiveprefix": work.arxiv and "arXiv",
        "pmid": work.pmid,
        "citewalk-id": quoted_id(work.id),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{work.key},\n{lines}}}\n"


def _name(name: str) -> str:
    family, _, given = name.partition(", ")
    if given:
        return ", ".join(" ".join(_words(part)) for part in (family, given))
    # The alpha style takes a name's first letters, and would cut a command inside braces in two.
    whole = name_as_tex(name)
    return "{ }".join(_words(name)) if "\\" in whole else f"{{{whole}}}"


def _words(name: str) -> list[str]:
    return [_SEPARATES_NAMES.sub(r"{\g<0>}", name_as_tex(word)) for word in name.split()]
