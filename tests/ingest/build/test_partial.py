import json

import pytest

from citewalk import InvalidInputError
from citewalk.corpus.store import Corpus
from citewalk.ingest.importer import import_files
from citewalk.ingest.native import read_papers
from tests.support.corpora import import_papers, write_jsonl
from tests.support.processes import cli

MOSTLY_BROKEN = [*[{"title": "No id"}] * 1100, {"id": "good"}, *[{"id": "x", "title": []}] * 1200]


def test_the_command_refuses_and_names_the_commonest_cause_until_the_user_insists(tmp_path):
    corpus = Corpus(tmp_path / "corpus")
    command = ["import", write_jsonl(tmp_path / "in.jsonl", MOSTLY_BROKEN), "--corpus", corpus.path]
    told = " ".join(cli(*command, status=2).stderr.split())
    assert "2,300 of 2,301 lines" in told
    assert "in 1,200 of them" in told
    assert 'line 1102: "title" must be a string' in told
    assert not corpus.exists()
    assert "may lack papers" in cli(*command, "--allow-partial").stderr
    assert corpus.open().size == 1
    assert "rejected 2,300 of 2,301 lines" in corpus.open().notices[0]


def test_the_old_snapshots_rows_do_not_count_on_append(tmp_path):
    before = import_papers(tmp_path / "corpus", [{"id": number} for number in range(20)])
    with pytest.raises(InvalidInputError, match="2 of 3 lines"):
        import_papers(tmp_path / "corpus", [{"id": "a"}, {}, {}], append=True)
    with pytest.raises(InvalidInputError, match="2 of 2 lines"):
        import_papers(tmp_path / "corpus", [{}, {}], append=True, allow_partial=True)
    assert Corpus(tmp_path / "corpus").current_id() == before.snapshot
    assert import_papers(tmp_path / "corpus", [{"id": "a"}, {}], append=True).papers == 21


ARTICLE = (
    "<article><front><article-meta><title-group><article-title>T</article-title></title-group>"
    "</article-meta></front><back>" + "<ref>A work</ref>" * 9 + "</back></article>"
)
PAGE = {"meta": {}, "results": [{"id": "W1"}, {"id": "A1"}, {"id": "A2"}]}


@pytest.mark.parametrize(
    "files",
    [
        {"papers.csv": "id,title\na,T\n\n\n\nb,T,more\nc,T,and,more\n"},
        {"papers.csv": "id,title\na,T\nb\nc\n", "links.csv": "citing,cited\n" + "a,b\n" * 9},
        {"page.json": json.dumps(PAGE)},
        {"a.xml": ARTICLE, "b.xml": "<article>", "c.xml": "<article>"},
    ],
    ids=["blank rows", "good citations", "a page", "reference lists"],
)
def test_nothing_hides_that_most_papers_are_broken(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(InvalidInputError, match=r"2 of 3 lines.* in 2 of them"):
        import_files(Corpus(tmp_path / ".corpus"), [tmp_path])


@pytest.mark.parametrize(
    ("field", "written", "items"),
    [
        ("keywords", "moths; bats, large", ["moths", "bats, large"]),
        ("keywords", "moths|bats", ["moths", "bats"]),
        ("keywords", "moths, bats", ["moths", "bats"]),
        ("keywords", "['moths', 'bats']", ["moths", "bats"]),
        ("keywords", "", []),
        ("keywords", 5, None),
        ("authors", "Li, Ann; Wu, Bo", ["Li, Ann", "Wu, Bo"]),
        ("authors", "Ann Li", ["Ann Li"]),
        ("authors", "Li Ann, Wu Bo", None),
        ("authors", "Food and Drug Administration", None),
        ("references", "a; 10.1/b,c", ["a", "10.1/b,c"]),
        ("references", "a", ["a"]),
        ("references", "a b", None),
        ("references", "12", None),
    ],
)
def test_a_list_given_as_one_string_is_read_where_it_is_clear(tmp_path, field, written, items):
    papers = [{"id": "a", field: written}, {"id": "b", field: ["x; y"]}]
    [batch] = read_papers(write_jsonl(tmp_path / "papers.jsonl", papers))
    assert batch.papers[field].to_pylist() == [it for it in (items, ["x; y"]) if it is not None]
    assert batch.broken.count == (items is None)
