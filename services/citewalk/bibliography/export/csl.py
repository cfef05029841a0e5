"""CSL-JSON, for Zotero and pandoc."""

import json

from citewalk.bibliography.entry import Entry
from citewalk.bibliography.export.works import (
    extra_lines,
    flagged_title,
    kind_of,
    link,
    written_doi,
)

_TYPES = {"article": "article-journal", "conference": "paper-conference", "other": "article"}


def write(works: list[Entry]) -> str:
    return json.dumps([_item(work) for work in works], ensure_ascii=False, indent=2) + "\n"


def _item(work: Entry) -> dict[str, object]:
    fields = {
        "id": work.key,
        "citation-key": work.key,
        "type": _TYPES[kind_of(work)],
        "title": flagged_title(work),
        "author": [_person(name) for name in work.authors],
        "issued": work.year and {"date-parts": [[work.year]]},
        "container-title": work.venue,
        "DOI": written_doi(work),
        "PMID": work.pmid,
        "URL": link(work),
        "note": "\n".join(extra_lines(work)),
    }
    return {name: value for name, value in fields.items() if value}


def _person(name: str) -> dict[str, str]:
    family, _, given = name.partition(", ")
    return {"family": family, "given": given} if given else {"literal": name}
