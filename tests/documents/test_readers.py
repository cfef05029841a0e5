"""Every work and person here is made up."""

import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers import parse_bibliography, read_bibliography

DOI = "10.1000/walk_1"
RIS = "TY  - JOUR\nTI  - Walks on\n  graphs\nAU  - Döe, Jane\nPY  - 2001///\nDO  - {doi}\nER  - \n"
FILES = {
    "bibtex": '@Article{{a,\n Title = "Walks on {{g}}raphs",\n author = {{D{{\\"o}}e, Jane and '
    "others}},\n date = {{2001-05}}, doi = {{{doi}}}}}\n",
    "ris": RIS,
    "medline": "PMID- 7\nDP  - 2001 May\nTI  - Walks on\n      graphs.\nFAU - Döe, Jane\n"
    "AU  - Döe J\nEIN - J. 2002. doi: 10.1000/erratum\nAID - {doi} [doi]\nPMC - PMC1\n\n",
    "wos": "PT J\nAU Döe, J\nAF Döe, Jane\nTI Walks on\n   graphs\nZZ new\n"
    "CR Roe, DOI 10.1000/cited\nPY 2001\nDI {doi}\nER\n\n",
    "endnote": "%0 Journal Article\n%T Walks on graphs\n%A Döe, Jane\n%D 2001\n%R {doi}\n\n",
    "csl": '{{"title": "Walks on <i>graphs</i>", "author": [{{"family": "Döe", "given": "Jane"}}],'
    ' "issued": {{"date-parts": [[2001, 5]]}}, "DOI": "{doi}"}}\n',
    "csv": 'TITLE;Authors;Year;DOI\nWalks on graphs;"Döe, Jane";2001;{doi}\n;;;\n',
    "wos-table": "PT\tAF\tTI\tPY\tDI\t\nJ\tDöe, Jane\tWalks on graphs\t2001\t{doi}\t\n",
    "biber": "\\entry{{a}}{{article}}{{}}\n\\name{{author}}{{1}}{{}}{{{{{{family={{Döe}},"
    "given={{Jane}}}}}}}}\n\\field{{title}}{{Walks on graphs}}\n\\field{{year}}{{2001}}\n"
    "\\verb{{doi}}\n\\verb {doi}\n\\endverb\n\\endentry\n",
}


def parse(text):
    return parse_bibliography(text.encode(), "refs")


def entries(text):
    found = parse(text)
    assert found.problems == []
    return found.entries


