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

from citewalk.sample import RECORDS

MEMBER = "biblium/data/open alex dataset.csv"
OPENALEX = "https://openalex.org/"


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


def main(wheel: str) -> None:
    csv.field_size_limit(1 << 24)
    with zipfile.ZipFile(wheel) as archive, archive.open(MEMBER) as member:
        papers = [facts(row) for row in csv.DictReader(io.TextIOWrapper(member, "utf-8-sig"))]
    lines = sorted(json.dumps(paper, ensure_ascii=False) + "\n" for paper in papers)
    RECORDS.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    print(f"Wrote {len(lines)} papers to {RECORDS}")


if __name__ == "__main__":
    main(*sys.argv[1:])
