"""Files that once raised, or took time or memory out of proportion to their size."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from citewalk import InvalidInputError
from citewalk.ingest.dumps.table_cells import without_ids
from citewalk.ingest.formats import read_files
from tests.ingest.test_fulltext import jats

HEADER = "id,title,author,doi\n"
ABS = "\\\\\nPaper: hep-th/0001001\n"
WORK = {"id": "https://openalex.org/W1"}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        (batch,) = read_files([tmp_path / "file"])
        return batch

    return read


LONG = {
    "ids in brackets": HEADER + "1,T,A [" + "a:" * 100 + "  x],\n",
    "doi": HEADER + "1,T,A," + "10." * 200_000,
    "character number": HEADER + "1,&#" + "9" * 5000 + ";,A,\n",
    "escaped surrogate": HEADER + "1,T,['\\ud800'],\n",
    "affiliations": ABS + "Authors: " + "(" * 300_000 + ")" * 300_000,
    "date": ABS + "Date: " + "jan 1 " * 100_000,
    "braces in strings": f"[{json.dumps(WORK)}, x " + '"{\\""' * 100_000,
}


@pytest.mark.parametrize("kind", LONG)
def test_a_repeated_piece_does_not_cost_the_paper(read, kind):
    assert len(read(LONG[kind]).papers) == 1


def test_rows_whose_quotes_never_close_are_each_named(read):
    batch = read(HEADER + 'a","b","c\n' * 30_000 + "1,T,A,\n")
    assert (batch.broken.count, batch.papers["id"].to_pylist()) == (30_000, ["1"])


def test_a_doi_in_brackets_may_have_brackets():
    assert without_ids("A [b] [doi:10.1/[c] issn:1]") == ("A [b]", "issn:1")


def test_an_inverted_index_cannot_multiply_a_long_word(read):
    index = {"x" * 1000: list(range(1000))}
    batch = read(json.dumps(WORK | {"abstract_inverted_index": index}))
    assert batch.papers["abstract"].to_pylist() == list(index)


def test_the_paper_that_a_page_is_about_is_read_once(read):
    items = [{"citedPaper": {"corpusId": number}} for number in (2, 3)]
    page = {"offset": 0, "citingPaperInfo": {"corpusId": 1, "title": "T"}, "data": items}
    assert read(json.dumps(page)).papers["title"].drop_null().to_pylist() == ["T"]


@pytest.mark.parametrize(
    ("body", "entries", "cause"),
    [
        ("{r1|x} " * 5000, 5000, "50,000 citations"),
        ("{r1|" + "x" * 40_000 + "}", 1000, "characters"),
    ],
    ids=["many", "long"],
)
def test_entries_with_one_id_cannot_multiply_contexts(read, body, entries, cause):
    batch = read(jats(body, entries='<ref id="r1">A</ref>' * entries))
    assert cause in batch.broken.examples[0]


def test_text_in_nested_entries_is_read_once(read):
    assert len(read(jats(entries="<ref>" * 100 + "A" + "</ref>" * 100)).papers) == 2


def test_a_pmid_that_pandas_made_a_float(read):
    entries = {"a": {"ids": {"pubmed_id": 7.0}}}
    batch = read(json.dumps({"paper_id": "2101.00001", "body_text": [], "bib_entries": entries}))
    assert batch.papers["pmid"].to_pylist() == [None, "7"]


def parquet(**columns):
    pq.write_table(pa.table({"id": [1], **columns}), file := io.BytesIO(), store_schema=False)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (parquet(title=["T"]).replace(b"title", b"\xffitle"), "damaged Parquet"),
        (b"PAR1" + bytes(20) + parquet(title=["T"])[24:], "damaged Parquet"),
        (parquet(date=pa.array([2**62], pa.timestamp("ms", "UTC"))), "column that cannot be read"),
    ],
    ids=["name", "page", "value"],
)
def test_unreadable_parquet_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(content)


def test_parquet_with_unmarked_text_and_an_odd_name(read):
    batch = read(parquet(title=["Évade".encode()], **{"year\0": [2001]}))
    assert batch.papers["title"].to_pylist() == ["Évade"]


def test_a_broken_line_of_json_is_reported_and_not_taken_for_a_header(read):
    batch = read('{"title": "", "doi": "", "year": }\n')
    assert (batch.broken.count, len(batch.papers)) == (1, 0)
