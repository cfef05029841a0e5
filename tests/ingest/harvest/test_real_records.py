"""`recommend refs.bib --online` on real OpenAlex records, at OpenAlex's own rates."""

import csv
import gzip
import json

import pytest

from citewalk.core.entry import Entry
from tests.support.openalex import Literature
from tests.support.processes import cli


@pytest.fixture(scope="module")
def records(reference_data):
    found = {}
    for path in sorted(reference_data.glob("reviews/*/works.jsonl.gz")):
        with gzip.open(path) as file:
            found |= {record["id"]: record for record in map(json.loads, file)}
    return found


@pytest.fixture(scope="module")
def literature(records):
    return Literature.of_records(records.values())


@pytest.fixture(scope="module")
def included(reference_data, records):
    with (reference_data / "reviews/Nelson_2002/labels.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["label_included"] == "1"]
    return [records[row["openalex_id"]] for row in rows]


@pytest.mark.parametrize("key", ["", "key"])
def test_a_bibliography_gives_whole_results(
    serve, literature, records, included, tmp_path, monkeypatch, key
):
    server = serve(literature, paced=True)
    server.keys["key"] = True
    monkeypatch.setenv("CITEWALK_OPENALEX_KEY", key)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    entries = (f"@article{{k{n}, doi={{{it['doi']}}}}}\n" for n, it in enumerate(included[:5]))
    (tmp_path / "refs.bib").write_text("".join(entries))

    done = cli("recommend", "refs.bib", "--online", "--format", "json", cwd=tmp_path)
    assert "Matched 5 of 5" in done.stderr
    assert "cut short" not in done.stderr
    assert set(server.statuses) <= {200, 404}
    answer = json.loads(done.stdout)
    listed = [records[f"https://openalex.org/{paper['id']}"] for paper in answer["papers"]]
    assert sum(record in included for record in listed) >= 5
    for paper, record in zip(answer["papers"], listed, strict=True):
        assert (paper["type"], paper["volume"]) == ("article", record["biblio"]["volume"] or "")
        assert paper["worldwide_citations"] == record["cited_by_count"]
        assert paper["open_access_url"] == (record["open_access"]["oa_url"] or "")


def test_titles_alone_find_their_own_records(serve, literature, included, fetch):
    serve(literature)
    entries = [
        Entry(
            key=it["id"].rpartition("/")[2],
            title=it["title"],
            authors=[one["author"]["display_name"] for one in it["authorships"]],
            year=it["publication_year"],
        )
        for it in included[:30]
    ]
    report = fetch(entries)
    assert [it.id for it in report.found] == [entry.key for entry in entries]
