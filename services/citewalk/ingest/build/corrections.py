"""Applies an update's corrections to the staged records. docs/corpora.md gives the rules."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from citewalk.ingest.build.database import count, skipped
from citewalk.ingest.build.records import PAPER_SCHEMA, Skipped
from citewalk.ingest.build.references import IDENTIFIERS

_FIELDS = [it for it in PAPER_SCHEMA.names if it not in ("line", "id", "cited_only", "dump")]
_GIVES_NOTHING = " AND ".join(f'"{name}" IS NULL' for name in (*_FIELDS, "survivor"))
_IS_WHOLE = "records.cited_only IS NOT TRUE AND records.dump.part IS NOT TRUE"
_KNOWN = f"SELECT id FROM records WHERE {_IS_WHOLE}"
_PLACE = "format('{} line {}: {}', file, line, id)"


def apply_corrections(database: DuckDBPyConnection) -> tuple[dict[str, int], dict[str, Skipped]]:
    """Add, change, merge and delete `records`. Gives how many of each, and what was skipped."""
    if not count(database, "corrections"):
        return {}, {}
    fields = ", ".join(f'"{name}"' for name in _FIELDS)
    # Such a line most likely has a misspelt field.
    empty = f"FROM corrections WHERE {_GIVES_NOTHING} AND deleted IS NOT TRUE"
    left_out = {"empty_changes": skipped(database, f"SELECT record, {_PLACE} {empty}")}
    database.execute(f"""
        DELETE {empty};
        CREATE VIEW corrected AS SELECT *, unnest(targets) AS target FROM corrections;
        CREATE VIEW unmatched AS
        FROM corrections ANTI JOIN (
            FROM corrected
            WHERE target IN ({_KNOWN}) OR (deleted AND target IN (SELECT id FROM records))
        ) USING (record);
        CREATE TABLE added AS
        SELECT record, batch, file, line, targets[1] AS id, dump, {fields} FROM unmatched
        WHERE title IS NOT NULL AND deleted IS NOT TRUE AND survivor IS NULL
        QUALIFY row_number() OVER (PARTITION BY targets[1] ORDER BY record) = 1;
        -- An entry of a reference list becomes the record, or the new one would be its repeat.
        UPDATE records SET cited_only = NULL WHERE record IN (
            SELECT min(record) FROM records SEMI JOIN added USING (id) WHERE cited_only GROUP BY id
        );
        INSERT INTO records BY NAME FROM added WHERE id NOT IN ({_KNOWN})
    """)
    left_out["unknown_papers"] = skipped(database, f"SELECT record, {_PLACE} FROM unmatched")
    _change_fields(database)
    papers = "(SELECT DISTINCT targets[1] AS id FROM corrections ANTI JOIN unmatched USING (record)"
    changed = f"{papers} WHERE deleted IS NOT TRUE AND survivor IS NULL) ANTI JOIN added USING (id)"
    changes = {"added": count(database, "added"), "corrected": count(database, changed)}
    changes["merged"], left_out["impossible_merges"] = _merge(database)
    changes["deleted"] = count(database, f"{papers} WHERE deleted)")
    database.execute("DELETE FROM records WHERE id IN (SELECT target FROM corrected WHERE deleted)")
    return (
        {kind: it for kind, it in changes.items() if it},
        {kind: it for kind, it in left_out.items() if it.count},
    )


def _change_fields(database: DuckDBPyConnection) -> None:
    """Of each field that corrections give, the last replaces the record's."""
    plain = [f'"{name}"' for name in _FIELDS if name not in ("year", "date")]
    latest = ", ".join(f"arg_max({name}, record) AS {name}" for name in plain)
    changed = ", ".join(f"coalesce(new.{name}, records.{name}) AS {name}" for name in plain)
    database.execute(f"""
        CREATE TABLE changed_records AS
        SELECT records.* REPLACE (
            {changed},
            IF(new.dating IS NULL, records.year, new.dating.year) AS year,
            IF(new.dating IS NULL, records.date, coalesce(
                new.dating.date, IF(year(records.date) = new.dating.year, records.date, NULL)
            )) AS date,
            -- A dump's ids are those of the names that it gave.
            IF(records.dump IS NULL, NULL, struct_update(
                records.dump,
                author_ids := IF(new.authors != records.authors, NULL, records.dump.author_ids),
                venue_id := IF(new.venue != records.venue, NULL, records.dump.venue_id)
            )) AS dump
        )
        FROM records JOIN (
            SELECT target, {latest}, arg_max({{'year': year, 'date': date}}, record)
                FILTER (year IS NOT NULL OR date IS NOT NULL) AS dating
            FROM corrected GROUP BY target
        ) AS new ON target = records.id WHERE {_IS_WHOLE};
        DELETE FROM records WHERE record IN (SELECT record FROM changed_records);
        INSERT INTO records FROM changed_records;
        DROP TABLE changed_records
    """)


def _merge(database: DuckDBPyConnection) -> tuple[int, Skipped]:
    """Replace each merged paper's records by names in its survivor's `merged_ids`."""
    asked = database.execute(f"""
        SELECT targets, survivor,
            survivor IN ({_KNOWN} EXCEPT SELECT target FROM corrected WHERE deleted), {_PLACE}
        FROM corrections ANTI JOIN unmatched USING (record) WHERE survivor IS NOT NULL
        ORDER BY record
    """).fetchall()
    survivors: dict[str, str] = {}
    merged, impossible = 0, Skipped()

    def last_survivor(name: str) -> str:
        while name in survivors:
            name = survivors[name]
        return name

    for targets, survivor, is_known, place in asked:
        if not is_known:
            impossible.add(1, [f"{place} is merged into {survivor}, which is deleted or unknown"])
        elif (last := last_survivor(survivor)) not in targets:
            merged += targets[0] not in survivors
            survivors |= dict.fromkeys(targets, last)
        elif survivor not in targets:
            impossible.add(1, [f"{place} is merged into {survivor}, which is merged into it"])
    if survivors:
        merges = {"id": list(survivors), "survivor": list(map(last_survivor, survivors))}
        database.register("merges", pa.table(merges))
        database.execute(f"""
            UPDATE records SET merged_ids = list_sort(list_distinct(list_concat(merged_ids, names)))
            FROM (
                SELECT survivor,
                    flatten(list(list_concat([id], {IDENTIFIERS}, merged_ids))) AS names
                FROM (SELECT * REPLACE (bare_doi(doi) AS doi) FROM records) JOIN merges USING (id)
                GROUP BY survivor
            ) WHERE survivor = id AND {_IS_WHOLE};
            DELETE FROM records WHERE id IN (SELECT id FROM merges)
        """)
    return merged, impossible


def add_merged_ids(database: DuckDBPyConnection) -> None:
    """Create `corrected_aliases`, and add them to `aliases`. A record's own id comes first."""
    database.execute("CREATE TABLE corrected_aliases AS FROM aliases LIMIT 0")
    if count(database, "kept_records WHERE merged_ids IS NOT NULL"):
        database.execute("""
            INSERT INTO corrected_aliases
            SELECT name, min(coalesce(aliases.id, own.id))
            FROM (SELECT id, unnest(merged_ids) AS name FROM kept_records) AS own
            LEFT JOIN aliases ON alias = own.id
            WHERE name NOT IN (SELECT id FROM kept_records UNION ALL SELECT id FROM works)
            GROUP BY name;
            INSERT INTO aliases FROM corrected_aliases
        """)