def zipped(name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(name, "a")
    return content.getvalue()


def bibtex(fields):
    (entry,) = entries(f"@article{{key, {fields}, author = {{Doe, Jane}}}}")
    return entry


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n"), ("\n", "\r")])
def test_each_format_is_known_by_its_content(kind, start, ending):
    text = FILES[kind].format(doi=DOI) + FILES[kind].format(doi="10.1000/B")
    first, second = entries(start + text.strip("\n").replace("\n", ending))
    assert (first.title, first.authors, first.year) == ("Walks on graphs", ["Döe, Jane"], 2001)
    assert (first.doi, second.doi, first.retracted) == (DOI, "10.1000/b", False)
    assert first.line < second.line


@pytest.mark.parametrize(
    "text",
    [
        "@inproceedings{a, title={T}, volume=12, number=3, pages={45 -- 67}, publisher={Q{\\&}S}}",
        "TY  - CPAPER\nTI  - T\nVL  - 12\nIS  - 3\nSP  - 45\nEP  - 67\nPB  - Q&S\nER  - \n",
        "TY  - CONF\nTI  - T\nVL  - 12\nIS  - 3\nSP  - 45\u201367\nEP  - 67\nPB  - Q&S\n",
        "PT C\nTI T\nDT Proceedings Paper\nPU Q&S\nVL 12\nIS 3\nBP 45\nEP 67\nER\n",
        "%0 Conference Proceedings\n%T T\n%V 12\n%N 3\n%P 45-67\n%I Q&S\n",
        '{"type": "paper-conference", "title": "T", "volume": 12, "issue": "3", "page": "45-67",'
        ' "publisher": "Q&amp;S"}',
        "Title,Document Type,Volume,Issue,Page start,Page end,Publisher\n"
        "T,Conference Paper,12,3,45,67,Q&S\n",
    ],
)
def test_publication_details(text):
    (it,) = entries(text)
    details = (it.type, it.volume, it.issue, it.pages, it.publisher)
    assert details == ("conference-paper", "12", "3", "45-67", "Q&S")


def test_medline_details_and_details_that_are_something_else():
    (it,) = entries("PMID- 7\nTI  - T\nVI  - 12\nIP  - 3\nPG  - 45-67\nPT  - Journal Article\n")
    assert (it.type, it.volume, it.issue, it.pages) == ("article", "12", "3", "45-67")
    assert bibtex("journal = {CoRR}, volume = {abs/2101.00001}").volume == ""
    assert bibtex("pages = {n/a--n/a}").pages == ""
    assert bibtex(r"howpublished = {\url{example.org}}").venue == ""


def test_real_exports_give_their_counts(reference_data):
    folder = reference_data / "formats"
    for name, count in json.loads((folder / "record-counts.json").read_text()).items():
        found = read_bibliography(folder / name)
        assert (len(found.entries), found.problems) == (count, []), name
        assert all(entry.title and entry.authors and entry.year for entry in found.entries), name


@pytest.mark.parametrize(
    ("fields", "doi"),
    [
        ("doi = {https://doi.org/10.1000/WALK_1}", DOI),
        (r"doi = {10.1000/walk\_1}", DOI),
        (r"doi = {10.1000/walk{\textunderscore}1}", DOI),
        ("doi = {10.1000/walk_1,}", DOI),
        ("doi = {10.1000/walk_1,10.1000/next}", DOI),
        ("doi = {10.1000/a,b(2)}", "10.1000/a,b(2)"),
        (r"note = {Publisher: X, DOI: 10.1000/walk\_1.}", DOI),
        (r"howpublished = {\url{https://doi.org/10.1000/walk_1}}", DOI),
        ("url = {https://example.org/doi/10.1000%2Fwalk_1/full?from=x}", DOI),
        ("note = {doi:10.1000/data5}", "10.1000/data5"),
        ("note = {Erratum: doi:10.1000/other}", ""),
        ("note = {Erratum in:\nDOI: 10.1000/other}", ""),
        ("note = {Cited By: 2; References: Roe, 10.1000/other}", ""),
        ("abstract = {We extend 10.1000/other}", ""),
        ("title = {No identifier}", ""),
    ],
)
def test_only_the_works_own_doi_is_taken(fields, doi):
    assert bibtex(fields).doi == doi


@pytest.mark.parametrize(
    ("fields", "arxiv", "pmid"),
    [
        ("eprint = {hep-th/9901001v2}, archivePrefix = {arXiv}", "hep-th/9901001", ""),
        ("journal = {arXiv preprint arXiv:2101.00001}", "2101.00001", ""),
        ("journal = {CoRR}, volume = {abs/2101.00001}", "2101.00001", ""),
        ("doi = {10.48550/arXiv.2101.00001}", "2101.00001", ""),
        ("url = {https://arxiv.org/pdf/2101.00001v3.pdf}", "2101.00001", ""),
        ("eprint = {123}, eprinttype = {pmid}", "", "123"),
        ("note = {PMID: 123}", "", "123"),
        ("url = {https://pubmed.ncbi.nlm.nih.gov/123/}", "", "123"),
        ("eprint = {123}, eprinttype = {jstor}, volume = 12, note = {7}", "", ""),
    ],
)
def test_arxiv_ids_and_pmids(fields, arxiv, pmid):
    entry = bibtex(fields)
    assert (entry.arxiv, entry.pmid) == (arxiv, pmid)


@pytest.mark.parametrize(
    ("source", "title"),
    [
        (r"M{\"u}ller's {BERT} and $N=2$", "Müller's BERT and $N=2$"),
        (r"Erd\H{o}s, \c Ca\u{g}, Mart\'{\i}n, Gro\ss e", "Erdős, Çağ, Martín, Große"),
        (r"\emph{E.~coli} \& 5\% --- {$\{x^{2}\}$}", "E. coli & 5% — $\\{x^{2}\\}$"),
    ],
)
def test_tex_becomes_unicode_and_maths_stays(source, title):
    assert bibtex(f"title = {{{source}}}").title == title


def test_a_heap_of_accents_does_not_crowd_out_the_title():
    heap = r"\'\." * 5_000
    assert bibtex(f"title = {{{heap}a walk}}").title.endswith(" walk")


def test_untidy_bibtex_loses_nothing():
    found = entries("""@String{j = "Journal of"}
@comment{jabref-meta: grouping:
0 AllEntriesGroup:;}
% @article{disabled, title = {Gone}}
@article{same, title = {One}, title = {Repeated}, journal = J # { Walks}}
@article{same, title = {Two}, % why
  year = 1999 % really
}
@incollection
{key with spaces, title = {Three}, crossref = {BOOK}}
@book(book, title = {Collected}, year = 2005, doi = {10.1000/book})
""")
    assert [(e.key, e.line, e.title, e.year, e.venue, e.doi) for e in found] == [
        ("same", 5, "One", None, "Journal of Walks", ""),
        ("same", 6, "Two", 1999, "", ""),
        ("key with spaces", 9, "Three", 2005, "Collected", ""),
        ("book", 11, "Collected", 2005, "", "10.1000/book"),
    ]


@pytest.mark.parametrize(
    "broken",
    [
        "@article{bad, title = {Unclosed, year = 2000}",
        "@article{bad, title = {No comma} year = {2000}}",
        "@article{bad, publisher = {No comma} title = {Lost}, author = {Doe}}",
        "article{bad, title = {No at sign}}",
        "@article{bad}",
    ],
)
def test_a_broken_bibtex_entry_is_named_with_its_line(broken, capsys):
    good = "@article{good, title = {Fine}}\n" * 100
    found = parse(f"{good}{broken}\n{good}")
    assert len(found.entries) == 200
    assert [problem.split(":")[0] for problem in found.problems] == ["line 101"]
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "text",
    [
        '[\n {"title": "A"},\n {"title": "B" "year": 1},\n {"title": "C"}\n]',
        '[\n {"title": "A"},\n 7,\n {"title": "C"}\n]',
        'title,year\nA,1\n"B,2\n"C",3\n',
        "title,year\nA,1\nB, and more,2\nC,3\n",
        "TY  - JOUR\nTI  - A\nTY  - JOUR\nTY  - JOUR\nTI  - C",
    ],
)
def test_a_broken_record_spares_the_rest(text):
    found = parse(text)
    assert [entry.title for entry in found.entries] == ["A", "C"]
    assert [problem.split(":")[0] for problem in found.problems] == ["line 3"]


