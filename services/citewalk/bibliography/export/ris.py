"""RIS, with the tags that Zotero reads."""

from citewalk.bibliography.entry import Entry
from citewalk.bibliography.export.works import (
    extra_lines,
    flagged_title,
    kind_of,
    link,
    written_doi,
)

_TYPES = {"article": "JOUR", "conference": "CONF", "other": "GEN"}


def write(works: list[Entry]) -> str:
    return "\n".join(map(_record, works))


def _record(work: Entry) -> str:
    fields = [
        ("TY", _TYPES[kind_of(work)]),
        ("ID", work.key),
        ("TI", flagged_title(work)),
        *(("AU", name) for name in work.authors),
        ("PY", work.year),
        ("T2", work.venue),
        ("DO", written_doi(work)),
        ("UR", link(work)),
        *(("N1", line) for line in extra_lines(work)),
    ]
    return "".join(f"{tag}  - {value}\n" for tag, value in fields if value) + "ER  - \n"
