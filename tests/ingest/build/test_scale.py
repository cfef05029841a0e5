"""The shortcuts that a large import takes give what the plain way gives."""

import json
from datetime import date

import numpy as np
import pytest

from citewalk.corpus.arrays import numbers
from citewalk.corpus.store import Corpus
from citewalk.ingest import json_lines
from citewalk.ingest.build import database, entities, matrices, pairs, spool, tokens, writer
from citewalk.ingest.build.records import DUMP_TYPE
from citewalk.ingest.contexts import read_contexts
from citewalk.ingest.native import read_kept_papers, read_papers
from tests.support.corpora import import_papers

PAPER = {"id": "a", "title": "Über", "date": "2001-05-03", "references": ["b"]}
CONTEXT = {"citing": "a", "cited": "b", "text": "See [1].", "start": 4, "end": 7}
DUMP = dict.fromkeys(DUMP_TYPE.names) | {"source": "s2", "author_ids": [None, "1"]}


@pytest.mark.parametrize("at_once", [1, 7, 1000])
@pytest.mark.parametrize("count", [0, 60])
def test_pairs_come_out_sorted_with_equal_ones_together(tmp_path, monkeypatch, at_once, count):
    monkeypatch.setattr(pairs, "PAIRS_AT_ONCE", at_once)
    rows, columns = np.random.default_rng(0).choice(np.uint32([0, 1, 2, 9, 2**32 - 1]), (2, count))
    given = sorted(zip(rows, columns, strict=True))
    slices = list(pairs.in_order(np.array_split(pairs.packed(rows, columns), 20), tmp_path))

    def listed(parts):
        return [pair for part in parts for pair in zip(*pairs.unpacked(part), strict=True)]

    assert listed(slices) == given
    assert listed(it[~pairs.is_repeat(it)] for it in slices) == sorted(set(given))
    assert not list(tmp_path.iterdir())


def test_slices_stay_bounded_when_one_row_has_every_pair(tmp_path, monkeypatch):
    monkeypatch.setattr(pairs, "PAIRS_AT_ONCE", 4096)
    batches = np.split(np.random.default_rng(0).permutation(100_000).astype(np.uint64), 100)
    assert max(map(len, pairs.in_order(batches, tmp_path))) < 2 * 4096


@pytest.mark.parametrize("with_contexts", [True, False])
def test_small_slices_give_the_same_snapshot(tmp_path, monkeypatch, literature, with_contexts):
    papers, contexts = literature[0], literature[1] * with_contexts
    papers = [it | {"references": it.get("references", []) * 2} for it in papers]
    whole = import_papers(tmp_path / "whole", papers, contexts)
    monkeypatch.setattr(pairs, "PAIRS_AT_ONCE", 50)
    monkeypatch.setattr(writer, "NUMBER_ROWS_PER_BATCH", 30)
    monkeypatch.setattr(writer, "TEXT_ROWS_PER_BATCH", 7)
    monkeypatch.setattr(entities, "NAMES_AT_ONCE", 11)
    monkeypatch.setattr(matrices, "ROWS_AT_ONCE", 13)
    monkeypatch.setattr(spool, "NUMBERS_AT_ONCE", 17)
    monkeypatch.setattr(tokens, "WORDS_AT_ONCE", 19)
    assert whole.skipped["duplicate_references"].count
    assert import_papers(tmp_path / "sliced", papers, contexts) == whole


def test_each_authors_first_paper_at_each_venue_is_stored(tmp_path, papers):
    import_papers(tmp_path / "corpus", papers)
    snapshot = Corpus(tmp_path / "corpus").open()
    by_id, first = {paper["id"]: paper for paper in papers}, {}
    for number, name in enumerate(snapshot.ids.take(numbers(range(snapshot.size)))):
        if venue := by_id[name].get("venue"):
            for author in by_id[name].get("authors") or []:
                first.setdefault((author, venue), number)
    authors, venues = (
        {name: it for it, name in enumerate(kind.names.take(numbers(range(kind.count))))}
        for kind in (snapshot.entities["authors"], snapshot.entities["venues"])
    )
    expected = [(authors[author], paper, venues[venue]) for (author, venue), paper in first.items()]

    def stored(name):
        offsets, targets, labels = (
            snapshot.array(f"stints.{name}.{it}").tolist()
            for it in ("offsets", "targets", "labels")
        )
        rows = np.arange(len(offsets) - 1).repeat(np.diff(offsets))
        return list(zip(rows, targets, labels, strict=True))

    assert expected
    assert stored("of_author") == sorted(expected)
    assert stored("of_venue") == sorted(it[::-1] for it in expected)