def test_ris_without_a_final_er_or_a_type():
    assert [e.title for e in entries("TY  - JOUR\nTI  - A\nER  -\nTI  - B")] == ["A", "B"]


@pytest.mark.parametrize(
    ("text", "retracted"),
    [
        ("PMID- 1\nTI  - Walks\nPT  - Retracted Publication\n", True),
        ("PMID- 1\nTI  - Walks\nPT  - Retraction of Publication\nROF - J. 2000\n", False),
        ("PMID- 1\nTI  - Walks\nPT  - Published Erratum\n", False),
        ("PT J\nTI Walks\nDT Article; Retracted Publication\nER\n", True),
        ("PT J\nTI Walks (Retracted article. See vol. 2, pg. 3, 2001)\nER\n", True),
        ("PT J\nTI Walks\nDT Retraction\nER\n", False),
        ("@article{a, title = {{RETRACTED ARTICLE}: Walks}}", True),
        ("Title,Document Type\nWalks,Retracted\n", True),
    ],
)
def test_retractions(text, retracted):
    assert [(e.title, e.retracted) for e in entries(text)] == [("Walks", retracted)]


@pytest.mark.parametrize("title", ["Retraction: Walks", "Retracted papers live on", "Erratum: A"])
def test_a_notice_is_not_retracted(title):
    assert not bibtex(f"title = {{{title}}}").retracted


def test_a_table_as_a_spreadsheet_saves_it():
    (entry,) = entries(
        "My reading\n\n Article Title \tAUTHORS\tPubMed ID\tExtra\tReferences\n\n"
        "Walks\tDoe J.A., van Roe R.\t12,345,678\tarXiv: 2101.00001\t10.1000/cited\n"
    )
    assert (entry.line, entry.authors) == (5, ["Doe, J.A.", "van Roe, R."])
    assert (entry.pmid, entry.arxiv, entry.doi) == ("12345678", "2101.00001", "")


def test_scopus_rows_may_be_longer_than_their_header():
    (entry,) = entries("Title,Funding Text 1,References,PubMed ID,EID\nWalks,a,b,c,77,2-s2.0-1\n")
    assert (entry.key, entry.pmid) == ("2-s2.0-1", "77")


def test_plain_lists():
    found = entries(
        "# To read\n- https://doi.org/10.1000/A\n2. arXiv: 2101.00001v2\nPMID: 123\nW42\n"
        "hep-th/9901001\n10.1000/b, 10.1000/c\n* The 2008 crisis\n"
        "[3] Doe, J. (2001). A comment on data. Journal, 1, 2. https://doi.org/10.1000/d\n"
        "Doe J, Roe RB. Walks on large graphs. J Walks. 2003;1:2-3. PMID: 9\n"
    )
    assert [(e.id, e.doi or e.arxiv or e.pmid, e.title, e.year) for e in found] == [
        ("https://doi.org/10.1000/A", "10.1000/a", "", None),
        ("", "2101.00001", "", None),
        ("", "123", "", None),
        ("W42", "", "W42", None),
        ("hep-th/9901001", "hep-th/9901001", "", None),
        ("10.1000/b", "10.1000/b", "", None),
        ("10.1000/c", "10.1000/c", "", None),
        ("", "", "The 2008 crisis", None),
        ("", "10.1000/d", "A comment on data", 2001),
        ("", "9", "Walks on large graphs", 2003),
    ]
    assert found[-2].text.startswith("Doe, J. (2001).")


