import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from citewalk import InvalidInputError
from citewalk.corpus.arrays import numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.store import Corpus
from citewalk.ingest.formats import read_files
from citewalk.ingest.importer import import_files

OA = "https://openalex.org/"
DELETED = "work_id,deleted_date\n" + "".join(f"{OA}W{n},2026-08-14\n" for n in (3, 4, 8))
MERGED = "merge_date,id,merge_into_id\n2023-01-02,W4,W2\n2023-01-02,W6,W7\n"


def work(number, *cited):
    references = [f"{OA}W{it}" for it in cited]
    return {"id": f"{OA}W{number}", "title": f"Work {number}", "referenced_works": references}


WORKS = [work(1, 3, 4, 6, 8, 9), work(2), work(3, 1), work(4, 1)]


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(content), path)
        return path
    text = content if isinstance(content, str) else "".join(json.dumps(it) + "\n" for it in content)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def copy_of_the_snapshot(root, formats):
    put(root / "RELEASE_NOTES.txt", "RELEASE 2026-08-15\nid, title and DOI were mended\n")
    put(root / "legacy-data/merged_ids/works/2023-01-02.csv.gz", MERGED)
    put(root / "legacy-data/merged_ids/authors/2023-01-02.csv.gz", MERGED.replace("W", "A"))
    put(root / "legacy-data/works/updated_date=2020-01-01/part_000.gz", [work(99)])
    for kind in formats:
        folder, part = root / "data" / kind, "part_0000." + kind.replace("jsonl", "gz")
        for entity in ("", "works", "authors"):
            put(folder / entity / "manifest.json", [{"entity": entity, "files": []}])
        put(folder / "works/updated_date=2026-01-01" / part, WORKS[:2])
        put(folder / "works/updated_date=2026-02-01" / part, WORKS[2:])
        put(folder / "works/deleted_ids.csv.gz", DELETED)
        put(folder / "works/deleted_ids.csv", DELETED)
        for entity in ("authors", "sources", "unheard-of"):
            other = {"id": f"{OA}A1", "display_name": "Ann Li"}
            put(folder / entity / "updated_date=2026-01-01" / part, [other])
    return root


def contents(corpus):
    snapshot = corpus.open()
    everything = numbers(range(snapshot.size))
    ids, outside = snapshot.ids.take(everything), snapshot.outside
    links = zip(*map(snapshot.ids.take, snapshot.references.entries(everything)), strict=True)
    return ids, list(links), outside.names.take(numbers(range(outside.count))) if outside else []


APPLIED = (["W1", "W2"], [("W1", "W2")], ["W7", "W9"])


@pytest.mark.parametrize("formats", [["jsonl"], ["parquet"], ["jsonl", "parquet"]])
def test_the_root_gives_each_work_once_and_nothing_else(tmp_path, formats):
    corpus = Corpus(tmp_path / "corpus")
    report = import_files(corpus, [copy_of_the_snapshot(tmp_path / "openalex", formats)])
    assert contents(corpus) == APPLIED
    assert find_papers(corpus.open(), ["W4", f"{OA}W4", "W3", "W6"]) == [1, 1, None, None]
    assert (report.notices, report.merged.examples) == ([], ["W4 into W2"])
    assert {kind: it.examples for kind, it in report.skipped.items() if it.count} == {
        "deleted_works": ["W3"],
        "references_to_deleted_works": ["W1 cites W3", "W1 cites W8"],
        "dangling_references": [f"W1 cites W{it}" for it in (3, 6, 8, 9)],
    }


@pytest.mark.parametrize("folder", ["data", "data/parquet", "data/jsonl/works"])
def test_a_folder_inside_it_reads_likewise(tmp_path, folder):
    batches = list(read_files([copy_of_the_snapshot(tmp_path, ["jsonl", "parquet"]) / folder]))
    assert [it for b in batches for it in b.papers["id"].to_pylist()] == ["W1", "W2", "W3", "W4"]
    assert [it for b in batches for it in b.removed["number"].to_pylist()] == [3, 4, 8]
    assert not any(batch.notices or batch.broken.count for batch in batches)


