"""Identifiers as people paste them, read alike from a list, a .bib field and a typed seed."""

import json

import pytest

from citewalk.corpus.lookup import find_papers
from citewalk.corpus.store import Corpus
from citewalk.documents.bibliography.readers import parse_bibliography
from citewalk.ingest.importer import import_files
from citewalk.text.identifiers import find_arxiv, find_doi, find_old_arxiv, find_pmid, is_link

SICI = "10.1002/(sici)1097-4571(199210)43:9<628::aid-asi5>3.0.co;2-#"
WRITTEN = {
    SICI: [
        *(
            SICI.upper().replace("<", less).replace(">", greater).replace("#", last)
            for less, greater, last in [
                ("<", ">", "#"),
                ("$<$", "$>$", r"\#"),
                (r"{\textless}", r"{\textgreater}", r"{\#}"),
                (r"\textless{}", r"\textgreater{}", "#"),
                ("&lt;", "&gt;", "#"),
                ("&amp;lt;", "&#62;", "#"),
                (r"\%3C", "%253E", "%23"),
            ]
        ),
        f"https://onlinelibrary.wiley.com/doi/{SICI}/abstract",
    ],
    "10.1234/a-1_b": [
        "10.1234/a\u20101\u200b_b",
        r"10.1234/A-1{\_}B",
        r"10.1234/a-1{\textunderscore}b",
        "10.1234/a-1_b/full",
        "https://pub.example/doi/10.1234/a-1_b/abstract;jsessionid=1A",
        "https://pub.example/content/pdf/10.1234%2Fa-1_b.pdf?pdf=button",
        "https://pub.example/doi/10.1234/a-1_b/full/html#notes",
        "https://pub.example/file?id=10.1234/a-1_b&type=printable",
        "https://doi-org.proxy.example.edu/10.1234/a-1_b/",
        "https://proxy.example.edu/login?url=https%3A%2F%2Fdoi.org%2F10.1234%2Fa-1_b",
        "https://direct.mit.edu/qss/article/doi/10.1234/a-1_b/15563/A-title",
    ],
    "10.1093/graphs/giz053": [
        "https://academic.oup.com/graphs/article/doi/10.1093/graphs/giz053/5506490",
        "https://academic.oup.com/g/advance-article-pdf/doi/10.1093/graphs/giz053/28698071/g.pdf",
    ],
    "10.1101/062109": [
        "10.1101/062109v2",
        "https://www.biorxiv.org/content/10.1101/062109v2.full.pdf+html",
        "http://biorxiv.org/content/early/2016/07/05/062109.abstract",
    ],
    "10.1038/520429a": [
        "https://www-nature-com.proxy.example.edu/articles/520429a.pdf",
        "http://www.nature.com/nature/journal/v520/n7548/full/520429a.html",
    ],
    "10.1038/s41586-020-2649-2": ["nature.com/articles/s41586-020-2649-2?from=mail"],
    "10.7554/elife.00013": ["https://elifesciences.org/articles/00013v1#abstract"],
    "10.1103/physrevlett.1.2": ["https://journals.aps.org/prl/abstract/10.1103/PhysRevLett.1.2"],
}
LIKELY = {
    "10.1038/sdata.2016.18": ["https://www.nature.com/articles/sdata201618"],
    "10.18653/v1/n18-3011": ["https://www.aclweb.org/anthology/N18-3011.pdf"],
    "10.18653/v1/2020.acl-main.207": ["https://aclanthology.org/2020.acl-main.207/"],
    "10.2307/2095101": ["https://www.jstor.org/stable/2095101?seq=1"],
    "10.2139/ssrn.123": ["https://papers.ssrn.com/sol3/papers.cfm?abstract_id=123"],
    "10.5281/zenodo.10052": ["https://zenodo.org/records/10052"],
    "10.1016/s0048-7333(96)00917-1": [
        "https://www.sciencedirect.com/science/article/abs/pii/S0048733396009171?via%3Dihub"
    ],
    "10.48550/arxiv.cs/0606079": ["cs/0606079", "arXiv:cs.DL/0606079v2"],
}
OTHER_WORKS = [
    "10.1234/a-1_b_8",
    "10.1234/a-1_b.g001",
    "https://pub.example/chapter/10.1234/a-1_b/2",
    "https://doi.org/10.1093/graphs/giz053/5506490",
    "https://doi.org/10.7554/eLife.00013.003",
    "https://www.nature.com/articles/520429a/figures/1",
    "https://human-nature.com/articles/520429a",
    "https://www.jstor.org/stable/2095101.12",
    "https://pub.example/articles/00013",
]


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("identifiers")
    papers = [{"id": f"p{n}", "doi": doi} for n, doi in enumerate(WRITTEN | LIKELY)]
    papers += [{"id": "new", "arxiv": "1203.4745"}, {"id": "arXiv:cs/0101001"}]
    lines = (json.dumps(paper | {"title": paper["id"], "year": 2020}) for paper in papers)
    (folder / "papers.jsonl").write_text("\n".join(lines))
    import_files(corpus := Corpus(folder / "corpus"), [folder / "papers.jsonl"])
    return corpus.open()


