"""Picks the files that are about works out of a copy of OpenAlex's snapshot."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

_PARTITION = "updated_date="
_DATED = re.compile(rf"{_PARTITION}\d{{4}}-\d\d-\d\d")
_LISTS = ("merged_ids", "deleted_ids")
_OTHER_ENTITIES = """authors awards concepts continents countries domains fields funders
    institution-types institutions keywords languages licenses publishers sdgs source-types sources
    subfields topics venues work-types"""
_ABOUT_THE_SNAPSHOT = re.compile(r"manifest|release_notes|readme|licen[cs]e", re.IGNORECASE)


def files_of_works(files: Sequence[Path]) -> list[Path]:
    """Drop a snapshot's manifests, other entities and second copies. Any other files stay."""
    paths = {file.absolute(): file for file in files}
    partitions = {path.parent for path in paths if path.parent.name.startswith(_PARTITION)}
    entities = {it.parent for it in partitions} | {
        path.parent for path in paths if path.parent.parent.name in _LISTS
    }
    if not entities and not any(path.name.startswith(_LISTS) for path in paths):
        return list(files)
    works = {it for it in entities if it.name == "works"}
    beside_works = {it.parent for it in works}
    has_current = any("legacy-data" not in it.parts for it in works)

    def is_left_out(path: Path) -> bool:
        entity = path.parent.parent if path.parent in partitions else path.parent
        is_other_entity = entity.name in _OTHER_ENTITIES.split() or (
            entity.parent in beside_works and entity.name not in _LISTS
        )
        return bool(
            (entity in entities and entity not in works and is_other_entity)
            or _ABOUT_THE_SNAPSHOT.fullmatch(path.name.partition(".")[0])
            # The works as they were before 2025. Only their merges have no newer copy.
            or (has_current and "legacy-data" in path.parts and entity.parent.name not in _LISTS)
            or has_other_copy(path, entity)
        )

    def has_other_copy(path: Path, entity: Path) -> bool:
        if path.suffix == ".csv" and path.with_suffix(".csv.gz") in paths:
            return True
        if entity.parent.name != "parquet":
            return False
        twin = entity.parent.with_name("jsonl") / path.relative_to(entity.parent)
        return twin.parent in partitions or twin in paths

    return [file for path, file in paths.items() if not is_left_out(path)]


def is_update_before(path: Path, day: date) -> bool:
    """Whether the file is in a folder of works that last changed before the day."""
    folder = path.absolute().parent.name
    return bool(_DATED.fullmatch(folder)) and folder < f"{_PARTITION}{day}"


def is_snapshot_data(path: Path) -> bool:
    """Whether the file holds works or lists removed ones, and so must not be skipped if damaged."""
    is_part = path.parent.name.startswith(_PARTITION) and path.name.startswith("part")
    return is_part or any(name.startswith(_LISTS) for name in path.parts[-3:])
