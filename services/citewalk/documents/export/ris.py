"""RIS, with the tags that Zotero reads."""

import re

from citewalk.documents.export.types import TYPE_NAMES
from citewalk.documents.export.unicode import without_tex
from citewalk.documents.export.works import (
    Work,
    extra_lines,
    flagged_title,
    link,
    written_doi,
    written_venue,
)

_RANGE = re.compile(r"(\w++)-(\w++)")


def write(works: list[Work]) -> str:
    return "\n".join(map(_record, works))


def _record(work: Work) -> str:
    ends = _RANGE.fullmatch(work.pages)
    first_page, last_page = ends.groups() if ends else (work.pages, "")
    fields = [
        ("TY", TYPE_NAMES[work.type].ris),
        ("ID", work.key),
        ("TI", flagged_title(work, without_tex(work.title))),
        *(("AU", name) for name in work.authors),
        ("PY", work.year),
        ("T2", written_venue(work)),
        ("VL", work.volume),
        ("IS", work.issue),
        ("SP", first_page),
        ("EP", last_page),
        ("PB", work.publisher),
        ("DO", written_doi(work)),
        ("UR", work.open_access_url or link(work)),
        ("AB", without_tex(work.abstract)),
        # Zotero puts M2 in the Extra field, and would make a child note of N1.
        *(("M2", line) for line in extra_lines(work)),
    ]
    return "".join(f"{tag}  - {value}\n" for tag, value in fields if value) + "ER  - \n"
