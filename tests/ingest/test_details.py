import json

import pytest

from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.store import Corpus
from citewalk.ingest.build.records import DETAILS
from citewalk.ingest.formats import read_files
from citewalk.ingest.importer import import_files
from citewalk.operations.results.papers import records
from tests.support.corpora import import_papers, write_jsonl

LINK = "https://example.org/a.pdf"
PLACE = {"volume": "12", "issue": "3", "pages": "45-67"}
WHOLE = {
    "type": "conference-paper",
    **PLACE,
    "publisher": "ACM",
    "open_access_url": LINK,
    "worldwide_citations": 0,
}
WORK = {"id": "https://openalex.org/W1"}


def without(*names):
    return {name: value for name, value in WHOLE.items() if name not in names}


@pytest.fixture
def batch(tmp_path):
    def read(content):
        (path := tmp_path / "file").write_text(
            content if isinstance(content, str) else json.dumps(content)
        )
        [found] = read_files([path])
        assert not found.broken.count
        return found

    return read


@pytest.fixture
def details(batch):
    return lambda content: [
        {name: value for name, value in row.items() if value is not None}
        for row in batch(content).papers.select(DETAILS).to_pylist()
    ]


def described(folder):
    snapshot = Corpus(folder).open()
    papers = records(snapshot, Sparse.zeros(numbers(range(snapshot.size))))
    return {paper.id: {name: getattr(paper, name) for name in DETAILS} for paper in papers}


SOURCES = {
    "native": ({"id": "a", **WHOLE}, WHOLE),
    "native synonyms": (
        {"id": "a", "Item_Type": "inproceedings", "volume": 12.0, "issue": 3, "first_page": 45}
        | {"last_page": "67", "publisher": " ACM", "oa_url": LINK, "citationCount": "0"},
        WHOLE,
    ),
    "openalex": (
        WORK
        | {"type": "article", "cited_by_count": 0, "open_access": {"oa_url": LINK}}
        | {"biblio": {"volume": "12", "issue": "3", "first_page": "45", "last_page": "67"}}
        | {"primary_location": {"source": {"type": "conference", "host_organization_name": "ACM"}}},
        WHOLE,
    ),
    "openalex of 2022": (
        WORK
        | {"type": "proceedings-article", "host_venue": {"publisher": "ACM"}}
        | {"biblio": {"first_page": "e5", "last_page": "e5"}},
        {"type": "conference-paper", "publisher": "ACM", "pages": "e5"},
    ),
    "semantic scholar": (
        {"paperId": "f", "title": "T", "publicationTypes": ["JournalArticle", "Conference"]}
        | {"journal": {"volume": "12 3", "pages": "\n 45 - 67\n"}, "citationCount": 0}
        | {"openAccessPdf": {"url": LINK}},
        without("publisher"),
    ),
    "semantic scholar on arXiv": (
        {"corpusid": 1, "title": "T", "venue": "arXiv.org", "publicationtypes": ["JournalArticle"]}
        | {"journal": {"name": "ArXiv", "volume": "abs/2101.00001"}},
        {"type": "preprint"},
    ),
    "aminer": (
        {"_id": "f", "title": "T", "doc_type": "Conference", "volume": "12", "issue": "3"}
        | {"page_start": "45", "page_end": "67", "publisher": "ACM", "n_citation": 0},
        without("open_access_url"),
    ),
    "aminer text": ("#*T\n#citation5\n#index1\n", {"worldwide_citations": 5}),
    "table": (
        "Title,Year,Type,Document Type,Volume,Issue,Page start,Page end,Publisher,OA URL,Cited by\n"
        f"T,2001,book,Conference paper,12.0,3,45,67,ACM [crossref:320],{LINK},0\n",
        WHOLE,
    ),
    "table with a short row": ("id,title,volume,pages\na,T,12\n", {"volume": "12"}),
    "tei": (
        "<TEI><teiHeader><fileDesc><sourceDesc><biblStruct><analytic><title>T</title></analytic>"
        "<monogr><title level='m'>Proceedings of CHI</title><imprint><publisher>ACM</publisher>"
        "<biblScope unit='volume'>12</biblScope><biblScope unit='issue'>3</biblScope>"
        "<biblScope unit='page' from='45' to='67'/></imprint></monogr></biblStruct></sourceDesc>"
        "</fileDesc></teiHeader></TEI>",
        without("open_access_url", "worldwide_citations"),
    ),
}


