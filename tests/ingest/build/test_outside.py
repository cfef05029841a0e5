import pytest

from citewalk.corpus.arrays import numbers
from citewalk.corpus.store import Corpus
from citewalk.ingest.importer import import_files
from citewalk.ingest.sample import RECORDS
from tests.support.corpora import import_papers, random_papers, snapshot_for, write_jsonl
from tests.support.literature import context
from tests.support.processes import cli, cli_json

SPELLINGS = {
    "doi:10.1/a": ["doi:10.1/A", "10.1/a", "https://doi.org/10.1/a", "http://dx.doi.org/10.1%2Fa"],
    "doi:10.1000/b": ["10.1000/B", "Li A, 2001, NATURE, V1, P2, DOI 10.1000/b."],
    "W7": ["W7", "https://openalex.org/W7", "https://api.openalex.org/works/w7"],
    "arxiv:2101.00001": ["arXiv:2101.00001v2", "2101.00001", "doi:10.48550/arXiv.2101.00001"],
    "arxiv:hep-th/9711200": ["hep-th/9711200", "https://arxiv.org/abs/hep-th/9711200v3"],
    "pmid:12": ["PMID: 12", "https://pubmed.ncbi.nlm.nih.gov/12/"],
    "Li 2001": ["Li 2001"],
}


def citers_of_outside_works(folder):
    snapshot = Corpus(folder).open()
    if not (outside := snapshot.outside):
        return None
    works = numbers(range(outside.count))
    rows, papers = outside.papers.entries(works)
    transposed = outside.of_paper.entries(numbers(range(snapshot.size)))
    assert sorted(zip(papers, rows, strict=True)) == list(zip(*transposed, strict=True))
    return {
        name: snapshot.ids.take(papers[rows == work])
        for work, name in enumerate(outside.names.take(works))
    }


def test_each_work_is_kept_once_however_it_is_spelled(tmp_path):
    papers = [
        {"id": f"{name} by {number}", "references": [spelling]}
        for name, spellings in SPELLINGS.items()
        for number, spelling in enumerate(spellings)
    ]
    report = import_papers(tmp_path / "corpus", papers)
    assert (report.outside_works, report.outside_references) == (len(SPELLINGS), len(papers))
    assert citers_of_outside_works(tmp_path / "corpus") == {
        name: [f"{name} by {number}" for number in range(len(spellings))]
        for name, spellings in SPELLINGS.items()
    }


@pytest.mark.parametrize(
    ("name", "paper"),
    [
        ("doi:10.1/a", {"id": "new", "doi": "10.1/A"}),
        ("doi:10.1/a", {"id": "https://doi.org/10.1/A"}),
        ("W7", {"id": "W7"}),
        ("W7", {"id": "https://openalex.org/W7", "year": 2001}),
        ("arxiv:2101.00001", {"id": "new", "arxiv": "arXiv:2101.00001v1"}),
        ("arxiv:hep-th/9711200", {"id": "hep-th/9711200"}),
        ("pmid:12", {"id": "new", "pmid": 12}),
    ],
)
def test_an_append_turns_an_outside_work_into_links(tmp_path, name, paper):
    old = [{"id": f"p{n}", "references": [it]} for n, it in enumerate(SPELLINGS[name])]
    assert import_papers(tmp_path / "parts", old).citations == 0
    report = import_papers(tmp_path / "parts", [paper], append=True)
    assert (report.citations, report.skipped["dangling_references"].count) == (len(old), 0)
    assert citers_of_outside_works(tmp_path / "parts") is None
    assert report.snapshot == import_papers(tmp_path / "whole", [*old, paper]).snapshot


def test_later_papers_do_not_renumber_outside_works(tmp_path):
    old = [
        {"id": "b", "year": 2000, "references": ["z", "y"]},
        {"id": "a", "year": 2001, "references": ["x", "z"]},
    ]
    import_papers(tmp_path / "corpus", [*old, {"id": "c", "year": 2002, "references": ["d", "x"]}])
    assert list(citers_of_outside_works(tmp_path / "corpus")) == ["y", "z", "x", "d"]


def test_a_context_cites_an_outside_work_too(tmp_path):
    contexts = [context("a", "10.1/X", *"wxyz"), context("a", "10.1/B", *"wxyz")]
    papers = [{"id": "a"}, {"id": "b", "doi": "10.1/b"}]
    assert import_papers(tmp_path / "corpus", papers, contexts).contexts == 1
    assert citers_of_outside_works(tmp_path / "corpus") == {"doi:10.1/x": ["a"]}


def test_an_undescribed_end_of_a_citation_is_an_outside_work(tmp_path):
    papers = write_jsonl(
        tmp_path / "papers.jsonl", [{"id": "a"}, {"id": "b", "references": ["10.1/X"]}]
    )
    (table := tmp_path / "citations.csv").write_text(
        "citing,cited\na,b\na,omid:br/1 doi:10.1/x\na,y\nstranger,z\n"
    )
    corpus = Corpus(tmp_path / "corpus")
    assert import_files(corpus, [papers, table]).papers == 2
    assert citers_of_outside_works(corpus.path) == {"doi:10.1/x": ["a", "b"], "y": ["a"]}
    assert import_papers(corpus.path, [{"id": "x", "doi": "10.1/x"}], append=True).citations == 3
    assert citers_of_outside_works(corpus.path) == {"y": ["a"]}


def test_placeholders_and_pieces_of_references_are_no_works(tmp_path):
    junk = ["", "N/A", "null", "-", "et al.", "Smith J.", "(2010)", "x" * 5000]
    report = import_papers(tmp_path / "corpus", [{"id": "a", "references": junk}])
    assert report.skipped["references_without_an_identifier"].count == len(junk)
    assert citers_of_outside_works(tmp_path / "corpus") is None


def test_a_corpus_without_them_has_no_arrays_for_them(tmp_path):
    papers = [it | {"references": []} for it in random_papers(seed=0)]
    files = snapshot_for(tmp_path / "corpus", papers).manifest.files
    assert not [name for name in files if name.startswith(("outside.", "details."))]


def test_the_command_says_that_they_are_kept(tmp_path):
    command = ["import", RECORDS, "--corpus", tmp_path]
    told = cli(*command).stderr
    assert "Kept references to works outside the corpus: 21,442" in told
    assert "dangling" not in told
    assert cli_json(*command)["skipped"]["dangling_references"]["count"] == 21_442
