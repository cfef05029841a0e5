import pytest

from citewalk import CorpusError, InvalidInputError
from citewalk.corpus.store import Corpus
from citewalk.ingest.importer import import_files
from tests.support.corpora import import_papers, write_jsonl
from tests.support.literature import context
from tests.support.processes import cli, cli_json


@pytest.mark.parametrize("keywords", ["given", "kpminer+propagation"])
def test_appending_equals_a_full_rebuild(tmp_path, literature, keywords):
    papers, contexts = literature
    papers = [*papers, {"id": "odd", "title": 'É "\n😀', "doi": "DOI:10.1/X", "date": "0987-06-05"}]
    whole = import_papers(tmp_path / "whole", papers, contexts, keywords=keywords)
    # The first half has references and contexts that dangle until the second comes.
    first = import_papers(tmp_path / "parts", papers[::2], contexts[::2], keywords=keywords)
    assert first.skipped["dangling_contexts"].count
    assert (
        import_papers(tmp_path / "parts", papers[1::2], contexts[1::2], append=True).snapshot
        == whole.snapshot
    )


def test_old_text_is_not_tokenised_again(tmp_path, literature):
    first = import_papers(tmp_path / "corpus", *literature)
    new = write_jsonl(tmp_path / "new.jsonl", [{"id": "new", "title": "Novel words", "year": 1900}])
    report = cli_json("import", new, "--append", "--corpus", tmp_path / "corpus")
    assert (report["papers"], report["texts_tokenised"]) == (first.papers + 1, 1)
    assert (
        cli_json("cite", "novel", "--corpus", tmp_path / "corpus")["placeholders"][0]["papers"][0][
            "id"
        ]
        == "new"
    )


def test_appending_needs_a_whole_corpus(tmp_path):
    with pytest.raises(CorpusError, match="no corpus"):
        import_papers(tmp_path / "corpus", [{"id": "a"}], append=True)


def test_broken_contexts_are_named(tmp_path):
    good = context("a", "b", "One", "two", "three", "four")
    bad = [
        good | it
        for it in ({"end": 999}, {"sentence": [0, 1]}, {"markers": [[5]]}, {"cited": None})
    ]
    bare = {name: good[name] for name in ("citing", "cited", "text", "start", "end")}
    report = import_papers(
        tmp_path / "corpus", [{"id": "a"}, {"id": "b"}], [good, good, *bad, bare]
    )
    assert (report.contexts, report.citations) == (2, 1)
    assert [it.split(" line ")[1][:13] for it in report.skipped["broken_lines"].examples] == [
        '3: "start" an',
        '4: "sentence"',
        '5: "markers" ',
        '6: no "cited"',
    ]
    with pytest.raises(InvalidInputError, match="Contexts go after --contexts"):
        import_papers(tmp_path / "other", [good])


def test_full_texts_import_and_append_like_the_rest(reference_data, tmp_path):
    folders = [reference_data / "formats" / name for name in ("jats", "grobid-tei", "unarxive")]
    whole = import_files(Corpus(tmp_path / "whole"), [*folders, folders[0]])
    for number, folder in enumerate(folders):
        report = import_files(Corpus(tmp_path / "parts"), [folder], append=number > 0)
    assert report.snapshot == whole.snapshot
    assert whole.skipped["duplicate_papers"].count == 2
    assert not whole.skipped["dangling_contexts"].count
    assert (
        "Bactericidal action of histone"
        in cli("cite", "Histone has a bactericidal action", "--corpus", tmp_path / "whole").stdout
    )


def test_a_fuller_record_keeps_a_cited_works_contexts(tmp_path):
    papers = [{"id": "a"}, {"id": "a#1", "doi": "10.1000/w", "cited_only": True}]
    import_papers(tmp_path / "corpus", papers, [context("a", "doi:10.1000/w", *"wxyz")])
    report = import_papers(tmp_path / "corpus", [{"id": "W", "doi": "10.1000/W"}], append=True)
    assert (report.papers, report.contexts) == (2, 1)
