import gzip
import json
import signal
from datetime import date, timedelta

import numpy as np
import pytest

from citewalk import InvalidInputError
from citewalk.core import limits
from citewalk.corpus.arrays import numbers
from citewalk.corpus.store import Corpus
from citewalk.ingest import files
from citewalk.ingest.native import read_papers
from tests.support import oracle
from tests.support.corpora import (
    import_file,
    import_papers,
    random_papers,
    snapshot_for,
    write_jsonl,
)
from tests.support.processes import cli, wait_until

CLEAN = [
    {"id": "1", "title": "Über x", "year": 2001, "authors": ["A"], "references": ["2"]},
    {"id": "2", "title": "Two", "year": 2000, "date": "2000-05-03", "references": []},
]
CLEAN_TEXT = "".join(json.dumps(paper, ensure_ascii=False) + "\n" for paper in CLEAN)


def read(tmp_path, content):
    path = tmp_path / "papers.jsonl"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    batches = list(read_papers(path))
    rows = [row for batch in batches for row in batch.papers.drop_columns("line").to_pylist()]
    return rows, [example for batch in batches for example in batch.broken.examples]


def test_a_large_snapshot_holds_exactly_the_input(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 500_000)
    papers = random_papers(seed=2, count=20_000)
    snapshot = snapshot_for(tmp_path / "corpus", papers)
    papers.sort(key=lambda paper: (oracle.day(paper) or "never", paper["id"]))
    everything = numbers(range(snapshot.size))
    names = snapshot.ids.take(everything)
    assert names == [paper["id"] for paper in papers]
    assert snapshot.bylines(everything) == [paper["authors"] for paper in papers]
    keywords = snapshot.entity_names("keywords", everything)
    assert list(map(set, keywords)) == [set(paper["keywords"]) for paper in papers]
    citing, cited = snapshot.references.entries(everything)
    assert {(names[a], names[b]) for a, b in zip(citing, cited, strict=True)} == {
        (a["id"], b) for a in papers for b in a["references"] if b not in ("absent", a["id"])
    }
    assert np.array_equal(snapshot.citers.degrees(everything), np.bincount(cited, minlength=20_000))


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress(CLEAN_TEXT.encode()),
        "\ufeff" + CLEAN_TEXT,
        CLEAN_TEXT.replace("\n", "\r\n"),
        CLEAN_TEXT.replace("\n", "\r"),
        "\n" + CLEAN_TEXT.replace("\n", " \n\t\n"),
        CLEAN_TEXT.rstrip(),
        CLEAN_TEXT.replace('"references"', '"References"').replace('"id"', '"ID"'),
        CLEAN_TEXT.replace('"1"', "1").replace('"2"', "2"),
        CLEAN_TEXT.replace("2001", '"2001"'),
        CLEAN_TEXT.replace("2001", "2001.0"),
        CLEAN_TEXT.replace('["2"]', '[" 2", null]'),
        CLEAN_TEXT.replace(
            '"year": 2001', '"year": 2001, "date": "", "venue": NaN, "other": {"id": 5}'
        ),
        *(
            CLEAN_TEXT.replace("2000-05-03", spelling)
            for spelling in (
                "2000/5/3",
                "20000503",
                "3 May 2000",
                "MAY 3, 2000",
                "2000-05-03T23:30:00-05:00",
            )
        ),
    ],
    ids=lambda _: "",
)
def test_files_as_people_save_them_read_like_clean_ones(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, CLEAN_TEXT)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b"My papers", "not a JSON object"),
        (b'{"id": "x", "title": "cut', "not valid JSON"),
        (b'{"id": "caf\xe9"}', "not UTF-8 text"),
        (b'{"title": "x"}', 'no "id"'),
        (b'{"id": ["x"]}', '"id" must be a string'),
        (b'{"id": "x", "authors": "A, B"}', '"authors" must be a list of strings'),
        (b'{"id": "x", "authors": [{"name": "A"}]}', '"authors" must be a list of strings'),
        (b'{"id": "x", "title": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "must be a string"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_line_is_named_and_the_rest_are_read(tmp_path, line, reason):
    rows, [problem] = read(tmp_path, b"\n" + line + b"\n" + CLEAN_TEXT.encode())
    assert len(rows) == 2
    assert "papers.jsonl line 2: " in problem
    assert reason in problem


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("year", "n.d."),
        ("year", 2001.5),
        *(("date", it) for it in ("01/02/2003", "01-02-03", "2003-02-30")),
    ],
)
def test_a_date_that_cannot_be_read_is_named_and_the_paper_is_kept(tmp_path, field, value):
    [batch] = read_papers(write_jsonl(tmp_path / "papers.jsonl", [{"id": "x", field: value}]))
    assert batch.papers.select(["id", field]).to_pylist() == [{"id": "x", field: None}]
    assert (
        f"line 1: cannot read the {field} {json.dumps(value)}: write it"
        in batch.unreadable.examples[0]
    )


