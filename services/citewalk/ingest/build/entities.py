"""Writes the authors, venues and keywords, and which papers have each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from citewalk._native import Vocabulary
from citewalk.corpus.snapshot import EntityKind
from citewalk.ingest.build.columns import digests_of, inverse, string_buffers, take_words
from citewalk.ingest.build.database import count
from citewalk.ingest.build.matrices import write_transpose
from citewalk.ingest.build.pairs import packed
from citewalk.ingest.build.spool import spool
from citewalk.ingest.build.writer import SnapshotWriter

NAMES_AT_ONCE = 1 << 17

NAMES: dict[EntityKind, str] = {
    "authors": "SELECT paper, unnest(authors) AS name FROM papers",
    "venues": "SELECT paper, venue AS name FROM papers",
    "keywords": "FROM keywords",
}

# Words are sorted, so that "Li, Ann" is "Ann Li". Initials keep their order: A. J. is not J. A.
_PERSON = """array_to_string(list_concat(
    list_sort(list_filter(string_split(folded(name), ' '), lambda word: length(word) > 1)),
    list_filter(string_split(folded(name), ' '), lambda word: length(word) = 1)
), ' ')"""
_KEYED_NAMES: dict[EntityKind, str] = {
    "authors": f"""
        SELECT paper, name, coalesce(key, '~' || coalesce(nullif({_PERSON}, ''), name)) AS key
        FROM (
            SELECT paper, unnest(authors) AS name,
                unnest(IF(dump IS NULL, authors, dump.author_ids)) AS key
            FROM papers
        )
    """,
    "venues": """
        SELECT paper, venue AS name,
            coalesce(IF(dump IS NULL, venue, dump.venue_id), '~' || folded(venue)) AS key
        FROM papers
    """,
}


def write_entities(
    database: DuckDBPyConnection,
    writer: SnapshotWriter,
    kind: EntityKind,
    size: int,
    *,
    with_dumps: bool,
) -> None:
    """Write one kind of entity. Dumps' names match by id, or else when folded."""
    if not (with_dumps and kind in _KEYED_NAMES):
        write_named(writer, kind, size, NAMES[kind])
        return
    database.execute(f"""
        CREATE TABLE named AS FROM ({_KEYED_NAMES[kind]}) WHERE has_text(name);
        CREATE TABLE entities AS
        SELECT *, (row_number() OVER (ORDER BY paper, name, key) - 1)::UINTEGER AS entity
        FROM (FROM named QUALIFY row_number() OVER (PARTITION BY key ORDER BY paper, name) = 1)
    """)
    writer.strings([f"{kind}.names"], "SELECT name FROM entities ORDER BY entity")
    with writer.open(f"source.{kind}", "<u8") as keys:
        for batch in writer.text_batches("SELECT key FROM entities ORDER BY entity"):
            keys.append(digests_of(batch[0]))
    members = writer.pairs("SELECT named.paper, entity FROM named JOIN entities USING (key)")
    writer.matrix(f"{kind}.of_paper", size, members)
    _write_papers_of(writer, kind, count(database, "entities"))
    database.execute("DROP TABLE named; DROP TABLE entities")


def write_named(writer: SnapshotWriter, kind: str, size: int, named: str) -> None:
    """Write the entities of a query for `paper` and `name`."""
    vocabulary, first = Vocabulary(), np.empty(0, np.uint32)
    with spool(writer.folder.parent) as papers, spool(writer.folder.parent) as entities:
        query = f"SELECT paper, name FROM ({named}) WHERE has_text(name)"
        for batch in writer.batches(query, NAMES_AT_ONCE):
            own, found = batch[0].to_numpy(), vocabulary.number(string_buffers(batch[1]))
            if (needed := int(found.max()) + 1) > len(first):
                first = np.pad(first, (0, needed), constant_values=size)
            np.minimum.at(first, found, own)
            papers.append(own)
            entities.append(found)
        names = take_words(vocabulary)
        # Numbering by first appearance keeps a past view's numbers the same as the corpus grows.
        table = pa.table({"first": first[: len(names)], "name": names})
        order = pc.sort_indices(table, [(it, "ascending") for it in table.column_names]).to_numpy()
        writer.string_list(f"{kind}.names", names.take(order))
        renumbered = map(inverse(order, len(names)).take, entities.blocks())
        writer.matrix(f"{kind}.of_paper", size, map(packed, papers.blocks(), renumbered))
    _write_papers_of(writer, kind, len(names))


def _write_papers_of(writer: SnapshotWriter, kind: str, total: int) -> None:
    with writer.store() as store:
        shape = total, len(store.array(f"{kind}.of_paper.targets"))
        write_transpose(store, f"{kind}.papers", store.matrix(f"{kind}.of_paper", total), shape)
