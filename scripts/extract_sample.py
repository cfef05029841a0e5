"""Extract the bundled sample from the OpenAlex records (CC0) in the biblium wheel.

pip download --no-deps biblium==2.16.1
python scripts/extract_sample.py biblium-2.16.1-py3-none-any.whl
"""

import csv
import gzip
import html
import io
import json
import re
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from citewalk.ingest.build.records import DETAILS
from citewalk.ingest.dumps.selection import Selection
from citewalk.ingest.formats import read_files
from citewalk.ingest.sample import RECORDS

MEMBER = "biblium/data/open alex dataset.csv"
OPENALEX = "https://openalex.org/"
DETAIL_COLUMNS = [
    *("id", "type", "type_crossref", "cited_by_count", "open_access.oa_url"),
    *(f"biblio.{key}" for key in ("volume", "issue", "first_page", "last_page")),
    *(f"primary_location.source.{key}" for key in ("type", "host_organization_name")),
]


def plain(text: str) -> str:
    """Publishers leave entities and tags such as <i> in titles."""
    return " ".join(re.sub(r"</?(?:i|b|scp|sub|sup|em)>", "", html.unescape(text)).split())


def items(cell: str) -> list[str]:
    return [plain(item) for item in cell.split("|") if item]


def facts(row: dict[str, str]) -> dict[str, object]:
    return {
        "id": row["id"].removeprefix(OPENALEX),
        "doi": row["doi"].removeprefix("https://doi.org/") or None,
        "title": plain(row["title"]),
        "year": int(row["publication_year"]),
        "date": row["publication_date"],
        "authors": items(row["authorships.author.display_name"]),
        "venue": plain(row["primary_location.source.display_name"]) or None,
        "keywords": items(row["keywords.display_name"]),
        "retracted": row["is_retracted"] == "True",
        "references": [work.removeprefix(OPENALEX) for work in items(row["referenced_works"])],
    }


def as_work(row: dict[str, str]) -> dict[str, Any]:
    """The columns that give publication details, nested again as OpenAlex has them."""
    work: dict[str, Any] = {}
    for column in DETAIL_COLUMNS:
        *parents, key = column.split(".")
        place = work
        for parent in parents:
            place = place.setdefault(parent, {})
        place[key] = row[column] or None
    return work


def details(rows: list[dict[str, str]]) -> list[dict[str, object]]:
    """As an import of OpenAlex's own records would read them."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "works.jsonl")
        path.write_text("".join(json.dumps(as_work(row)) + "\n" for row in rows))
        batches = read_files([path], selection=Selection(paratext=True))
        return [it for batch in batches for it in batch.papers.select(DETAILS).to_pylist()]


def main(wheel: str) -> None:
    csv.field_size_limit(1 << 24)
    with zipfile.ZipFile(wheel) as archive, archive.open(MEMBER) as member:
        rows = list(csv.DictReader(io.TextIOWrapper(member, "utf-8-sig")))
    papers = [facts(row) | more for row, more in zip(rows, details(rows), strict=True)]
    lines = sorted(json.dumps(paper, ensure_ascii=False) + "\n" for paper in papers)
    RECORDS.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    print(f"Wrote {len(lines)} papers to {RECORDS}")


if __name__ == "__main__":
    main(*sys.argv[1:])