@pytest.mark.parametrize(("content", "expected"), SOURCES.values(), ids=SOURCES)
def test_each_source_gives_its_details(details, content, expected):
    assert details(content) == [expected]


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"primary_location": {"raw_type": "proceedings-article"}}, "conference-paper"),
        ({"type_crossref": "proceedings-article"}, "conference-paper"),
        ({"type_crossref": "posted-content"}, "preprint"),
        ({"type": "review", "primary_location": {"raw_type": "text"}}, "article"),
        ({"type": "erratum", "type_crossref": "proceedings-article"}, "erratum"),
        ({"type": "unheard-of", "type_crossref": "book-chapter"}, "chapter"),
        (
            {"type": "preprint"}
            | {"primary_location": {"raw_type": "journal-article", "source": {"type": "journal"}}},
            "article",
        ),
    ],
)
def test_openalexs_type_is_refined_by_crossrefs(details, fields, kind):
    assert details(WORK | {"type": "article"} | fields) == [{"type": kind}]


@pytest.mark.parametrize(
    ("title", "flagged"),
    [("WITHDRAWN: Moths", True), ("Moths", True), ("Withdrawal notice to “Moths”", False)],
)
def test_a_pulled_work_is_flagged_unless_it_is_a_notice(batch, title, flagged):
    papers = batch(WORK | {"title": title, "is_pulled": True, "is_retracted": False}).papers
    assert papers["retracted"].to_pylist() == [flagged]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Nucl.Phys. B360 (1991) 362-396", {"volume": "360", "pages": "362-396"}),
        ("Phys.Rev.D55:5112,1997; Erratum-ibid.D56:1,1997", {"volume": "55", "pages": "5112"}),
        ("Proceedings of the 3rd Workshop, Trieste 1995", {}),
    ],
)
def test_a_plain_journal_ref_gives_volume_and_pages(details, written, expected):
    [found] = details(f"\\\\\nPaper: hep-th/9201001\nJournal-ref: {written}\n\\\\\nText\n\\\\\n")
    assert found.pop("open_access_url") == "https://arxiv.org/abs/hep-th/9201001"
    assert found == (expected and expected | {"type": "article"})


def test_jats_gives_the_details_of_an_article_and_of_its_references(batch, details):
    place = "<volume>12</volume><issue>3</issue><fpage>45</fpage><lpage>67</lpage>"
    group = "<collab-wrap><collab-name>{}</collab-name><contrib-group><contrib><name><surname>Li"
    group += "</surname></name></contrib></contrib-group></collab-wrap>"
    article = f"""<article article-type="research-article" xmlns:xlink="http://www.w3.org/1999/xlink">
        <front><journal-meta><publisher><publisher-name>ACM</publisher-name></publisher>
        </journal-meta><article-meta><article-id pub-id-type="doi">10.1000/a</article-id>{place}
        <contrib-group><contrib>{group.format("Moth Consortium")}</contrib></contrib-group>
        <permissions><license xlink:href="https://creativecommons.org/licenses/by/4.0/"/>
        </permissions><self-uri xlink:href="a.pdf"/></article-meta></front><back><ref-list>
        <ref><element-citation publication-type="confproc">{place}
        <person-group>{group.format("Bat Group")}</person-group></element-citation></ref>
        <ref><mixed-citation>A. Li, “On moths,” Nature, vol. 12, no. 3, pp. 45--67.
        </mixed-citation></ref></ref-list></back></article>"""
    link = "https://doi.org/10.1000/a"
    assert details(article) == [
        {"type": "article", **PLACE, "publisher": "ACM", "open_access_url": link},
        {"type": "conference-paper", **PLACE},
        PLACE,
    ]
    assert batch(article).papers["authors"].to_pylist() == [["Moth Consortium"], ["Bat Group"], []]


