"""Picks the corrections out of an update's records, and finds the papers that they name."""

import operator
import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from citewalk.corpus.arrays import numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build.records import CORRECTION_SCHEMA, Batch, Skipped
from citewalk.ingest.dumps.tables import SOURCE as TABLE
from citewalk.text.identifiers import find_arxiv, find_doi, find_pmid

_OPENALEX = "https://openalex.org/"
# A bare number could be a new paper's id, so it is never taken for a PMID.
_SAYS_ITS_KIND = re.compile(r"10\.\d{4,9}/|(?:doi|arxiv|pmid):|https?://", re.IGNORECASE)


def with_corrections(batches: Iterable[Batch], snapshot: Snapshot) -> Iterator[Batch]:
    """Move native records and the rows of tables from `papers` to `corrections`."""
    for batch in batches:
        papers = batch.papers
        if "deleted" not in papers.column_names:
            yield batch
            continue
        if "is_filtered" not in papers.column_names:
            papers = papers.append_column("is_filtered", pa.repeat(False, len(papers)))
        if "dump" in papers.column_names:
            source = pc.struct_field(papers["dump"], "source")
            corrects = pc.starts_with(source, f"{TABLE}:").fill_null(False)
            rows = _without_empty_cells(papers.filter(corrects))
        else:
            corrects = pc.invert(papers["cited_only"].fill_null(False))
            rows = papers.filter(corrects)
        others = papers.filter(pc.invert(corrects))
        kept = _unfiltered(others).drop_columns(["deleted", "merged_into"])
        rest = replace(batch, papers=kept, filtered=batch.filtered + len(others) - len(kept))
        yield _with_targets(rest, rows, snapshot) if len(rows) else rest


def _unfiltered(rows: pa.Table) -> pa.Table:
    return rows.filter(pc.invert(rows["is_filtered"])).drop_columns("is_filtered")


def _without_empty_cells(rows: pa.Table) -> pa.Table:
    """A table cannot tell an empty value from one that is not given, so it clears no field."""
    for place, (name, column) in enumerate(zip(rows.column_names, rows.columns, strict=True)):
        if pa.types.is_list(column.type):
            is_given = pc.greater(pc.list_value_length(column), 0)
        elif pa.types.is_string(column.type):
            is_given = pc.not_equal(column, "")
        else:
            is_given = column if name == "retracted" else True
        rows = rows.set_column(place, name, pc.if_else(is_given, column, None))
    return rows


def _with_targets(batch: Batch, rows: pa.Table, snapshot: Snapshot) -> Batch:
    """The batch with these corrections, less unclear ones and new papers outside the filters."""
    rows, broken = _without_shared_dois(batch, rows, snapshot)
    survivors = rows["merged_into"].to_pylist()
    named, names = list(filter(None, survivors)), rows["id"].to_pylist()
    found, papers = (
        iter(_record_ids(snapshot, named, _find(snapshot, named))),
        _find(snapshot, names),
    )
    for place, is_deleted in enumerate(rows["deleted"].to_pylist()):
        # The old name of a merged paper must not remove the survivor.
        paper = papers[place]
        if (is_deleted or survivors[place]) and not _is_own_name(snapshot, paper, names[place]):
            papers[place] = None
    columns = {
        "targets": _record_ids(snapshot, names, papers),
        "survivor": [name and next(found)[0] for name in survivors],
    }
    for name, values in columns.items():
        rows = rows.append_column(name, pa.array(values, CORRECTION_SCHEMA.field(name).type))
    is_new = pc.and_(pa.array([it is None for it in papers], pa.bool_()), rows["title"].is_valid())
    is_filtered = pc.and_(rows["is_filtered"], is_new)
    kept = _unfiltered(rows.drop_columns("is_filtered").append_column("is_filtered", is_filtered))
    filtered = batch.filtered + len(rows) - len(kept)
    return replace(batch, corrections=kept, broken=broken, filtered=filtered)


def _without_shared_dois(
    batch: Batch, rows: pa.Table, snapshot: Snapshot
) -> tuple[pa.Table, Skipped]:
    """A DOI that several papers have, as a book's chapters may, does not say which is meant."""
    broken, is_clear = deepcopy(batch.broken), np.ones(len(rows), bool)
    for column in ("id", "merged_into"):
        for place, name in enumerate(rows[column].to_pylist()):
            if name and is_clear[place] and _is_shared_doi(snapshot, name):
                is_clear[place], [row] = False, rows.slice(place, 1).to_pylist()
                cause = f"several papers have the DOI in {name}: name one by its id"
                broken.add(1, [f"{row.get('file', batch.file)} line {row['line']}: {cause}"])
    return rows.filter(pa.array(is_clear)), broken


def _is_shared_doi(snapshot: Snapshot, name: str) -> bool:
    if not (_SAYS_ITS_KIND.match(name) and (doi := find_doi(name))):
        return False
    order = snapshot.array("dois.order")
    [first] = snapshot.dois.places_of(order, [doi]).tolist()
    is_shared = snapshot.dois.take(order[first : first + 2]) == [doi, doi]
    return is_shared and snapshot.ids.find(snapshot.array("ids.order"), [name]) == [None]


def _find(snapshot: Snapshot, names: list[str]) -> list[int | None]:
    papers = exact_papers(snapshot, names)
    for place, name in enumerate(names):
        if papers[place] is None and _SAYS_ITS_KIND.match(name):
            [papers[place]] = find_papers(snapshot, [name])
    return papers


def _is_own_name(snapshot: Snapshot, paper: int | None, name: str) -> bool:
    if paper is None:
        return False
    columns = snapshot.ids, snapshot.dois, snapshot.arxiv_ids, snapshot.pmids
    own = [column.take(numbers([paper]))[0] for column in columns]
    given = (
        name.removeprefix(_OPENALEX),
        find_doi(name),
        find_arxiv(name),
        find_pmid(name),
    )
    return name == own[0] or any(map(operator.eq, own, given))


def _record_ids(snapshot: Snapshot, names: list[str], papers: list[int | None]) -> list[list[str]]:
    """For each name, its paper's id and then the paper's aliases, or else its own spellings."""
    known = numbers({paper for paper in papers if paper is not None})
    ids = {paper: [it] for paper, it in zip(known.tolist(), snapshot.ids.take(known), strict=True)}
    owners = snapshot.array("aliases.papers")
    rows = np.flatnonzero(np.isin(owners, known)).astype(np.uint32)
    aliases = snapshot.aliases.take(rows)
    as_ids = snapshot.ids.find(snapshot.array("ids.order"), aliases)
    for owner, alias, other_paper in zip(owners[rows].tolist(), aliases, as_ids, strict=True):
        if other_paper is None:
            ids[owner].append(alias)
    return [
        list(dict.fromkeys([name, name.removeprefix(_OPENALEX)])) if it is None else ids[it]
        for name, it in zip(names, papers, strict=True)
    ]


def exact_papers(snapshot: Snapshot, names: list[str]) -> list[int | None]:
    """The paper that has each name as its id, or else as an alias."""
    by_id = snapshot.ids.find(snapshot.array("ids.order"), names)
    owners = snapshot.array("aliases.papers")
    return [
        int(owners[row]) if paper is None and row is not None else paper
        for paper, row in zip(by_id, snapshot.aliases.find(None, names), strict=True)
    ]
