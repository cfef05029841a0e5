"""Reads JSON Lines into typed columns, and says why each broken line is broken.

A block goes to PyArrow's reader, and if that refuses it, to DuckDB's JSON functions. Neither is
enough: PyArrow stops at the first odd line, and DuckDB alone takes 2.9 s for hep-th, not 1.2 s.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json

from citewalk.ingest.build.database import connect
from citewalk.ingest.build.line_counts import LineCounts
from citewalk.ingest.build.records import EXAMPLES_KEPT, Skipped

_PART_BYTES = 2 << 20
"""Parts of a block are parsed side by side. No line may be longer than one."""

_TYPED_MACROS = """
CREATE MACRO is_text(value) AS true;
CREATE MACRO as_text(value) AS value::VARCHAR;
CREATE MACRO is_text_list(value) AS true;
CREATE MACRO as_text_list(value) AS list_filter(value, lambda item: item IS NOT NULL);
CREATE MACRO as_one_string(value) AS NULL::VARCHAR;
"""
_JSON_MACROS = """
-- Python writes NaN for a value that pandas is missing.
CREATE MACRO known(value) AS IF(value::VARCHAR IN ('null', 'NaN'), NULL, value);
CREATE MACRO is_text(value) AS value IS NULL OR (value::VARCHAR)[1] NOT IN ('[', '{', 't', 'f');
CREATE MACRO as_text(value) AS value ->> '$';
CREATE MACRO is_text_list(value) AS value IS NULL OR (
    (value::VARCHAR)[1] = '[' AND NOT list_has_any(
        json_type(value, '$[*]'), ['OBJECT', 'ARRAY', 'BOOLEAN']
    )
);
CREATE MACRO as_text_list(value) AS list_filter(value ->> '$[*]', lambda item: item IS NOT NULL);
CREATE MACRO as_one_string(value) AS IF((value::VARCHAR)[1] = '"', value ->> '$', NULL);
"""


def read_json_lines(
    path: Path,
    blocks: Iterable[pa.Table],
    *,
    fields: pa.Schema,
    synonyms: Mapping[str, Sequence[str]],
    columns: Mapping[str, str],
    checks: Mapping[str, str],
    warnings: Mapping[str, str],
) -> Iterator[tuple[pa.Table, Skipped, Skipped, LineCounts]]:
    """For each of the file's `line_blocks`: its good rows, broken lines, warnings and line counts.

    Each of the `fields` is found in any letter case, under the first of its `synonyms` that a
    line has, and is JSON or null in the SQL that follows.
    In a block that has only those fields and their usual types, it has that type instead.
    `columns` maps a name to its expression. `checks` maps a condition under which a line is
    broken to the reason, and may use a column as `parsed_NAME`. The first that holds is reported.
    `warnings` are the same for lines that are kept.
    """
    picked = ", ".join(
        f'known(items[{_position(synonyms.get(field, [field]))}]) AS "{field}"'
        for field in fields.names
    )
    parsed = ", ".join(f"{expression} AS parsed_{name}" for name, expression in columns.items())
    named = ", ".join(f'parsed_{name} AS "{name}"' for name in columns)
    typed_query = f"""
        SELECT line, {named}, CASE {_cases({**checks, **warnings})} END AS problem
        FROM (SELECT *, {parsed} FROM typed)
    """
    query = f"""
        WITH texts AS (
            SELECT line, trim(try(decode(raw)), ' ' || chr(9) || chr(65279)) AS whole FROM lines
        ), objects AS (
            SELECT line, whole, list_transform(try(json_keys(whole)), lambda key: lower(trim(key)))
                AS keys, try(json_extract(whole, '$.*')) AS items
            FROM texts WHERE whole IS DISTINCT FROM ''
        ), picked AS (SELECT line, whole, keys, {picked} FROM objects
        ), parsed AS (SELECT *, {parsed} FROM picked)
        SELECT line, {named}, CASE
            WHEN whole IS NULL OR contains(whole, chr(0)) THEN 'not UTF-8 text'
            WHEN whole[1] = '[' THEN 'a JSON array: `jq -c ''.[]''` makes lines of one'
            WHEN whole[1] != '{{' THEN 'not a JSON object'
            WHEN keys IS NULL THEN 'not valid JSON'
            {_cases(checks)}
        END AS problem, CASE WHEN problem IS NOT NULL THEN NULL {_cases(warnings)} END AS warning
        FROM parsed
    """
    with connect() as database, connect() as typed_database:
        database.execute(_JSON_MACROS)
        typed_database.execute(_TYPED_MACROS)
        for lines in blocks:
            if (typed := _read_strictly(lines, fields)) is not None:
                typed_database.register("typed", typed)
                rows = typed_database.sql(typed_query).to_arrow_table()
                if rows["problem"].null_count == len(rows):
                    yield (
                        rows.drop_columns("problem"),
                        Skipped(),
                        Skipped(),
                        _count_lines(path, rows),
                    )
                    continue
            database.register("lines", lines)
            rows = database.sql(query).to_arrow_table()
            good = rows.filter(pc.is_null(rows["problem"])).drop_columns(["problem", "warning"])
            yield (
                good,
                _examples(path, rows, "problem"),
                _examples(path, rows, "warning"),
                _count_lines(path, rows),
            )


def _read_strictly(lines: pa.Table, fields: pa.Schema) -> pa.Table | None:
    """The block as PyArrow reads it, or None unless each line is one record of the usual types."""
    raw = lines["raw"].combine_chunks()
    text = pc.binary_join(pa.ListArray.from_arrays([0, len(raw)], raw), b"\n")[0].as_py()
    # No field is a list of objects, so a record cannot go on between these braces.
    if (
        b"\0" in text
        or not pc.all(pc.and_(pc.starts_with(raw, "{"), pc.ends_with(raw, "}"))).as_py()
    ):
        return None
    try:
        typed = json.read_json(
            pa.BufferReader(text),
            json.ReadOptions(
                block_size=max(_PART_BYTES, pc.max(pc.binary_length(raw)).as_py() + 2)
            ),
            json.ParseOptions(explicit_schema=fields, unexpected_field_behavior="error"),
        )
        typed.validate(full=True)
    except pa.ArrowException:
        return None
    return typed.append_column("line", lines["line"]) if len(typed) == len(lines) else None


def _position(names: Sequence[str]) -> str:
    places = (f"list_position(keys, '{name}')" for name in dict.fromkeys(names))
    return f"coalesce({', '.join(places)})"


def _cases(reasons: Mapping[str, str]) -> str:
    return " ".join(f"WHEN {condition} THEN {reason}" for condition, reason in reasons.items())


def _count_lines(path: Path, rows: pa.Table) -> LineCounts:
    line_counts = LineCounts()
    line_counts.accepted[str(path)] = rows["problem"].null_count
    broken = rows.select(["line", "problem"]).drop_null()
    for cause in pc.value_counts(broken["problem"]).to_pylist():
        first = pc.index(broken["problem"], cause["values"]).as_py()
        line_counts.reject(
            str(path), broken["line"][first].as_py(), cause["values"], cause["counts"]
        )
    return line_counts


def _examples(path: Path, rows: pa.Table, column: str) -> Skipped:
    noted = rows.select(["line", column]).drop_null()
    first = noted[:EXAMPLES_KEPT].to_pylist()
    return Skipped(len(noted), [f"{path} line {row['line']}: {row[column]}" for row in first])