@pytest.mark.parametrize("odd", [{"a": 1}, ["x"], True])
def test_an_odd_detail_never_costs_the_record(details, odd):
    for record in (
        {"id": "a"} | dict.fromkeys(DETAILS, odd),
        WORK
        | dict.fromkeys(("biblio", "open_access", "cited_by_count", "type_crossref"), odd)
        | {"primary_location": {"raw_type": odd, "source": {"publisher": odd}}},
        {"corpusid": 1, "title": "T", "citationcount": odd, "publicationtypes": odd}
        | {"journal": {"volume": odd}},
        {"_id": "f", "title": "T", "volume": odd, "doc_type": odd, "n_citation": odd},
    ):
        assert details(record) == [{}]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("open_access_url", it) for it in ("javascript:alert(1)", "//example.org", "https://")),
        *(("worldwide_citations", it) for it in ("many", -5, 2**40, 1.5, "1.000")),
        *(("volume", it) for it in ("x" * 200, "#DIV/0!", "1.2E+01")),
    ],
)
def test_an_unreadable_detail_is_named_and_left_empty(batch, name, value):
    found = batch({"id": "a", name: value})
    assert found.papers[name].to_pylist() == [None]
    assert f"file line 1: cannot read the {name} " in found.unreadable.examples[0]


def test_details_outlast_merging_and_appending(tmp_path):
    entry = {"doi": "10.1000/c", "cited_only": True}
    contents = {
        "own.jsonl": [
            {"id": "a", "doi": "10.1/a", "volume": "12", "pages": "45\u201367"},
            {"id": "bare"},
            {"id": "e1", "volume": "1", **entry},
            {"id": "e2", "volume": "2", "type": "book", **entry},
            {"id": "e3", "volume": "2", **entry},
        ],
        "aminer": [
            {"_id": "f", "title": "T", "doi": "10.1/a", "doc_type": "Conference", "volume": "99"}
            | {"issue": "3", "publisher": "ACM", "n_citation": 7}
        ],
        "s2": [{"corpusid": 1, "title": "T", "externalids": {"DOI": "10.1/A"}, "citationcount": 0}],
        "abstracts": [{"corpusid": 1, "openaccessinfo": {"url": LINK}}],
    }
    files = [write_jsonl(tmp_path / name, lines) for name, lines in contents.items()]
    for number, file in enumerate(files):
        report = import_files(Corpus(tmp_path / "parts"), [file], append=number > 0)
    assert report.snapshot == import_files(Corpus(tmp_path / "whole"), files).snapshot
    empty = dict.fromkeys(DETAILS, "") | {"worldwide_citations": None}
    assert described(tmp_path / "parts") == {
        "a": WHOLE,
        "bare": empty,
        "doi:10.1000/c": empty | {"type": "book", "volume": "2"},
    }


def test_appending_a_fuller_copy_of_a_dump_adds_its_details(tmp_path):
    import_papers(tmp_path / "corpus", [WORK])
    import_papers(tmp_path / "corpus", [WORK | {"cited_by_count": 4}], append=True)
    assert described(tmp_path / "corpus")["W1"]["worldwide_citations"] == 4


def test_real_openalex_records_are_whole(reference_data, tmp_path):
    files = sorted(reference_data.glob("reviews/*/works.jsonl.gz"))
    assert not import_files(Corpus(tmp_path), files).skipped["broken_lines"].count
    papers = described(tmp_path).values()
    assert sum(it["type"] == "conference-paper" for it in papers) == 26
    assert all(it["type"] and it["worldwide_citations"] is not None for it in papers)
    assert sum(bool(it["volume"] and it["pages"] and it["publisher"]) for it in papers) > 2500
