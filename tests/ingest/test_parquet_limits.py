"""Parquet files that unpack to far more than their size."""

import io

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.ingest.dumps.parquet_batches import TooLargeError, bounded_batches
from tests.support.corpora import import_file

LONG = "word " * 20_000


def repeated(count):
    return pa.DictionaryArray.from_arrays(pa.array([0] * count, pa.int32()), [LONG])


def saved(column, **options):
    content = io.BytesIO()
    pq.write_table(pa.table({"title": column}), content, compression="zstd", **options)
    return content


def test_an_import_refuses_it_by_name(tmp_path):
    table = pa.table({"id": list(map(str, range(1000))), "title": repeated(1000)})
    pq.write_table(table, path := tmp_path / "papers.parquet", compression="zstd")
    with pytest.raises(InvalidInputError, match=r"papers\.parquet unpacks to more than 64 MiB"):
        import_file(tmp_path / "corpus", path)
    assert not (tmp_path / "corpus/CURRENT").exists()


@pytest.mark.parametrize(
    ("column", "options"),
    [
        (lambda: repeated(100), {"store_schema": False}),
        (lambda: repeated(100), {"row_group_size": 20}),
        (lambda: pa.ListArray.from_arrays([0, 100], repeated(100)), {"store_schema": False}),
        (lambda: pa.StructArray.from_arrays([repeated(100)], ["name"]), {}),
        (lambda: [LONG] * 100, {"use_dictionary": False}),
        (lambda: [LONG] * 100, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}),
        (lambda: pa.nulls(1_000_000, pa.string()), {"max_rows_per_page": 1 << 20}),
    ],
    ids=["dictionary", "row groups", "list", "struct", "plain", "prefixes", "nulls"],
)
def test_every_way_of_packing_counts(monkeypatch, column, options):
    monkeypatch.setattr(limits, "PARQUET_UNPACKED_BYTES", 1 << 20)
    content = saved(column(), **options)
    with pytest.raises(TooLargeError, match="1,000 times its size"):
        list(bounded_batches(content, ["title"]))


def test_a_row_has_the_limit_of_a_line(monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", len(LONG) - 1)
    with pytest.raises(TooLargeError, match="has a row of more than"):
        list(bounded_batches(saved([LONG]), ["title"]))


def test_long_rows_come_in_small_batches():
    batches = bounded_batches(saved(repeated(600), store_schema=False), ["title"])
    assert [len(it) for it in batches] == [335, 265]


@pytest.mark.parametrize("writer", ["pyarrow", "V1", "V2"])
def test_columns_of_every_shape_are_read_whole(tmp_path, writer):
    columns = {
        "text": pa.array(["a", None, "a"]),
        "large": pa.array(["a", "b", None], pa.large_string()),
        "view": pa.array(["a", "b", None], pa.string_view()),
        "json": pa.array(["{}", "{}", None], pa.json_()),
        "empty": pa.nulls(3, pa.string()),
        "nested": pa.array([[{"name": "a", "more": ["b"], "n": 1}], [], None]),
        "map": pa.array([[("a", "b")], [], None], pa.map_(pa.string(), pa.string())),
        "index": pa.array([[("a", [1])], [], None], pa.map_(pa.string(), pa.list_(pa.int32()))),
    }
    table, path = pa.concat_tables([pa.table(columns)] * 50), tmp_path / "table.parquet"
    if writer == "pyarrow":
        pq.write_table(table, path, row_group_size=100)
    else:
        duckdb.from_arrow(table).query("t", f"COPY t TO '{path}' (PARQUET_VERSION {writer})")
    with path.open("rb") as content:
        rows = [row for it in bounded_batches(content, list(columns)) for row in it.to_pylist()]
    assert rows == table.to_pylist()
