"""Counts missed and wrong merges when reviews' records are written as four databases' exports.

    python -m benchmarks.duplicates REVIEWS [--show]

REVIEWS has a folder for each review, with OpenAlex records in works.jsonl.gz. The records are real,
and the exports and their faults are synthetic. Each OpenAlex id counts as one work.
"""

import gzip
import json
import random
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from citewalk.ingest.values import text_of_index
from citewalk.project.records.duplicates import RecordIndex
from citewalk.project.records.reading import read_export
from citewalk.project.records.record import by_work
from tests.support import exports

Paper = dict[str, Any]
WRITERS = (exports.medline, exports.ris, exports.web_of_science, exports.scopus)
IN_A_DATABASE = 0.6


def papers_of(folder: Path) -> list[Paper]:
    with gzip.open(folder / "works.jsonl.gz") as lines:
        works = {it["id"]: it for it in map(json.loads, lines) if it["title"]}
    return [
        exports.paper(
            " ".join(it["title"].split()),
            filter(None, (person["author"].get("display_name") for person in it["authorships"])),
            it["publication_year"],
            id=name,
            venue=((it["primary_location"] or {}).get("source") or {}).get("display_name") or "",
            volume=it["biblio"]["volume"] or "",
            issue=it["biblio"]["issue"] or "",
            first=it["biblio"]["first_page"] or "",
            last=it["biblio"]["last_page"] or "",
            doi=(it["doi"] or "").removeprefix("https://doi.org/"),
            pmid=it["ids"].get("pmid", "").rpartition("/")[2],
            abstract=" ".join((text_of_index(it["abstract_inverted_index"] or {}) or "").split()),
        )
        for name, it in works.items()
    ]


def with_faults(paper: Paper, chance: random.Random, identified: float) -> Paper:
    """As one database may have it."""
    it = dict(paper)
    if chance.random() >= identified:
        it |= {"doi": "", "pmid": ""}
    if chance.random() < 0.05:
        at = chance.randrange(len(it["title"]))
        it["title"] = it["title"][:at] + it["title"][at + 1 :]
    if chance.random() < 0.05:
        it["title"] = it["title"].partition(": ")[0]
    if chance.random() < 0.3:
        it["venue"] = " ".join(word[:4] for word in it["venue"].split() if len(word) > 3)
    if chance.random() < 0.05:  # Exported while it was only online.
        it |= {"year": it["year"] - 1, "volume": "", "issue": "", "first": "", "last": ""}
    if chance.random() < 0.1:
        it["authors"] = it["authors"][:3]
    return it | ({"abstract": ""} if chance.random() < 0.2 else {})


def measure(papers: list[Paper], identified: float, seed: int) -> Counter[str]:
    chance, index = random.Random(seed), RecordIndex()
    truth: dict[str, Paper] = {}
    for write in WRITERS:
        some = [
            with_faults(it, chance, identified) for it in papers if chance.random() < IN_A_DATABASE
        ]
        rows = read_export(write(some).encode(), write.__name__).rows
        truth |= dict(zip(index.add(it.record for it in rows), some, strict=True))
    counts = Counter(records=len(truth), works=len({it["id"] for it in truth.values()}))
    pieces: Counter[str] = Counter()
    for copies in by_work(index.records).values():
        works = {truth[it.id]["id"]: it for it in copies}
        pieces.update(works.keys())
        counts["wrong"] += len(works) - 1
        for name, it in works.items() if len(works) > 1 and "--show" in sys.argv else ():
            print(
                " ",
                name,
                it.merged_by,
                it.year,
                it.venue,
                it.volume,
                it.pages,
                it.doi,
                it.title,
                sep="|",
            )
    counts["missed"] = pieces.total() - len(pieces)
    return counts


def main() -> None:
    reviews = [papers_of(it) for it in sorted(Path(sys.argv[1]).iterdir()) if it.is_dir()]
    for identified in (0.7, 0):
        started = time.process_time()
        counts = sum((measure(it, identified, seed) for seed, it in enumerate(reviews)), Counter())
        print(
            f"{identified:.0%} keep their identifiers: {counts['records']:,} records, "
            f"{counts['records'] - counts['works']:,} duplicates, {counts['missed']:,} missed, "
            f"{counts['wrong']:,} works merged wrongly, {time.process_time() - started:.1f} CPU s"
        )


if __name__ == "__main__":
    main()
