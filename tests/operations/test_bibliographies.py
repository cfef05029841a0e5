"""Recommending from a researcher's file, in process, from the command line and over gRPC."""

import json

import grpc
import msgspec
import pytest

import citewalk
from benchmarks import matching
from citewalk.core.errors import InvalidInputError
from citewalk.operations.messages.catalog import ExportRequest
from citewalk.v1 import recommender_pb2 as pb
from citewalk.v1.recommender_pb2_grpc import RecommenderServiceStub
from tests.support.corpora import ids, import_papers, random_papers
from tests.support.processes import cli, cli_json


def paper(name, title, year=2020, authors=("Ada Quill",), **fields):
    return {"id": name, "title": title, "year": year, "authors": list(authors), **fields}


SPARSE = "Sparse attention for very long documents"
PAPERS = [
    paper("doi", "Tides of the inner moons", doi="10.1000/ab_c,1", references=["pre", "bad"]),
    paper("arxiv", "Knots in three easy dimensions", arxiv="2001.00001", references=["pub"]),
    paper("pmid", "Enzymes of the salt marsh", pmid="123456", references=["doi"]),
    paper("plain", r"\"Uber {BERT} and $N=2$ models", authors=["Jörg Feld"], references=["doi"]),
    paper("pre", SPARSE, 2018, doi="10.48550/arxiv.1801.00002", references=["base"]),
    paper("pub", SPARSE.title(), 2019, doi="10.1000/pub", venue="J. Examples"),
    paper("base", "Counting walks on small graphs", 2010, abstract="We count with an abacus."),
    paper("bad", "Cold fusion in a teacup", 2015, retracted=True),
    paper("twin1", "Annual report of the parsing group", 2011),
    paper("twin2", "Annual report of the parsing group", 2012),
]
BIB = r"""
@article{a, title={Tides of the Inner Moons}, note={https://doi.org/10.1000/AB\_C,1}}
@misc{b, eprint={2001.00001v3}, archivePrefix={arXiv}}
@article{c, pmid={123456}}
@article{d, title={Über BERT and N = 2 modles}, author={Feld, J.}, year=2021}
@article{e, title={Annual Report of the Parsing Group}, author={Quill, A.}, year=2011}
@article{f, title={A paper that nobody has imported}, author={Quill, A.}, year=2020}
@article{g, title={Cold fusion in a teacup}}
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    import_papers(folder / "corpus", PAPERS + random_papers(seed=2, count=150))
    (folder / "refs.bib").write_text(BIB, "utf-8")
    return folder


@pytest.fixture(scope="module")
def catalog(library):
    return citewalk.open(library / "corpus")


def test_each_entry_is_reported_in_order(library):
    entries = cli_json("resolve", library / "refs.bib", "--corpus", library / "corpus")["entries"]
    assert [(it["key"], it["id"], it["status"], it["how"]) for it in entries] == [
        ("a", "doi", "matched", "DOI"),
        ("b", "arxiv", "matched", "arXiv id"),
        ("c", "pmid", "matched", "PMID"),
        ("d", "plain", "matched", "similar title, authors and year"),
        ("e", None, "ambiguous", ""),
        ("f", None, "not_found", ""),
        ("g", "bad", "matched", "title"),
    ]
    assert [it["id"] for it in entries[4]["candidates"]] == ["twin1", "twin2"]
    assert [it["key"] for it in entries if it["retracted"]] == ["g"]


def test_recommending_sums_up_the_matching_and_flags_a_retracted_seed(catalog, library):
    answer = catalog.recommend(library / "refs.bib", "paperrank")
    assert (
        answer.papers
        == catalog.recommend(["doi", "arxiv", "pmid", "plain", "bad"], "paperrank").papers
    )
    assert answer.unknown_seeds == ["e", "f"]
    assert (
        "Matched 5 of 7 entries. Ambiguous (1): 'e'. Not in the corpus (1): 'f'."
        in answer.notices[0]
    )
    assert "Retracted seeds: 'bad'." in answer.notices


@pytest.mark.parametrize(
    ("seed", "meant"),
    [
        ("arXiv:2001.00001v2", "arxiv"),
        ("https://arxiv.org/abs/2001.00001", "arxiv"),
        ("10.48550/arXiv.2001.00001", "arxiv"),
        ("PMID: 123456", "pmid"),
        ("https://pubmed.ncbi.nlm.nih.gov/123456/", "pmid"),
        ("enzymes of the salt marsh", "pmid"),
    ],
)
def test_a_seed_may_be_any_identifier_or_a_title(catalog, seed, meant):
    assert catalog.recommend(seed, "paperrank") == catalog.recommend(meant, "paperrank")


@pytest.mark.parametrize("method", ["paperrank", "fusion"])
def test_a_preprint_and_its_publication_are_one_work(catalog, method):
    assert {"pre", "pub"} & set(ids(catalog.recommend(["doi", "arxiv"], method, 200))) == {"pub"}
    for version in ("pre", "pub"):
        found = set(ids(catalog.recommend(version, method, 200)))
        assert {"doi", "arxiv", "base"} <= found
        assert not {"pre", "pub"} & found
        assert not {"pre", "pub"} & set(ids(catalog.recommend("doi", method, exclude=[version])))
    assert catalog.resolve(SPARSE).entries[0].status == "matched"
    assert ids(catalog.cite("sparse attention", "bm25").placeholders[0]) == ["pub"]


def test_an_identifier_of_plainly_another_work_is_doubted(catalog):
    entry = citewalk.Entry(doi="10.1000/pub", title="Bees of the far north", authors=["Zed Yarrow"])
    [match] = catalog.resolve(citewalk.Bibliography(entries=[entry])).entries
    assert (match.status, [it.id for it in match.candidates]) == ("ambiguous", ["pub"])


def test_no_match_says_what_to_do_and_a_missing_file_is_an_error(library, tmp_path):
    (tmp_path / "other.bib").write_text("@book{x, title={Nothing that we have}}")
    corpus = ("--corpus", library / "corpus")
    assert "citewalk harvest" in cli("recommend", tmp_path / "other.bib", *corpus, status=2).stderr
    assert "Cannot read" in cli("recommend", tmp_path / "typo.bib", *corpus, status=2).stderr


def test_a_bare_identifier_is_its_own_name(catalog, tmp_path):
    (listed := tmp_path / "ids.txt").write_text("10.1000/pub\narXiv:2101.00009\n")
    assert [it.key for it in catalog.resolve(listed).entries] == ["10.1000/pub", "2101.00009"]
    assert catalog.recommend(listed, "paperrank").unknown_seeds == ["2101.00009"]


def test_problems_name_their_files_even_where_no_entry_is_left(catalog, tmp_path):
    (tmp_path / "bad.bib").write_text("\n@article{a, title={Oops\n")
    (tmp_path / "empty.bib").write_text("")
    (draft := tmp_path / "draft.tex").write_text(r"Tides \cite{?}. \bibliography{bad,empty,gone}")
    bad, empty, gone = catalog.cite(draft, "bm25").notices
    assert bad.startswith(f"{tmp_path / 'bad.bib'} line 2: the entry a was not read")
    assert empty == f"{tmp_path / 'empty.bib'}: The file has no entries."
    assert gone == f"Cannot read {tmp_path / 'gone.bib'}: there is no such file."


def test_more_than_a_hundred_seeds(catalog, tmp_path):
    (tmp_path / "ids.txt").write_text("".join(f"p{number}\n" for number in range(120)))
    answer = catalog.recommend(tmp_path / "ids.txt")
    assert (len(answer.papers), answer.notices) == (20, ["Matched 120 of 120 entries."])


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("inner moon", "doi"),
        ("feld uber", "plain"),
        ("knots in thr", "arxiv"),
        ("parsing group 2012", "twin2"),
        ("abacus", "base"),
        ("doi:10.1000/PUB", "pub"),
    ],
)
def test_search(catalog, query, first):
    assert catalog.search(query).papers[0].id == first


def test_search_filters_and_finds_nothing_honestly(catalog):
    assert ids(catalog.search("parsing group", max_year=2011)) == ["twin1"]
    assert ids(catalog.search("sparse attention")) == ["pub"]
    assert ids(catalog.search("zebra xylophone")) == ids(catalog.search("?!")) == []


@pytest.mark.parametrize("form", ["bibtex", "ris", "csl-json", "csv"])
def test_an_export_resolves_to_the_same_papers(catalog, tmp_path, form):
    names = [it["id"] for it in PAPERS]
    (tmp_path / "out").write_text(catalog.export(names, form).text, "utf-8", newline="")
    assert [it.id for it in catalog.resolve(tmp_path / "out").entries] == names


def test_the_command_exports_its_list(catalog, library):
    done = cli("recommend", "doi", "-k", 3, "--corpus", library / "corpus", "--format", "bibtex")
    assert done.stdout == catalog.export(ids(catalog.recommend("doi", k=3))).text


def own(*entries):
    return citewalk.Bibliography(entries=[citewalk.Entry(**it) for it in entries])


def test_own_keys_are_kept_and_never_given_to_another_paper(catalog):
    assert catalog.export(["doi", "base", "doi"]).keys == [
        *("quill2020tides", "quill2010counting", "quill2020tides")
    ]
    mine = own(
        {"key": "Quill2010Counting", "title": "Nothing that the corpus has"},
        {"key": "Moons:20", "doi": "10.1000/ab_c,1"},
        {"key": "again", "id": "doi"},
        {"key": "Moons:20", "id": "arxiv"},
        {"key": "x}, y", "id": "pmid"},
        {"key": "7", "id": "bad"},
    )
    export = catalog.export(["base", "doi", "arxiv", "pmid", "bad"], bibliographies=mine)
    assert export.keys == [
        "quill2010countingwalks",
        "Moons:20",
        "quill2020knots",
        "quill2020enzymes",
        "quill2015cold",
    ]
    assert [key for key in export.keys if f"{{{key},\n" in export.text] == export.keys
    with pytest.raises(InvalidInputError, match="as a Path"):
        catalog.export(["doi"], bibliographies="refs.bib")


def test_an_own_entry_adds_what_the_corpus_lacks(catalog):
    def exported(paper, **fields):
        text = catalog.export([paper], "csl-json", bibliographies=own({"id": paper, **fields})).text
        [item] = json.loads(text)
        return [item.get(name) for name in ("type", "container-title", "volume", "publisher")]

    meeting = {"type": "conference-paper", "venue": "Walks 2020", "volume": "4"}
    assert exported("base", **meeting) == ["paper-conference", "Walks 2020", "4", None]
    assert exported("pre", **meeting) == ["paper-conference", "Walks 2020", "4", None]
    journal = ["article-journal", "J. Examples"]
    assert exported("pub", type="other", venue="Other", volume="4") == [*journal, "4", None]
    assert exported("pub", venue="arXiv", publisher="arXiv") == [*journal, None, None]


def test_a_request_holds_no_field_that_it_does_not_use():
    sent = msgspec.to_builtins(ExportRequest(papers=["a"], format="ris"))
    assert sent == {"papers": ["a"], "format": "ris"}


def test_resolving_exports_under_the_users_keys(library, tmp_path):
    refs = tmp_path / "refs.bib"
    refs.write_text(BIB + "@article{twice, pmid={123456}, pages={4--5}}", "utf-8")
    done = cli("resolve", refs, "--corpus", library / "corpus", "--format", "csv")
    rows = done.stdout.splitlines()[1:]
    assert [row.partition(",")[0] for row in rows] == list("abcdg")
    assert ",4-5," in rows[2]
    assert "'twice is now c'" in done.stderr


def test_an_export_for_a_draft_knows_its_uncited_entries(library, tmp_path):
    (tmp_path / "refs.bib").write_text(
        BIB + "@misc{uncited, title={Counting walks on small graphs}}", "utf-8"
    )
    (draft := tmp_path / "draft.tex").write_text(
        r"Tides \cite{a}. We count walks with an abacus \cite{?}. \bibliography{refs}"
    )
    options = ("--method", "bm25", "-k", 1, "--format", "ris", "--abstracts")
    printed = cli("cite", draft, "--corpus", library / "corpus", *options).stdout
    assert "ID  - uncited\n" in printed
    assert "AB  - We count with an abacus.\n" in printed


def test_a_drafts_own_references_are_known(catalog, library):
    draft = library / "draft.tex"
    draft.write_text(r"Tides matter \cite{a}. Moons have tides \cite{?}. \bibliography{refs}")
    answer = catalog.cite(draft, "bm25")
    assert answer.notices == ["Matched 1 of 1 entries."]
    assert [(it.id, it.draft_key) for it in answer.placeholders[0].papers] == [("doi", "a")]


def test_a_gateway_answers_alike(catalog, library, services):
    address = services.serve("--corpus", library / "corpus").address
    refs = library / "refs.bib"
    with citewalk.connect(address) as client:
        assert client.recommend(refs) == catalog.recommend(refs)
        assert client.resolve(refs) == catalog.resolve(refs)
        assert client.audit(refs) == catalog.audit(refs)
        assert client.recommend("doi", exclude=refs) == catalog.recommend("doi", exclude=refs)
        assert client.search("moons") == catalog.search("moons")
        assert client.export(["doi"], "ris") == catalog.export(["doi"], "ris")
        whole = client.export(["doi", "base"], abstracts=True, bibliographies=refs)
        assert whole == catalog.export(["doi", "base"], abstracts=True, bibliographies=refs)
    assert "@article{a,\n" in cli("resolve", refs, "--server", address, "--format", "bibtex").stdout
    assert "We count with an abacus." in cli("show", "base", "--server", address).stdout
    with grpc.insecure_channel(address) as channel:
        stub = RecommenderServiceStub(channel)
        upload = pb.Bibliography(name="refs.bib", content=BIB.encode())
        [answer] = stub.Recommend(pb.RecommendRequest(bibliographies=[upload])).lists
        assert ids(answer) == ids(catalog.recommend(refs))
        with pytest.raises(grpc.RpcError) as refusal:
            stub.Resolve(pb.ResolveRequest(bibliographies=[{"content": b"%PDF-1.4\0\xff"}]))
        assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_noisy_real_entries_match(reference_data, tmp_path):
    papers = matching.read_papers(reference_data / "expected/small.papers.jsonl.gz")
    figures = matching.measure(papers, tmp_path, count=1000, seed=3)
    assert figures["matched"] >= 0.97
    assert figures["wrong"] < 0.01
