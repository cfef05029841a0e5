"""Writes RIS, with the tags that Zotero reads."""

import re

from citewalk.documents.export.types import TYPE_NAMES
from citewalk.documents.export.unicode import without_tex
from citewalk.documents.export.works import Work

_RANGE = re.compile(r"(\w++)-(\w++)")


def write(works: list[Work]) -> str:
    return "\n".join(map(_record, works))


def _record(work: Work) -> str:
    ends = _RANGE.fullmatch(work.pages)
    first_page, last_page = ends.groups() if ends else (work.pages, "")
    fields = [
        ("TY", TYPE_NAMES[work.type].ris),
        ("ID", work.key),
        ("TI", work.flagged_title(without_tex(work.title))),
        *(("AU", name) for name in work.authors),
        ("PY", work.year),
        ("T2", work.written_venue()),
        ("VL", work.volume),
        ("IS", work.issue),
        ("SP", first_page),
        ("EP", last_page),
        ("PB", work.publisher),
        ("DO", work.written_doi()),
        ("UR", work.open_access_url or work.link()),
        ("AB", without_tex(work.abstract)),
        # Zotero puts M2 in the Extra field, and would make a child note of N1.
        *(("M2", line) for line in work.extra_lines()),
    ]
    return "".join(f"{tag}  - {value}\n" for tag, value in fields if value) + "ER  - \n"
