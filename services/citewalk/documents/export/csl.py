"""CSL-JSON, for Zotero and pandoc."""

import json

from citewalk.documents.bibliography.readers.records import IN_SERIES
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


def write(works: list[Work]) -> str:
    return json.dumps([_item(work) for work in works], ensure_ascii=False, indent=2) + "\n"


def _item(work: Work) -> dict[str, object]:
    venue_field = "collection-title" if work.type in IN_SERIES else "container-title"
    fields = {
        "id": work.key,
        "citation-key": work.key,
        "type": TYPE_NAMES[work.type].csl,
        "genre": "Preprint" if work.type == "preprint" else "",
        "title": flagged_title(work, without_tex(work.title, tags=True)),
        "author": [_person(name) for name in work.authors],
        "issued": work.year and {"date-parts": [[work.year]]},
        venue_field: written_venue(work),
        "volume": work.volume,
        "issue": work.issue,
        "page": work.pages,
        "publisher": work.publisher,
        "DOI": written_doi(work),
        "PMID": work.pmid,
        "URL": work.open_access_url or link(work),
        "abstract": without_tex(work.abstract),
        "note": "\n".join(extra_lines(work)),
    }
    return {name: value for name, value in fields.items() if value}


def _person(name: str) -> dict[str, str]:
    family, _, given = name.partition(", ")
    return {"family": family, "given": given} if given else {"literal": name}
