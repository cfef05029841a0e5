import msgspec
import pytest

from citewalk.methods.registry import all_methods
from tests.support.corpora import import_papers, write_jsonl
from tests.support.processes import cli, cli_json


def test_import_then_recommend(tmp_path):
    title = "[red]<b>\x1b[2J$N=2$\nsecond"
    first = write_jsonl(tmp_path / "1.jsonl", [{"id": "a", "references": ["b", "gone"]}, "oops"])
    second = write_jsonl(tmp_path / "2.jsonl", [{"id": "b", "title": title, "retracted": True}])
    done = cli("import", first, second, "--corpus", tmp_path / "corpus", "--format", "json")
    report = msgspec.json.decode(done.stdout)
    assert (report["papers"], report["citations"]) == (2, 1)
    assert "1.jsonl line 2: not a JSON object" in done.stderr
    assert "outside the corpus: 1" in done.stderr
    assert "Reading 1.jsonl" in done.stderr

    done = cli("recommend", "a", "nope", "--corpus", tmp_path / "corpus")
    assert "RETRACTED: [red]<b> [2J$N=2$ second" in done.stdout
    assert done.stderr == "Not in the corpus: 'nope'.\n"
    assert (
        cli_json("recommend", "a", "--corpus", tmp_path / "corpus")["papers"][0]["title"] == title
    )


def test_options_reach_the_engine(corpus, engine):
    printed = cli_json(
        *f"recommend p1 p2 --corpus {corpus} --method c+a -k 7 --exact --min-year 1991".split(),
        *["--max-year", "1998", "--exclude", "p5", "--max-links", "0", "--weight", "p2=3"],
        *["--param", "beta=0.1"],
    )
    options = {"min_year": 1991, "max_year": 1998, "exclude": ["p5"], "max_links": 0}
    expected = engine.recommend(
        {"p1": 1, "p2": 3}, "c+a", 7, exact=True, params={"beta": 0.1}, **options
    )
    assert printed == msgspec.to_builtins(expected)


def test_several_methods_give_several_lists(corpus):
    printed = cli_json("recommend", "p1", "--corpus", corpus, "--method", "cf,c+k")
    assert [found["method"] for found in printed["lists"]] == ["cf", "c+k"]
    assert printed["papers"] == printed["lists"][0]["papers"]


def test_without_a_corpus_the_sample_answers_and_says_so():
    done = cli("recommend", "10.1002/asi.4630240406")
    assert "bundled sample" in done.stderr
    assert "cocitation" in done.stdout


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The option that names a corpus with one whole record and one without a title."""
    folder = tmp_path_factory.mktemp("whole") / "corpus"
    outside = ["W404", "doi:10.1000/gone"]
    paper = {
        "id": "a",
        "title": "Designing walks for people",
        "authors": ["Dana Wang"],
        "year": 2019,
        "abstract": "We \x1b[2Jwalk.",
        "type": "conference-paper",
        "venue": "Walks",
        "volume": "12",
        "issue": "3",
        "pages": "45-67",
        "publisher": "Inkwell",
        "open_access_url": "https://example.org/a.pdf",
        "worldwide_citations": 1234,
        "references": ["b", *outside],
    }
    untitled = {"id": "b", "authors": ["Ada Quill"], "year": 2001, "references": outside}
    third = {"id": "c", "title": "Tides", "year": 2020, "references": ["a", "b", *outside]}
    import_papers(folder, [paper, untitled, third])
    return "--corpus", folder


def test_show_prints_papers_whole(whole):
    text = " ".join(cli("show", "designing walks for people", "b", *whole).stdout.split())
    assert text.startswith(
        "Designing walks for people Authors Dana Wang Year 2019 Type conference paper Venue Walks "
        "Volume 12 Issue 3 Pages 45-67 Publisher Inkwell Id a Open access "
        "https://example.org/a.pdf Citations 1 in this corpus, 1,234 worldwide"
    )
    assert "Abstract We [2Jwalk. (no title) Authors Ada Quill" in text
    [paper] = cli_json("show", "a", "a", *whole)["papers"]
    assert (paper["abstract"], paper["pages"]) == ("We \x1b[2Jwalk.", "45-67")
    bibtex = cli("show", "a", *whole, "--format", "bibtex").stdout
    assert bibtex.startswith("@inproceedings{wang2019designing,")
    assert "abstract = {We " in bibtex
    assert "abstract" not in cli("show", "a", *whole, "--format", "bibtex", "--no-abstracts").stdout


def test_lists_show_details_and_no_blank_paper(whole):
    table = cli("recommend", "c", "--method", "paperrank", *whole).stdout
    assert "Dana Wang, Walks 12(3): 45-67, a" in table
    assert "Cited 1,234 times worldwide. Open access: https://example.org/a.pdf" in table
    assert "(no title)" in table
    assert "(no title) Ada Quill" in cli("resolve", "b", *whole).stdout


def test_outside_works_are_named_once_and_never_in_an_export(whole):
    command = ("recommend", "a", "c", "--method", "paperrank,cf", *whole)
    table = cli(*command).stdout
    assert table.count("https://doi.org/10.1000/gone") == 1
    assert table.endswith("give it as a seed with --online.\n")
    assert "gone" not in cli(*command, "--format", "ris").stdout


def test_methods_are_listed_with_their_parameters():
    assert [method["name"] for method in cli_json("methods")["methods"]] == [
        *all_methods("seeds"),
        *all_methods("text"),
        *all_methods("passage"),
    ]
    assert "damping=0.85 (0.01 to 0.99)" in cli("methods").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("recommend nope --corpus CORPUS", "No usable seed"),
        ("recommend p1 --corpus CORPUS --method best", "Choose from: "),
        ("recommend p1 --corpus CORPUS --param damping", "NAME=NUMBER"),
        ("recommend p1 --corpus CORPUS --server :1", "not both"),
        ("recommend p1 --corpus CORPUS/absent", "citewalk import"),
        ("recommend p1 --server nonsense", "HOST:PORT"),
        ("import CORPUS.jsonl --corpus CORPUS --keywords best", "Unknown keyword strategy"),
        ("import CORPUS.jsonl --corpus CORPUS.jsonl", "Cannot write the corpus"),
        ("cite the --corpus CORPUS", "only stop words"),
        ("cite absent.tex --corpus CORPUS", "Cannot read absent.tex"),
        ("cite paper --corpus CORPUS --method rocchio", "needs citation contexts"),
        ("evaluate-contexts --corpus CORPUS --method bm25", "needs citation contexts"),
        ("show p1 nope --corpus CORPUS", "not in the corpus: 'nope'"),
        ("search paper --corpus CORPUS --abstracts", "--abstracts needs --format"),
        ("gateway", "CITEWALK_BROKER_URL"),
        ("worker", "needs a corpus"),
        ("recommend p1 --corpus CORPUS --weight p2=3", "Only seeds take a weight"),
        ("worker --family walks", "Did you mean walk"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(corpus, arguments, message):
    done = cli(*arguments.replace("CORPUS", str(corpus)).split(), status=2)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