def forms(table):
    return [(doi, text) for doi, texts in table.items() for text in texts]


@pytest.mark.parametrize(("doi", "text"), forms(WRITTEN))
def test_a_doi_is_read_from_any_place(doi, text):
    assert find_doi(text) == find_doi(f"Moss (1973). Links ({text}).") == doi
    for content in (text, f"@misc{{a, doi={{{text}}}}}", f"@misc{{a, url={{{text}}}}}"):
        assert [it.doi for it in parse_bibliography(content.encode(), "").entries] == [doi], content


def test_a_typed_identifier_finds_its_paper(snapshot):
    for doi, text in forms(WRITTEN | LIKELY):
        assert find_papers(snapshot, [text]) == find_papers(snapshot, [doi]) != [None], text


def test_a_doi_that_is_only_likely_is_looked_up_but_not_kept(snapshot):
    for doi, link in forms(LIKELY)[:-2]:
        [entry] = parse_bibliography(f"@misc{{a, url={{{link}}}}}".encode(), "").entries
        assert not entry.doi
        assert find_papers(snapshot, [entry.id]) == find_papers(snapshot, [doi])


def test_no_doi_is_trimmed_into_another(snapshot):
    assert find_papers(snapshot, OTHER_WORKS) == [None] * len(OTHER_WORKS)


def test_an_arxiv_id_and_its_doi_name_one_paper(snapshot):
    typed = find_papers(snapshot, ["https://doi.org/10.48550/arXiv.1203.4745", "cs/0101001v1"])
    assert typed == find_papers(snapshot, ["new", "arXiv:cs/0101001"])


@pytest.mark.parametrize(
    ("text", "arxiv"),
    [
        ("math.GT/0309136", "math/0309136"),
        ("arXiv:cond-mat.stat-mech/0106096v1", "cond-mat/0106096"),
        ("arXiv preprint q-bio/0401001", "q-bio/0401001"),
        ("hep\u2010th/9711200", "hep-th/9711200"),
        ("http://xxx.lanl.gov/pdf/cs/0606079", "cs/0606079"),
        ("https://arxiv-org.proxy.example.edu/html/2401.01234v2", "2401.01234"),
        ("1203.4745v1.pdf", "1203.4745"),
        ("stable/1234567", None),
        ("cs/06060791", None),
    ],
)
def test_arxiv_ids(text, arxiv):
    assert find_arxiv(text) == arxiv


def test_other_forms():
    assert find_old_arxiv("A. Moss, Links, cs/0606079 (2006).") == "cs/0606079"
    assert find_doi(SICI.replace("<", "< ").replace("::", ":: ").replace("co;", " CO; ")) == SICI
    assert find_pmid("https://pubmed-ncbi-nlm-nih-gov.proxy.example.edu/123/") == "123"
    assert is_link("example.org/a")
    assert not any(map(is_link, ["10.1234/a", "TCP/IP", "https://example.org is down"]))
