"""The records of database exports, which are the closed set that a project screens."""

from pathlib import Path

RECORDS = "records.jsonl"
FETCHED = "openalex.jsonl"


def has_records(folder: Path) -> bool:
    return (folder / RECORDS).is_file()
