"""`citewalk update`, as a user runs it."""

import shutil
from datetime import date
from types import SimpleNamespace

import pytest

import citewalk
from citewalk.corpus.arrays import numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.store import Corpus
from citewalk.ingest import disk
from citewalk.ingest.dumps.selection import Selection
from citewalk.ingest.importer import import_files
from citewalk.ingest.update import part
from tests.support.corpora import import_file, import_papers, random_papers, write_jsonl
from tests.support.literature import context
from tests.support.processes import cli

PAPERS = [
    {"id": "a", "title": "Alpha", "date": "2001-02-03", "doi": "10.1000/a", "authors": ["Ng"]},
    {"id": "b", "title": "Beta", "year": 2002, "doi": "10.1000/b", "references": ["a"]},
    {"id": "c", "title": "Gamma", "year": 2003, "pmid": "77", "references": ["10.1000/b"]},
    {"id": "d", "title": "Delta", "year": 2004, "references": ["c"], "abstract": "Words."},
    {"id": "e", "title": "Epsilon", "year": 2005},
]


@pytest.fixture(scope="module")
def untouched(tmp_path_factory):
    import_papers(folder := tmp_path_factory.mktemp("update") / "corpus", PAPERS)
    return folder


@pytest.fixture
def folder(untouched, tmp_path, monkeypatch):
    monkeypatch.setattr(part, "MOST_SELECTED", 2)
    return shutil.copytree(untouched, tmp_path / "corpus")


def update(folder, *lines):
    file = write_jsonl(folder.with_name("changes.jsonl"), lines)
    return import_file(folder, file, append=True, correct=True)


def shown(folder, name):
    """The paper's id, title, year, retraction, authors and references."""
    snapshot = Corpus(folder).open()
    if (found := find_papers(snapshot, [name])[0]) is None:
        return None
    paper = numbers([found])
    return (
        *snapshot.ids.take(paper),
        *snapshot.titles.take(paper),
        snapshot.years[found],
        bool(snapshot.retracted[found]),
        *snapshot.bylines(paper),
        snapshot.ids.take(snapshot.references.entries(paper)[1]),
    )


def test_a_line_changes_only_the_fields_that_it_gives(folder):
    report = update(
        folder,
        {"id": "https://doi.org/10.1000/A", "retracted": True, "title": "First try"},
        {"ID": "a", "Title": "Alpha, mended", "year": "1999", "authors": None},
        {"id": "b", "references": []},
        {"id": "77", "title": "Not the paper of that PMID", "references": ["a"]},
        {"id": "10.1000/elsewhere", "retracted": True},
    )
    assert shown(folder, "a") == ("a", "Alpha, mended", 1999, True, ["Ng"], [])
    assert shown(folder, "b") == ("b", "Beta", 2002, False, [], [])
    assert (shown(folder, "c")[1], shown(folder, "77")[-1]) == ("Gamma", ["a"])
    assert report.changes == {"added": 1, "corrected": 2}
    [example] = report.skipped["unknown_papers"].examples
    assert example.endswith("line 5: 10.1000/elsewhere")


def test_a_merged_paper_leaves_its_names_and_citations_to_the_survivor(folder):
    report = update(
        folder,
        {"id": "b", "merged_into": "e"},
        {"id": "e", "mergedInto": "10.1000/a"},
        {"id": "a", "merged_into": "b"},
        {"id": "d", "merged_into": "nothing"},
    )
    assert (report.changes, report.skipped["impossible_merges"].count) == ({"merged": 2}, 2)
    assert {shown(folder, it)[0] for it in ("a", "b", "e", "10.1000/b")} == {"a"}
    update(folder, {"id": "f", "title": "Later", "references": ["b"]})
    assert shown(folder, "c")[-1] == shown(folder, "f")[-1] == ["a"]
    before = Corpus(folder).current_id()
    again = update(folder, {"id": "b", "merged_into": "d"}, {"id": "10.1000/b", "deleted": True})
    assert (again.snapshot, again.skipped["unknown_papers"].count) == (before, 2)


def test_a_deleted_paper_is_an_outside_work_until_it_comes_back(folder):
    before = Corpus(folder).current_id()
    report = update(folder, {"id": "pmid:77", "deleted": "TRUE"}, {"id": "a", "deleted": "maybe"})
    assert (shown(folder, "c"), report.outside_references) == (None, 1)
    assert "cannot read the deleted" in report.skipped["broken_lines"].examples[0]
    assert update(folder, PAPERS[2]).snapshot == before


def test_deleting_every_paper_is_refused(folder):
    with pytest.raises(citewalk.InvalidInputError, match="deletes them all"):
        update(folder, *({"id": it["id"], "deleted": True} for it in PAPERS))


def test_a_table_changes_only_its_filled_cells(folder):
    update(folder, {"id": "a", "retracted": True})
    (table := folder.with_name("mended.csv")).write_text(
        "ID;Title;Authors;Year\na;Alpha again;;2001\n"
    )
    import_file(folder, table, append=True, correct=True)
    assert shown(folder, "a") == ("a", "Alpha again", 2001, True, ["Ng"], [])
    assert Corpus(folder).open().days[0] == (date(2001, 2, 3) - date(1970, 1, 1)).days


def update_by_table(folder, text, **options):
    (table := folder.with_name("changes.csv")).write_text(text)
    return import_file(folder, table, append=True, correct=True, **options)