def changed(record, **fields):
    return json.dumps(record | fields).encode()


LINES = [
    *(
        (read_papers, line)
        for line in (
            changed(PAPER, id=" b\u00a0", references=[None, " a", ""], authors=[], venue=None),
            changed(PAPER, id=" "),
            changed(PAPER, title="null", venue="NaN", abstract="true\0", body='[{"A": 1}]'),
            changed(PAPER, year=-5, retracted=True, other={"id": [5, float("nan")]}),
            *(changed(PAPER, year=it) for it in (0, 2001, 10_000, 2**40, 2001.0, 2001.5, "2001")),
            *(changed(PAPER, date=it) for it in ("2003-02-30", "0000-01-01", "2003-02", 'é"', 5)),
            changed(PAPER, Venue="V"),
            changed(PAPER, **{" doi": "10.1/a"}),
            changed(PAPER, authors="A"),
            changed(PAPER, keywords=[1, "a"]),
            changed(PAPER, title="\udc00"),
            changed(PAPER, other="\udc00"),
            b'{"id": "b", "\\u0074itle": "T"}',
            b'{"id": "b", "id": "c"}',
            b'{"id": "b", "other": "\xe9"}',
            b'{"id": "b"}{"id": "c"}',
            b'{"id": "b"}\0{"id": "c"}',
            b'{"id": "b"} {"id": "c", "other": [{}\n{}]}',
            b"{}",
            b'{"id": "b"}\0}',
            b'{"id": "b"} {"id": "c", "authors": [\n]}',
            b"\n" + changed(PAPER, id="b"),
        )
    ),
    (read_kept_papers, changed(PAPER, dump=DUMP)),
    (read_kept_papers, changed(PAPER, dump=None)),
    *(
        (read_contexts, changed(CONTEXT, **fields))
        for fields in (
            {"sentence": [0, 8], "markers": [[4, 7]]},
            {"sentence": [None, 8]},
            {"markers": [None, [4, 7]]},
            {"markers": [[]]},
            {"start": None},
        )
    ),
]


@pytest.mark.parametrize(("read", "line"), LINES)
def test_typed_parsing_reads_what_lenient_parsing_does(tmp_path, monkeypatch, read, line):
    path = tmp_path / "lines.jsonl"
    path.write_bytes(changed(CONTEXT if read is read_contexts else PAPER) + b"\n" + line)
    typed = list(read(path))
    monkeypatch.setattr(json_lines, "_read_strictly", lambda *_: None)
    assert typed == list(read(path))


@pytest.mark.parametrize(
    ("text", "day"),
    [("2004-02-29", date(2004, 2, 29)), ("2003-02-29", None), ("2003-13-01", None)],
)
def test_only_real_iso_days_are_read(tmp_path, text, day):
    (path := tmp_path / "papers.jsonl").write_bytes(changed(PAPER, date=text))
    [batch] = read_papers(path)
    assert (batch.papers["date"].to_pylist(), batch.unreadable.count) == ([day], day is None)


def test_regular_lines_need_no_lenient_parsing(tmp_path, monkeypatch):
    monkeypatch.setattr(json_lines, "_JSON_MACROS", "SELECT 1")
    (path := tmp_path / "papers.jsonl").write_bytes(changed(PAPER) + b"\r\n")
    [batch] = read_papers(path)
    assert batch.papers["title"].to_pylist() == ["Über"]


@pytest.mark.parametrize(
    ("records", "machine_gb", "expected"),
    [(1_000, 64, 2.5), (20_000_000, 64, 5), (300_000_000, 64, 12), (20_000_000, 4, 2.5)],
)
def test_default_memory_follows_the_input_and_the_machine(
    monkeypatch, records, machine_gb, expected
):
    monkeypatch.setattr(database, "_machine_bytes", lambda: machine_gb * 1e9)
    with database.connect() as connection:
        database.fit_memory(connection, records)
        query = "SELECT parse_formatted_bytes(current_setting('memory_limit')) / 1e9"
        assert connection.execute(query).fetchone() == pytest.approx([expected], abs=0.11)


@pytest.mark.parametrize(
    ("setting", "records", "expected"), [(8, 1_000, 6), (8, 20_000_000, 4.8), (1, 20_000_000, 1)]
)
def test_the_database_leaves_memory_for_the_vocabularies(setting, records, expected):
    with database.connect() as connection:
        database.leave_memory(connection, setting, records)
        query = "SELECT parse_formatted_bytes(current_setting('memory_limit')) / 1e9"
        assert connection.execute(query).fetchone() == pytest.approx([expected], abs=0.11)