def test_another_entitys_folder_is_not_papers(tmp_path):
    with pytest.raises(InvalidInputError, match="holds no file of papers"):
        list(read_files([copy_of_the_snapshot(tmp_path, ["parquet"]) / "data/parquet/authors"]))


@pytest.mark.parametrize("name", ["updated_date=2026-01-01/part_0000.gz", "deleted_ids.csv.gz"])
def test_a_damaged_part_or_list_is_not_passed_over(tmp_path, name):
    path = copy_of_the_snapshot(tmp_path, ["jsonl"]) / "data/jsonl/works" / name
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(InvalidInputError, match="truncated or damaged gzip"):
        list(read_files([tmp_path]))


def test_the_lists_apply_on_append_and_stay_applied(tmp_path):
    corpus = Corpus(tmp_path / "corpus")
    works = put(tmp_path / "works.jsonl", WORKS)
    lists = [put(tmp_path / "deleted_ids.csv.gz", DELETED), put(tmp_path / "m.csv.gz", MERGED)]
    import_files(corpus, [works])
    import_files(corpus, lists, append=True)
    assert contents(corpus) == APPLIED
    later = put(tmp_path / "later.jsonl", [*WORKS[2:], work(7, 4, 3)])
    report = import_files(corpus, [later], append=True)
    links = [("W1", "W2"), ("W1", "W7"), ("W7", "W2")]
    assert contents(corpus) == (["W1", "W2", "W7"], links, ["W9"])
    assert find_papers(corpus.open(), ["W4", "W6"]) == [1, 2]
    whole = import_files(Corpus(tmp_path / "whole"), [*lists, later, works])
    assert report.snapshot == whole.snapshot


def test_chains_of_merges_are_followed_and_circles_ignored(tmp_path):
    pairs = [(11, 12), (12, 13), (13, 2), (14, 3), (5, 6), (6, 5), (15, 5)]
    merged = "id,merge_into_id\n" + "".join(f"W{a},W{b}\n" for a, b in pairs)
    files = [
        put(tmp_path / "works.jsonl", [work(1, 11, 14, 15), work(2), work(5), work(6)]),
        put(tmp_path / "citations.csv", "citing,cited\nW12,W6\n"),
        put(tmp_path / "merged_ids.csv", merged),
        put(tmp_path / "deleted_ids.csv", DELETED),
    ]
    import_files(corpus := Corpus(tmp_path / "corpus"), files)
    links = [("W1", "W2"), ("W2", "W6")]
    assert contents(corpus) == (["W1", "W2", "W5", "W6"], links, ["W15"])


@pytest.mark.parametrize(
    ("name", "content", "removed"),
    [
        ("deleted_ids.csv", "id\nW1\n", [(1, None)]),
        ("deleted_ids.txt", f"{OA}W1\nW2\n", [(1, None), (2, None)]),
        ("deleted_ids/works/2026.csv", "date,id\n2026-01-01,w1\n", [(1, None)]),
        ("deleted_ids.csv", "work_id,deleted_date\n", []),
        ("any.csv", "ID;Deleted at\nW1;2026-01-01\nA2;2026-01-01\n", [(1, None)]),
        ("any.csv", "work_id,deleted_date,note\nW1,2026-01-01,spam\n", [(1, None)]),
        ("any.csv", "merge_date,id,merge_into_id\n", []),
        ("any.tsv", f"work_id\tmerged_into\n{OA}W1\t{OA}W2\n", [(1, 2)]),
        ("deleted_ids.csv", "id,title,deleted_at\nW1,Kept,\n", []),
    ],
)
def test_the_lists_spellings(tmp_path, name, content, removed):
    [batch] = read_files([put(tmp_path / name, content)])
    assert [tuple(it.values()) for it in batch.removed.to_pylist()] == removed
    assert (len(batch.papers), batch.broken.count) == ("title" in content, 0)


def test_a_list_with_unknown_columns_is_not_read_as_citations(tmp_path):
    with pytest.raises(InvalidInputError, match="header merge_date,id,merge_into_id"):
        list(read_files([put(tmp_path / "merged_ids.csv", "source,target\nW1,W2\n")]))
