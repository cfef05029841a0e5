"""Sound inputs to start from, beyond those of the readers' own tests. All are made up."""

import io
import json
import tarfile
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq

from tests.documents import test_manuscripts, test_readers
from tests.ingest.test_dumps import ABS, FULL_WORK, TABLE, lines
from tests.ingest.test_fulltext import jats
from tests.support.literature import context

BIBTEX = r"""@string{j = "J. Moths"} @preamble{"x"} @comment{y}
@inproceedings{a, title = {On $\alpha$ \emph{b}}, crossref = {b}, journal = j # " B", % note
  url = {https://x.org/10.1000%2Fa/full}, note = {PMID: 7; Erratum: doi:10.1000/b},
  eprint = {hep-th/9901001v2}, author = {van Dam, Jr., A. and {The Team}}, abstract = {c, d}}
@book(b, title = "Bats &amp; <i>owls</i> (Retracted)", year = 2001)
"""
TYPESET = r"""\begin{thebibliography}{9}
\bibitem[Li(2001)]{a} A.~Li and B.~Wu. \newblock Moths hear. \newblock \href{http://x}{J}, 2001.
\bibitem{b} \bibinfo{title}{Bats}, \Eprint{arXiv:2101.00001}
\end{thebibliography}
"""
LISTED = """[1] Li A, Wu B. Moths that hear bats. J Moths. 2001;5:1-9. doi:10.1000/a
2. Li, A., & Wu, B. (2001). Moths that hear bats. Nature, 5, 1.
- A. Li and B. Wu, "Moths that hear bats," in Proc. X, 2001, hep-th/9901001.
10.1000/a, arXiv:2101.00001v2; PMID:12345
"""
BIBLIOGRAPHIES = [
    *(it.format(doi="10.1000/a") * 2 for it in test_readers.FILES.values()),
    *(BIBTEX, TYPESET, LISTED),
    '{"items": [\n "10.1000/a",\n {"id": 1, "title": ["T"], "note": "Citewalk ID: p1"}\n]}',
    "Key,Item Type,Author,Title,PMID,References,EID\nk,a,Li A.; Wu (12345),T,1.2E+1,r,2-s2.0-1\n",
]


def draft(suffix, *more):
    whole = test_manuscripts.SAMPLES[suffix][0]
    parts = [*test_manuscripts.HIDDEN[suffix], *test_manuscripts.SHOWN[suffix]]
    prose = "Li et al. (2001) and Wu [3, 5-7] say (see Li, 2001; Wu & Fox, 2002a) so [?]. Far."
    return [whole, "\n\n".join(parts).replace("HERE", "[?]"), prose, *more]


LATEX = draft(".tex", r"\input{part} \cites(a)[b]{a}{b} \bibliography{refs,none}", TYPESET)
MARKDOWN = draft(".md", "---\nbibliography: [refs.bib, 'b']\n---\n@{a} [-@b] ![a](b){#c} <b>")
MARKDOWN += [
    "---\nformat: {pdf: {bibliography: &a b}}\nmetadata-files: [a]\nreferences:\n- id: a\n---",
    "{{< include a.qmd >}} @fig-a\n\n(@b) c\n\n```{r, child=c('a.Rmd')}\n#| child: [b]\n```\n",
]
LATEX += [
    "% !TEX root = part\n\\subimport{./}{part} \\includeonly{a}\\include{b} \\volcite{1}{a}",
    "\\def\\a{\\input{#1}}\\a \\begin{filecontents}{a.bib}\n@a{b}\\end{filecontents}\\putbib[a]",
]
SWEAVE = ["<<a, child='part.tex'>>=\nknit_child(b)\n@\n\\Sexpr{c} [?]\n% begin.rcode\n% d", *LATEX]
TYPST = draft(
    ".typ",
    '#import "a.typ": b\n#include "/c.typ"\n#let d = "a.bib"\n#bibliography((d, `e`), full: true)',
    '#set document(title: "A")\n#heading(level: 2)[B] <c> @c[@d] #quote(attribution: <e>)[f]',
)
PLAIN = draft(".txt", f"Title\n=====\nAbstract: a $b$ \\(c\\)\n\n1. References\n{LISTED}")

ABSTRACT = ABS.format(date="Mon, 3 Jan 2000 10:00:00 GMT")
S2_PAPER = {
    "paperId": "ab",
    "externalIds": {"DOI": "10.1/a", "ArXiv": "2101.00001", "PubMed": "7"},
    "title": "Moths",
    "authors": [{"authorId": "1", "name": "A Li"}],
    "publicationDate": "2001-05-03",
    "updated": "2020-01-01T00:00:00Z",
    "references": [{"corpusId": 2, "year": 1999}],
}
DUMPS = [
    lines(FULL_WORK, FULL_WORK),
    json.dumps({"meta": {}, "results": [FULL_WORK]}, indent=1),
    lines(S2_PAPER, {"citingcorpusid": 1, "citedcorpusid": 2, "contexts": ["As Li et al. [3]."]}),
    '[{"_id": "5a", "title": "A \\"b\\"", "year": NumberInt(2014), "venue": {"raw": "V"}},\n'
    ' {"id": 7, "fos": [{"name": "F"}], "indexed_abstract": {"InvertedIndex": {"a": [0]}}}]',
    "#*One\n#@A Li, Jr.,B Wu\n#t2001\n#cV\n#index1\n#%2\n#!Some\nwords\n\n#*Two\n#index2\n",
    "# hep-th\n1001\t9711200\n119711200\t1997-11-27\n",
    *(ABSTRACT, ABS.format(date="Mon Jan 3 10:00 2000"), TABLE),
    "work_id,deleted_date\nhttps://openalex.org/W1,2026-08-14\n",
    "merge_date,id,merge_into_id\n2023-01-02,W1,W2\n2023-01-02,A1,A2\n",
    "title,year,type,volume,pages,oa_url,cited by\nT,2001,Article,1.0,pp. 3--7,http://a/b c,12\n",
    "citing\tcited\tcreation\nomid:br/1 doi:10.1/A\t2.0\t2001-05\n",
    "id,title,author,date,venue,refs,retracted\n"
    '1,<i>T</i> &#38;,"Li, A. [orcid:1 omid:ra/2]; Wu",3 May 2001,V [issn:1],"[\'a\', 2]",no\n',
]

TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt>
<title>On bats</title></titleStmt><sourceDesc><biblStruct><analytic><author><persName>
<forename>A</forename><surname>Li</surname></persName></author></analytic><date when="2020-03-04"/>
</biblStruct></sourceDesc></fileDesc></teiHeader><text><body><div><p><s>As Li
<ref type="bibr" target="#b0">(1999)</ref> says.</s></p></div></body><back><listBibl>
<biblStruct xml:id="b0"><monogr><title level="m">Bats</title></monogr><idno type="DOI">10.1000/B
</idno><note type="raw_reference">Li A. Bats.</note></biblStruct></listBibl></back></text></TEI>"""
ARTICLE = jats("As Smith et al. ({r1|2001}) say. Moths fly [{r2|2}-{r4|4}].{r5 r6|} Far.")
UNARXIVE = {
    "paper_id": "hep-th9901001",
    "metadata": {
        "title": "On strings",
        "authors_parsed": [["Li", "Na", ""]],
        "versions": [{"created": "Mon, 4 Jan 1999 10:00:00 GMT"}],
    },
    "body_text": [{"section": "A", "text": "They {{formula:f}} bend, says Wu {{cite:a}}. Far."}],
    "bib_entries": {"a": {"bib_entry_raw": "T. Wu, Phys. 5 (1990)", "ids": {"pubmed_id": 7}}},
}
FULL_TEXTS = [
    ARTICLE,
    '<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE a SYSTEM "a.dtd" [<!ENTITY e "&#38;b">]>\n'
    f"<pmc-articleset><!-- c -->{jats('&e; &alpha; <![CDATA[d]]>', entries='<ref>A</ref>')}\n"
    f"{jats(entries='')}</pmc-articleset>",
    TEI,
    lines(UNARXIVE, UNARXIVE),
]

PAPER = {"id": "a", "title": "T", "year": 2001, "date": "2001-05-03", "references": ["b"]}
NATIVE = [
    lines(PAPER, {"id": "b", "authors": ["A Li"], "doi": "10.1/b", "retracted": False}),
    lines({"ID": 1, "year": "2001.0", "date": "May 2001", "keywords": [1], "cited_only": "no"}),
    lines(PAPER | {"keywords": "a; b", "volume": 1, "first_page": "3", "oa_url": "https://a/b"}),
]
CONTEXTS = [lines(context("a", "b", "One", "Two", "three", "Four"), {"Citing": 1, "start": "0"})]
QUERIES = [
    lines({"query": "a", "seeds": ["b", 1], "hidden": ["c"]}),
    lines({"Seeds": ["a"], "weights": {"a": 2}, "k": 5, "bibliographies": [{"entries": [{}]}]}),
]
TEXTS = [r"Stra\ss e \'{e} $\varepsilon$ <i>AdS₅</i> &#x3b1; &eacute; &amp; C++ 蛾 ﬁt--it's ς_1"]


def archives():
    """Uncompressed, so that a changed byte reaches the reader."""
    row = FULL_WORK | {"abstract_inverted_index": '{"a": [0]}'}
    papers = {"ID": [1], "title": ["One"], "authors": [["Li, A"]], "date": [date(2001, 5, 3)]}
    for table in (pa.Table.from_pylist([row]), pa.table(papers), pa.table({"src": [1], "to": [2]})):
        pq.write_table(table, file := io.BytesIO(), compression="none", store_schema=False)
        yield file.getvalue()
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo("2000/ü.abs")
        member.size = len(ABSTRACT)
        archive.addfile(member, io.BytesIO(ABSTRACT.encode()))
    yield file.getvalue()[:2560]


TYPED = [
    "# T\n\nWalks [1]-[2], [1, p. 3; 9] (1, 2) mix^1,2^ by ref. 2 and cuts\xb9.\n\n"
    "## References\n\n"
    "[1] Ames, A. (2001). On walks. J. Graphs 4.\n[2] Bell, B. (2003). On cuts. J. Graphs 5.\n",
    "# T\n\nWalks (Ames, 2001a, b) mix, as Bell et al. (2003) say [Ame01].\n\n## References\n\n"
    "[Ame01] Ames, A. (2001a). On walks.\n\n[Bel03] Bell B, Cole C (2003) On cuts. J Graphs 5.\n",
]
