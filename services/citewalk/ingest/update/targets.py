"""Picks the corrections out of an update's records, and finds the papers that they name."""

import operator
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from citewalk.corpus.arrays import numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build.records import CORRECTION_SCHEMA, Batch
from citewalk.ingest.dumps.tables import SOURCE as TABLE
from citewalk.text.identifiers import find_arxiv, find_doi, find_pmid

# A bare number could be a new paper's id, so it is never taken for a PMID.
_SAYS_ITS_KIND = re.compile(r"10\.\d{4,9}/|(?:doi|arxiv|pmid):|https?://", re.IGNORECASE)


def with_corrections(batches: Iterable[Batch], snapshot: Snapshot) -> Iterator[Batch]:
    """Move native records and the rows of tables from `papers` to `corrections`."""
    for batch in batches:
        papers = batch.papers
        if "deleted" in papers.column_names:
            corrects = pc.invert(papers["cited_only"].fill_null(False))
            rows = papers.filter(corrects)
            papers = papers.drop_columns(["deleted", "merged_into"])
        else:
            source = pc.struct_field(papers["dump"], "source")
            corrects = pc.starts_with(source, f"{TABLE}:").fill_null(False)
            rows = _without_empty_cells(papers.filter(corrects))
        if len(rows):
            rows = _with_targets(rows, snapshot)
        yield replace(batch, papers=papers.filter(pc.invert(corrects)), corrections=rows)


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
    for name in ("deleted", "merged_into"):
        rows = rows.append_column(name, pa.nulls(len(rows), CORRECTION_SCHEMA.field(name).type))
    return rows


def _with_targets(rows: pa.Table, snapshot: Snapshot) -> pa.Table:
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
    return rows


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
        name.removeprefix("https://openalex.org/"),
        find_doi(name),
        find_arxiv(name),
        find_pmid(name),
    )
    return name == own[0] or any(map(operator.eq, own, given))


def _record_ids(snapshot: Snapshot, names: list[str], papers: list[int | None]) -> list[list[str]]:
    """For each name, its paper's id and then the paper's aliases, or else only the name."""
    known = numbers({paper for paper in papers if paper is not None})
    ids = {paper: [it] for paper, it in zip(known.tolist(), snapshot.ids.take(known), strict=True)}
    owners = snapshot.array("aliases.papers")
    rows = np.flatnonzero(np.isin(owners, known)).astype(np.uint32)
    aliases = snapshot.aliases.take(rows)
    as_ids = snapshot.ids.find(snapshot.array("ids.order"), aliases)
    for owner, alias, other_paper in zip(owners[rows].tolist(), aliases, as_ids, strict=True):
        if other_paper is None:
            ids[owner].append(alias)
    return [[name] if it is None else ids[it] for name, it in zip(names, papers, strict=True)]


def exact_papers(snapshot: Snapshot, names: list[str]) -> list[int | None]:
    """The paper that has each name as its id, or else as an alias."""
    by_id = snapshot.ids.find(snapshot.array("ids.order"), names)
    owners = snapshot.array("aliases.papers")
    return [
        int(owners[row]) if paper is None and row is not None else paper
        for paper, row in zip(by_id, snapshot.aliases.find(None, names), strict=True)
    ]