def test_line_numbers_carry_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 100)
    _, [problem] = read(tmp_path, (CLEAN_TEXT + "\n") * 5 + "oops")
    assert "line 16:" in problem


def test_an_endless_line_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match="line 3 is longer than"):
        read(tmp_path, gzip.compress(CLEAN_TEXT.encode() + b"x" * 2 * limits.LINE_CHARACTERS, 1))


def test_a_partial_date_is_the_last_day_it_could_be(tmp_path):
    papers = [
        {"id": "a", "date": "2000-02"},
        {"id": "b", "date": "2000"},
        {"id": "c", "year": 2001},
    ]
    days = snapshot_for(tmp_path / "corpus", papers).days.tolist()
    assert [str(date(1970, 1, 1) + timedelta(day)) for day in days] == [
        "2000-02-29",
        "2000-12-31",
        "2001-12-31",
    ]


def test_the_report_says_what_was_skipped(tmp_path):
    papers = [
        {"id": "a", "title": "First", "references": ["b", "b", "a", "gone"]},
        {"id": "b", "year": 2000},
        {"id": "a", "title": "Second", "references": ["lost"]},
    ]
    report = import_papers(tmp_path / "corpus", papers)
    assert (report.papers, report.citations, report.undated_papers) == (2, 1, 1)
    assert {kind: skipped.examples for kind, skipped in report.skipped.items()} == {
        "broken_lines": [],
        "unreadable_fields": [],
        "duplicate_papers": [f"{tmp_path / 'corpus.jsonl'} line 3: a"],
        "dangling_contexts": [],
        "dangling_references": ["a cites gone"],
        "duplicate_references": ["a cites b"],
        "self_citations": ["a"],
    }
    assert Corpus(tmp_path / "corpus").open().titles.take(numbers([1])) == ["First"]


@pytest.mark.parametrize(
    ("strategy", "first"), [("given", {"As Given"}), ("titles", {"théorie", "strings"})]
)
def test_keywords_follow_the_strategy(tmp_path, strategy, first):
    papers = [
        {"id": "a", "title": "On the Théorie of D-strings", "keywords": ["As Given"]},
        {"id": "b", "title": "Black holes and BLACK branes", "keywords": []},
    ]
    snapshot = snapshot_for(tmp_path / "corpus", papers, keywords=strategy)
    found = snapshot.entity_names("keywords", numbers([0, 1]))
    assert list(map(set, found)) == [first, {"black", "holes", "branes"}]


def test_the_order_of_lines_does_not_change_the_snapshot(tmp_path):
    papers = random_papers(seed=3)
    first = import_papers(tmp_path / "first", papers)
    assert import_papers(tmp_path / "second", papers[::-1]).snapshot == first.snapshot


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the input is empty"),
        (json.dumps(CLEAN, indent=2).encode(), "line 1: a JSON array"),
        (b'{"id": "a"}\nbad\nworse', "Most lines are broken"),
        (CLEAN_TEXT.encode("utf-16-le"), "line 1: not UTF-8 text"),
        (gzip.compress(CLEAN_TEXT.encode())[:-12], "truncated or damaged gzip"),
    ],
    ids=["empty", "array", "mostly broken", "utf-16", "cut"],
)
def test_a_failed_import_leaves_the_corpus_as_it_was(tmp_path, content, message):
    before = import_papers(tmp_path / "corpus", CLEAN)
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InvalidInputError, match=message):
        import_file(tmp_path / "corpus", tmp_path / "bad")
    assert Corpus(tmp_path / "corpus").open(checksums=True).id == before.snapshot


@pytest.mark.parametrize("interruption", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_import_leaves_the_corpus_as_it_was(tmp_path, services, interruption):
    folder = tmp_path / "corpus"
    before = import_papers(folder, CLEAN)
    large = write_jsonl(tmp_path / "large.jsonl", random_papers(seed=4, count=20_000))
    importer = services.start("import", large, "--corpus", folder, fork=False)
    wait_until(lambda: any(folder.glob(".building/snapshot/*")))
    importer.signal_all(signal.SIGSTOP)
    assert "Another import" in cli("import", large, "--corpus", folder, status=2).stderr
    importer.signal_all(interruption)
    importer.signal_all(signal.SIGCONT)
    assert importer.popen.wait() != 0
    assert "Traceback" not in importer.log.read_text()
    assert Corpus(folder).open(checksums=True).id == before.snapshot

    assert import_file(folder, large).papers == 20_000
    assert not (folder / ".building").exists()
    assert Corpus(folder).open(before.snapshot, checksums=True).size == 2
