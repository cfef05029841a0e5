"""Writes CSL-JSON, for Zotero and pandoc."""

import json

from citewalk.documents.export.types import TYPE_NAMES
from citewalk.documents.export.unicode import without_tex
from citewalk.documents.export.works import Work
from citewalk.text.work_types import IN_SERIES


def write(works: list[Work]) -> str:
    return json.dumps([_item(work) for work in works], ensure_ascii=False, indent=2) + "\n"


def _item(work: Work) -> dict[str, object]:
    venue_field = "collection-title" if work.type in IN_SERIES else "container-title"
    fields = {
        "id": work.key,
        "citation-key": work.key,
        "type": TYPE_NAMES[work.type].csl,
        "genre": "Preprint" if work.type == "preprint" else "",
        "title": work.flagged_title(without_tex(work.title, tags=True)),
        "author": [_person(name) for name in work.authors],
        "issued": work.year and {"date-parts": [[work.year]]},
        venue_field: work.written_venue(),
        "volume": work.volume,
        "issue": work.issue,
        "page": work.pages,
        "publisher": work.publisher,
        "DOI": work.written_doi(),
        "PMID": work.pmid,
        "URL": work.open_access_url or work.link(),
        "abstract": without_tex(work.abstract),
        "note": "\n".join(work.extra_lines()),
    }
    return {name: value for name, value in fields.items() if value}


def _person(name: str) -> dict[str, str]:
    family, _, given = name.partition(", ")
    return {"family": family, "given": given} if given else {"literal": name}