def test_thebibliography():
    first, second = entries(r"""\begin{thebibliography}{9}
\bibitem[{Doe(2001)}]{doe} J.~D{\"o}e.
\newblock Walks on {G}raphs.
\newblock {\em Journal}, 1:2, 2001. \doi{10.1000/a}.
% \bibitem{gone} Nobody.
\bibitem{roe} R. Roe, Nucl. Walks B1 (1999) 2, hep-th/9901001.
\end{thebibliography}""")
    assert (first.key, first.title, first.year) == ("doe", "Walks on Graphs", 2001)
    assert (first.doi, second.line, second.arxiv) == ("10.1000/a", 6, "hep-th/9901001")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7", "a PDF"),
        pytest.param(zipped("word/document.xml"), r"end in \.docx", id="docx"),
        pytest.param(zipped("xl/workbook.xml"), "spreadsheet", id="xlsx"),
        pytest.param(zipped("refs.bib"), "zip archive", id="zip"),
        pytest.param(gzip.compress(b"a"), "gzip", id="gzip"),
        (rb"{\rtf1 Walks}", "RTF"),
        (b"SQLite format 3\0", "database"),
        (b"\n<!DOCTYPE html>", "web page"),
        ("TY  - JOUR".encode("utf-16-le"), "NUL"),
        (b"Name,Jahr\nWalks,2001\n", "no column named Title"),
        (b"\\documentclass{article}", "LaTeX draft"),
    ],
)
def test_other_files_are_named(content, message):
    with pytest.raises(InvalidInputError, match=f"^refs .*{message}"):
        parse_bibliography(content, "refs")


@pytest.mark.parametrize("start", ["%PDFs are in papers/\n", "BM25 and others\n", "MZ twins\n"])
def test_text_that_starts_like_a_binary_file_is_read(start):
    assert [it.title for it in entries(start + "@book{a, title = {Walks}}")] == ["Walks"]


def test_half_a_surrogate_pair_does_not_reach_an_id():
    assert entries(r'["a\ud800"]')[0].id == "a?"


def test_missing_and_empty_files(tmp_path):
    with pytest.raises(InvalidInputError, match="No such file"):
        read_bibliography(tmp_path / "none.bib")
    assert parse("").problems == ["The file has no entries."]


def test_limits(monkeypatch):
    entry = bibtex(f"title = {{{'x' * 9000}}}, author = {{{' and '.join(['A B'] * 500)}}}")
    assert (len(entry.title), len(entry.authors)) == (limits.FIELD_CHARACTERS, limits.ENTRY_AUTHORS)
    monkeypatch.setattr(limits, "ENTRIES", 2)
    with pytest.raises(InvalidInputError, match="over 2 entries"):
        parse("a\nb\nc\n")
    monkeypatch.setattr(limits, "BIBLIOGRAPHY_BYTES", 5)
    with pytest.raises(InvalidInputError, match="larger than"):
        parse("a" * 6)


@pytest.mark.timeout(20)
@pytest.mark.parametrize(
    "text",
    [
        "@a{k, title = {" + "{" * 30_000 + "x" + "}" * 30_000 + "}}",
        "@a{k, title = " + "{" * 50_000,
        '@string{a = "xx"}\n' + "@string{a = a # a}\n" * 100 + "@a{k, title = a}",
        "[" * 100_000,
        "TY  - JOUR\nTI  - x\n" + "y\n" * 100_000,
        "\\bibitem{a}" + "\\bibinfo{title}{" * 10_000,
    ],
    ids=["deep", "unclosed", "doubling", "json", "wrapped", "bbl"],
)
def test_awkward_input_is_quick(text):
    found = parse(text)
    assert len(found.entries) + len(found.problems) == 1


@seed(1)
@given(st.sampled_from(list(FILES.values())), st.data())
def test_damage_never_crashes(template, data):
    text = template.format(doi=DOI) * 2
    for _ in range(4):
        cut = data.draw(st.integers(0, len(text)))
        text = text[:cut] + data.draw(st.text('{}"\\\n\t,=@%[ ', max_size=3)) + text[cut + 2 :]
    try:
        parse(text)
    except InvalidInputError as error:
        message = str(error)
    else:
        return
    assert message.startswith("refs ")
