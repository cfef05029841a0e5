import json

import pyarrow as pa
import pytest

from citewalk.corpus.arrays import numbers
from citewalk.corpus.store import Corpus
from citewalk.ingest.build import dump_merging
from citewalk.ingest.build.database import connect
from citewalk.ingest.build.records import PAPER_SCHEMA, Batch
from citewalk.ingest.build.staging import number_papers, stage
from citewalk.ingest.formats import read_files
from citewalk.ingest.importer import import_files
from tests.support.corpora import write_jsonl
from tests.support.processes import cli

TITLE = "How moths évade hunting bats"


def record(source, *, part=False, updated=None, **fields):
    dump = {"source": source, "part": part, "updated": updated} if source else None
    return {"dump": dump, **fields}


def titled(source, **fields):
    return record(source, **{"title": TITLE, "year": 2001, "authors": ["Ann Li"], **fields})


def merged(records):
    with connect() as database:
        batch = Batch("file", pa.Table.from_pylist(records, PAPER_SCHEMA))
        number_papers(database, stage(database, [batch]))
        papers = database.sql("FROM papers ORDER BY paper").to_arrow_table().to_pylist()
        return papers, dict(database.execute("FROM ids").fetchall())


CASES = [
    ([record("openalex", doi="10.1/a"), record("s2", doi="10.1/a"), record("s2")], "aab"),
    ([record("s2", doi="10.1/a", pmid="1"), record("table", pmid="1")], "aa"),
    ([record("s2", doi="10.1/a", pmid="1"), record("table", doi="10.1/b", pmid="1")], "ab"),
    (
        [
            titled("openalex", doi="10.48550/arxiv.2001.00001"),
            titled("s2", doi="10.1/a", arxiv="2001.00001"),
        ],
        "ab",
    ),
    (
        [
            record("s2", doi="10.1/a", pmid="1"),
            record("table", pmid="1", arxiv="2001.00001"),
            record("openalex", doi="10.1/b", arxiv="2001.00001"),
        ],
        "abb",
    ),
    ([record("aminer", doi="10.1/v", title=title) for title in ("One", "Two")], "ab"),
    ([titled(None, doi="10.1/a"), titled(None, doi="10.1/a"), titled("s2", doi="10.1/a")], "aba"),
    ([titled(None), titled("s2", title=TITLE.upper() + ".", authors=["Li, A."])], "aa"),
    ([titled("s2", doi="10.1/a"), titled("aminer", authors=[])], "aa"),
    ([titled("s2"), titled("aminer", year=2002)], "ab"),
    ([titled("s2"), titled("aminer", authors=["Ann Wu"]), titled("table")], "aba"),
    ([titled("s2"), titled("s2"), titled("aminer")], "abc"),
    ([titled(source, title="Random forests") for source in ("s2", "aminer")], "aa"),
    ([titled(source, title="Random forests", authors=[]) for source in ("s2", "aminer")], "ab"),
    *(
        ([titled(source, title=title) for source in ("s2", "aminer")], "ab")
        for title in ("Editorial", "Guest Editorial", "Letter to the Editor")
    ),
]


@pytest.mark.parametrize(("records", "groups"), CASES)
def test_sources_merge_only_what_is_safe(records, groups):
    _, ids = merged([{"id": str(number), **it} for number, it in enumerate(records)])
    papers = [ids[str(number)] for number in range(len(records))]
    assert list(map(papers.index, papers)) == list(map(groups.index, groups))


def test_a_native_record_keeps_what_it_has_and_gains_what_it_lacks(monkeypatch):
    monkeypatch.setattr(dump_merging, "PAPERS_AT_ONCE", 1)
    fuller = {"authors": ["Ann Li", "Bo Wu"], "abstract": "Long", "venue": "V", "retracted": True}
    own = {"title": "mine", "authors": ["a. li"], "abstract": "S", "year": 2000}
    (paper,), _ = merged(
        [
            titled("openalex", id="W1", doi="10.1/a", **fuller),
            record(None, id="z", doi="10.1/A", **own),
        ]
    )
    expected = fuller | own | {"id": "z"}
    assert {field: paper[field] for field in expected} == expected