def test_a_table_deletes_and_merges(folder):
    rows = "ID;Title;Deleted;Merged into\ne;;TRUE;\nb;;no;10.1000/A\nz;Zeta;1;\nd;;maybe;\n"
    report = update_by_table(folder, rows)
    assert (report.changes, report.papers) == ({"merged": 1, "deleted": 1}, 3)
    assert (shown(folder, "b")[0], report.skipped["broken_lines"].count) == ("a", 1)
    assert update_by_table(folder, "id,deleted\nd,true\n").papers == 2


def test_filters_leave_out_only_new_papers(folder):
    lines = [{"id": "a", "title": "Mended"}, {"id": "y", "title": "Undated"}]
    file = write_jsonl(folder.with_name("changes.jsonl"), lines)
    (table := folder.with_name("changes.csv")).write_text("id,title,retracted\nb,,1\nz,Zeta,\n")
    report = import_files(
        Corpus(folder), [file, table], append=True, correct=True, selection=Selection(2000)
    )
    assert (report.changes, report.filtered) == ({"corrected": 2}, 2)


def test_unclear_lines_are_listed_and_change_nothing(tmp_path):
    import_papers(folder := tmp_path / "corpus", [*PAPERS, {"id": "f", "doi": "10.1000/a"}])
    report = update(
        folder,
        {"id": "10.1000/A", "deleted": True},
        {"id": "d", "merged_into": "doi:10.1000/a"},
        {"id": "b", "delete": True},
        {"id": "c", "merged_into": "e"},
        {"id": "e", "deleted": True},
    )
    assert (report.changes, report.papers) == ({"deleted": 1}, 5)
    kinds = ("broken_lines", "empty_changes", "impossible_merges")
    assert [report.skipped[it].count for it in kinds] == [2, 1, 1]


def test_a_line_may_name_a_work_by_its_link_to_openalex(tmp_path):
    links = [f"https://openalex.org/W{it}" for it in (1, 2)]
    works = [{"id": it, "title": it, "publication_year": 2001} for it in links]
    import_papers(folder := tmp_path / "corpus", works)
    update(folder, {"id": links[0], "retracted": True}, {"id": links[1], "merged_into": links[0]})
    assert shown(folder, "W2")[:4] == ("W1", links[0], 2001, True)


def test_an_entry_of_a_reference_list_is_described_or_deleted(tmp_path):
    entries = [{"id": it, "title": it, "year": 1990, "cited_only": True} for it in "rs"]
    import_papers(folder := tmp_path / "corpus", [*PAPERS, *entries])
    report = update(folder, {"id": "r", "title": "Mended"}, {"id": "s", "deleted": True})
    assert (shown(folder, "r")[1:3], shown(folder, "s")) == (("Mended", 1990), None)
    assert report.changes == {"added": 1, "deleted": 1}


def test_an_append_changes_no_paper(folder):
    import_papers(folder, [{"id": "a", "title": "Other", "deleted": True}], append=True)
    assert shown(folder, "a")[1] == "Alpha"


def test_a_corpus_with_contexts_is_corrected_too(tmp_path):
    import_papers(folder := tmp_path / "corpus", PAPERS, [context("d", "b", *"wxyz")])
    report = update(folder, {"id": "b", "merged_into": "a"}, {"id": "e", "deleted": True})
    assert (report.papers, report.contexts, shown(folder, "d")[-1]) == (3, 1, ["a", "c"])
    assert update(folder, {"id": "b", "title": "Both"}).papers == 3
    assert shown(folder, "b")[:2] == ("a", "Both")


def test_a_name_that_no_reference_could_keep_finds_its_citers(folder):
    update(folder, {"id": "e", "references": ["the blue book"]})
    update(folder, {"id": "the blue book", "title": "Blue"})
    assert shown(folder, "e")[-1] == ["the blue book"]


def test_damage_is_not_carried_into_a_new_snapshot(folder):
    before = Corpus(folder).open()
    (file := before.folder / "titles.text.bin").write_bytes(file.read_bytes().upper())
    with pytest.raises(citewalk.CorpusError, match=r"titles\.text\.bin does not match"):
        update(folder, {"id": "e", "retracted": True})
    assert Corpus(folder).snapshot_ids() == [before.id]


def test_the_command_says_what_changed_and_how_to_go_back(folder):
    before = Corpus(folder).current_id()
    file = write_jsonl(folder.with_name("changes.jsonl"), [{"id": "e", "deleted": True}])
    done = cli("update", file, "--corpus", folder)
    assert "from 5 to 4 papers" in done.stdout
    assert "1 deleted" in done.stdout
    assert f"citewalk activate {before}" in done.stdout
    again = cli("update", file, "--corpus", folder)
    assert "Nothing changed" in again.stdout
    assert "no record in the corpus: 1" in again.stderr


def test_too_little_disk_is_reported_before_anything_is_built(folder, monkeypatch):
    file = write_jsonl(folder.with_name("more.jsonl"), random_papers(0, 2000))
    steps = set()
    monkeypatch.setattr(disk.shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    for append in (False, True):
        with pytest.raises(citewalk.CorpusError, match=r"needs about [\d.]+ .B of disk"):
            import_files(Corpus(folder), [file], append=append, progress=lambda *it: steps.add(it))
    assert not steps
    assert import_file(folder, file, check_disk=False).papers == 2000
