"""Builds the selected papers and the new records into a small snapshot: the part."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from citewalk.core.progress import no_progress
from citewalk.corpus.arrays import NONE, Numbers, numbers
from citewalk.corpus.manifest import Manifest
from citewalk.corpus.snapshot import ENTITY_KINDS, Snapshot
from citewalk.ingest.build.columns import Digests, digests_of
from citewalk.ingest.build.kept_records import NAMES
from citewalk.ingest.build.outside import IS_IDENTIFIER
from citewalk.ingest.build.records import Batch
from citewalk.ingest.build.steps import Built, Settings, write_arrays
from citewalk.ingest.update.numbering import (
    ABSENT,
    Numbering,
    Union,
    every_string,
    first_columns,
    first_unselected,
    number_entities,
    number_papers,
)
from citewalk.ingest.update.removals import newly_removed
from citewalk.ingest.update.selection import DigestLists, Selection, owner_counts
from citewalk.ingest.update.stored import is_stored_by_paper, stored_records
from citewalk.ingest.update.targets import exact_papers

MOST_SELECTED = 0.2
"""Past this share of the papers, building them all is about as quick."""
MOST_ROUNDS = 12
KINDS = (*ENTITY_KINDS, "outside")


@dataclass(frozen=True)
class Part:
    snapshot: Snapshot
    built: Built
    papers: Numbering
    cited: Numbering
    """Like `papers`, where a selected paper that keeps its citations has its new number."""
    entities: dict[str, Union]
    base_references: tuple[Numbers, Numbers]
    """The part's papers that cite one outside it, and that paper's number in the base."""


class _ReferencesToBase:
    """Takes the references to papers that are not selected out of a build."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self.citing = self.cited = self.contested = NONE
        self.has_unlisted_name = False

    def __call__(self, database: DuckDBPyConnection) -> None:
        query = "SELECT DISTINCT name FROM unresolved WHERE name IS NOT NULL"
        names = database.sql(query).to_arrow_table()["name"].combine_chunks()
        wanted = digests_of(names)
        digests, papers = self._selection.names.having(wanted)
        is_sole, is_outside = owner_counts(digests, papers) == 1, ~self._selection.has[papers]
        self.contested = papers[~is_sole & is_outside]
        digests, papers = digests[is_sole & is_outside], papers[is_sole & is_outside]
        found = names.take(pc.index_in(pa.array(digests), pa.array(wanted)))
        database.register("in_base", pa.table({"name": found, "paper": papers}))
        pairs = database.sql("""
            SELECT citing, paper FROM listed
            JOIN unresolved ON missing = spelling JOIN in_base USING (name)
        """).to_arrow_table()
        self.citing, self.cited = (column.to_numpy() for column in pairs.columns)
        database.execute("""
            DELETE FROM listed
            WHERE missing IN (SELECT spelling FROM unresolved SEMI JOIN in_base USING (name));
            DELETE FROM unresolved WHERE name IN (SELECT name FROM in_base)
        """)
        # References by such a name were dropped, so nothing lists the papers that made them.
        query = (
            f"FROM (SELECT unnest({NAMES}) AS name FROM kept_records) WHERE NOT ({IS_IDENTIFIER})"
        )
        odd = digests_of(database.sql(query).to_arrow_table()["name"].combine_chunks())
        self.has_unlisted_name = bool(
            len(odd) and len(np.setdiff1d(odd, self._selection.names.having(odd)[0]))
        )


def build_part(
    folder: Path, base: Snapshot, batches: Sequence[Batch], settings: Settings
) -> Part | None:
    """The part, or None if everything has to be built again.

    Only a build shows all that it affects, so it is repeated until it calls for no more papers.
    """
    if (removed := newly_removed(base, batches)) is None:
        return None
    selection = Selection(base)
    _select_likely(selection, base, batches, removed)
    for _ in range(MOST_ROUNDS):
        papers, references = selection.papers, _ReferencesToBase(selection)
        if len(papers) > MOST_SELECTED * base.size:
            break
        shutil.rmtree(folder, ignore_errors=True)
        built = write_arrays(
            folder,
            chain(stored_records(base, papers), batches),
            replace(settings, progress=no_progress),
            after_resolving=references,
        )
        part = Snapshot(folder, Manifest(keyword_strategy="", files=built.writer.files))
        if references.has_unlisted_name or not _is_of_one_kind(base, part):
            break
        numbering, places = number_papers(base, part, selection.has)
        entities = {it: number_entities(base, part, it, numbering, places) for it in KINDS}
        staying, successors = selection.successors(part)
        names, keys = (DigestLists(part, it).digests for it in ("names", "keys"))
        further = [
            references.contested,
            selection.sharing(np.concatenate([names, keys])),
            selection.with_titles(
                np.concatenate([part.array("source.titles"), base.array("source.titles")[papers]]),
                part.array("source.titles"),
            ),
            selection.citing(np.setdiff1d(papers, staying)),
            selection.citing_outside(names),
            *(new_firsts for _, new_firsts in entities.values()),
        ]
        if not selection.add(np.concatenate(further)):
            unions = {kind: union for kind, (union, _) in entities.items()}
            cited = numbering.linking(staying, successors)
            return Part(
                part, built, numbering, cited, unions, (references.citing, references.cited)
            )
    return None


def _is_of_one_kind(base: Snapshot, part: Snapshot) -> bool:
    return (
        is_stored_by_paper(part)
        and every_string(base, "source.origin") == every_string(part, "source.origin")
        and ("source.authors" in base) == ("source.authors" in part)
    )


def _select_likely(
    selection: Selection, base: Snapshot, batches: Sequence[Batch], removed: tuple[Digests, Digests]
) -> None:
    """Select the papers that the update names, and guess the others, to save rounds."""
    named, leaving = [], []
    for batch in batches:
        named += batch.papers["id"].to_pylist()
        if len(rows := batch.corrections):
            ids = pc.list_element(rows["targets"], 0)
            named += ids.to_pylist() + rows["survivor"].drop_null().to_pylist()
            leaving += ids.filter(rows["survivor"].is_valid()).to_pylist()
            leaving += ids.filter(rows["deleted"]).to_pylist()
    gone, survivors = removed
    changed, lost = (
        np.append(numbers(it for it in exact_papers(base, own) if it is not None), listed)
        for own, listed in (
            (named, selection.names.having(np.append(gone, survivors))[1]),
            (leaving, selection.names.having(gone)[1]),
        )
    )
    is_changed = np.zeros(base.size, bool)
    is_changed[changed] = True
    new_firsts = []
    for matrix in (f"{kind}.papers" for kind in KINDS):
        first = first_unselected(base, matrix, is_changed)
        new_firsts.append(first[(first != first_columns(base, matrix)) & (first != ABSENT)])
    arriving = np.append(digests_of(pa.array(named, pa.string())), gone)
    # A build needs a paper that stays.
    unchanged = numbers([int(is_changed.argmin())])
    selection.add(
        np.concatenate(
            [
                changed,
                selection.citing(lost),
                selection.citing_outside(arriving),
                unchanged,
                *new_firsts,
            ]
        )
    )