def test_the_newest_version_of_a_work_wins():
    versions = [record("openalex", id="W1", title=year, updated=year) for year in "132"]
    assert [paper["title"] for paper in merged(versions)[0]] == ["3"]


def test_citations_stand_for_papers_only_if_none_of_theirs_is_described():
    parts = [record("s2", id=name, part=True) for name in ("s2:1", "s2:2")]
    assert set(merged([*parts, titled("aminer", id="mag:1")])[1]) == {"s2:1", "s2:2", "mag:1"}
    assert set(merged([*parts, titled("s2", id="s2:1")])[1]) == {"s2:1"}


def test_dumps_import_together_or_one_by_one(tmp_path):
    def s2(number, author, **fields):
        return {"corpusid": number, "title": f"Paper {number}", "authors": [author], **fields}

    def cites(citing, cited, *contexts):
        return {"citingcorpusid": citing, "citedcorpusid": cited, "contexts": contexts}

    contents = {
        "citations": [cites(1, 2, "Moths hear (Li, 2001)."), cites(1, 9)],
        "abstracts": [{"corpusid": 1, "abstract": "On moths."}],
        "papers": [
            s2(1, {"authorId": "5", "name": "Ann Li"}, externalids={"DOI": "10.1/a"}),
            s2(2, {"authorId": "6", "name": "Ann Li"}),
        ],
        "works": [
            {"id": "W1", "doi": "10.1/A", "referenced_works": ["W2"]},
            {"id": "W2", "authorships": [{"raw_author_name": "José Ruiz"}]},
        ],
    }
    files = [write_jsonl(tmp_path / name, records) for name, records in contents.items()]
    files.append(tmp_path / "table.csv")
    files[-1].write_text('id,title,authors,references\n1,Own,"RUIZ, Jose",10.1/a\n')
    whole = import_files(Corpus(tmp_path / "whole"), files)
    assert (whole.papers, whole.citations, whole.contexts, whole.authors) == (4, 3, 1, 3)
    assert whole.merged.examples == ["s2:1 into W1"]
    assert whole.skipped["undescribed_ids"].examples == ["s2:9"]
    snapshot = Corpus(tmp_path / "whole").open()
    assert snapshot.strings("abstracts").take(numbers([1])) == ["On moths."]
    import_files(Corpus(tmp_path / "parts"), files[:2])
    assert (
        import_files(Corpus(tmp_path / "parts"), files[2:], append=True).snapshot == whole.snapshot
    )


def test_the_command_filters_and_says_so(tmp_path):
    works = [
        {"id": f"https://openalex.org/W{year}", "publication_year": year} for year in (1990, 2001)
    ]
    (tmp_path / "page").write_text(json.dumps({"meta": {}, "results": works}))
    command = ["import", tmp_path / "page", "--corpus", tmp_path / "corpus"]
    assert "Left out by year or field" in cli(*command, "--min-year", "2000").stderr
    assert "all 2 are outside" in cli(*command, "--field", "Alchemy", status=2).stderr


@pytest.mark.parametrize(
    ("folder", "papers", "citations"),
    [
        ("openalex", 44, 10),
        ("aminer-json", 179, 102),
        ("aminer-text", 376, 108),
        ("semantic-scholar", 102, 0),
        ("snap", 4203, 14936),
        ("opencitations", 67, 59),
    ],
)
def test_every_real_sample_imports(reference_data, tmp_path, folder, papers, citations):
    folder = reference_data / "formats" / folder
    report = import_files(Corpus(tmp_path), [folder])
    assert (report.papers, report.citations) == (papers, citations)
    assert report.skipped["broken_lines"].count == report.skipped["unreadable_fields"].count == 0
    for file in folder.iterdir():
        if not any(word in file.name for word in ("http", "error", "_end")):
            assert sum(len(batch.papers) for batch in read_files([file])), file
