"""XML, YAML, Refer, Ovid, RefWorks, and files that no reader knows. Every work is made up."""

import random

import pytest

from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers import parse_bibliography

TITLE, DOI = "Walks on large graphs", "10.1000/walk_1"
STYLE = '<style face="normal" font="default" size="100%">{}</style>'.format
# What comes before the records, one record, and what comes after.
FILES = {
    "endnote-xml": (
        '<?xml version="1.0" encoding="UTF-8" ?><xml><records>',
        '<record><rec-number>3</rec-number><ref-type name="Journal Article">17</ref-type>'
        f"<contributors><authors><author>{STYLE('Döe, Jane')}</author></authors></contributors>"
        f"<titles><title>{STYLE('Walks on ')}{STYLE('large')}{STYLE(' graphs')}</title>"
        f"<secondary-title>{STYLE('Moths')}</secondary-title></titles><abstract>a\x0bb</abstract>"
        f"<dates><year>{STYLE(2001)}</year></dates>"
        f"<electronic-resource-num>{STYLE(DOI)}</electronic-resource-num></record>\n",
        "</records></xml>",
    ),
    "pubmed-xml": (
        '<?xml version="1.0" ?>\n<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd"><PubmedArticleSet>',
        "<PubmedArticle><MedlineCitation><PMID>7</PMID><Article><Journal><JournalIssue><PubDate>"
        "<Year>2001</Year></PubDate></JournalIssue><Title>Moths</Title></Journal><ArticleTitle>"
        "Walks on <i>large</i> graphs.</ArticleTitle><AuthorList><Author><LastName>Döe</LastName>"
        "<ForeName>Jane</ForeName></Author></AuthorList></Article></MedlineCitation><PubmedData>"
        "<ReferenceList><Reference><ArticleIdList><ArticleId IdType='doi'>10.1000/cited</ArticleId>"
        "</ArticleIdList></Reference></ReferenceList><ArticleIdList>"
        f"<ArticleId IdType='doi'>{DOI}</ArticleId></ArticleIdList></PubmedData></PubmedArticle>",
        "</PubmedArticleSet>",
    ),
    "word-sources": (
        '<?xml version="1.0"?>\n<b:Sources xmlns:b="urn:bibliography">',
        f"<b:Source><b:SourceType>JournalArticle</b:SourceType><b:Title>{TITLE}</b:Title>"
        "<b:Year>2001</b:Year><b:Author><b:Author><b:NameList><b:Person><b:Last>Döe</b:Last>"
        "<b:First>Jane</b:First></b:Person></b:NameList></b:Author></b:Author>"
        f"<b:JournalName>Moths</b:JournalName><b:DOI>{DOI}</b:DOI></b:Source>",
        "</b:Sources>",
    ),
    "pandoc-yaml": (
        '---\nnocite: "[@*]"\nreferences:\n',
        "- author:\n  - family: Döe\n    given: Jane\n  container-title: Moths\n"
        "  doi: 10.1000/walk\\_1\n  id: a\n  issued: 2001-05\n"
        '  title: "[Walks]{.nocase} on *large*\n    graphs"\n',
        "---\n",
    ),
    "better-bibtex-yaml": (
        "---\nreferences:\n",
        "  - id: a\n    author:\n      - family: Döe\n        given: Jane\n"
        f"    container-title: Moths\n    DOI: {DOI}\n    issued:\n      - year: 2001\n"
        f"        month: 5\n    title: >-\n      {TITLE}\n\n",
        "...\n",
    ),
    "bare-yaml": (
        "# Mine\n",
        f"- {{id: a, title: {TITLE}, author: [{{family: Döe, given: Jane}}], DOI: {DOI},\n"
        "   container-title: Moths, issued: {date-parts: [[2001]]}}\n",
        "",
    ),
    "hayagriva": (
        "",
        'doe:2001:\n  type: Article\n  title:\n    value: "{Walks} on large graphs"\n'
        f"  author: Döe, Jane\n  date: 2001-05-01\n  serial-number:\n    doi: {DOI}\n"
        "  parent:\n    - type: periodical\n      title: Moths\n",
        "",
    ),
    "refer": ("", f"%A Döe, Jane\n%T Walks on\nlarge graphs\n%J Moths\n%D 2001\n%R {DOI}\n\n", ""),
    "ovid-tags": (
        "",
        "<1. >\nVN  - Ovid Technologies\nDB  - Embase\nUI  - 612345678\nAU  - Döe, Jane [Author]\n"
        f"TI  - {TITLE}. [Review] [45 refs]\nSO  - Moths. 1999(2):1998-2004, 2001 May.\n"
        f"DO  - https://dx.doi.org/{DOI}\n\n",
        "",
    ),
    "ovid-labels": (
        "Database: Ovid MEDLINE(R) <1946 to 2020>\nSearch Strategy:\n1  walks.ti. (2)\n\n",
        f"<1>\nTitle\n  {TITLE}.\nSource\n  Moths. 5(2):1-9, 2001 May.\nAuthors\n  Döe J\n"
        f"Authors Full Name\n  Döe, Jane.\nDigital Object Identifier\n  https://dx.doi.org/{DOI}\n\n",
        "",
    ),
    "refworks-tags": (
        "Refworks Export Tagged Format\n\nCharacter Set=utf-8\n\n",
        f"RT Journal Article\nID 5\nA1 Döe, Jane\nT1 {TITLE}\nJF Moths\nYR 2001\nDO {DOI}\n\n",
        "",
    ),
    "refworks-table": (
        "Reference Type\tAuthors, Primary\tTitle Primary\tPeriodical Full\tPub Year\tUser\tDOI\t\n",
        f'Journal Article\tDöe, Jane\t{TITLE}\tMoths\t2001\t"Good" one\t{DOI}\t\n',
        "",
    ),
    "notion": ("Name,Authors,Journal,Year,URL\n", f'{TITLE},"Döe, Jane",Moths,2001,{DOI}\n', ""),
}
SAMPLES = [start + record * 2 + end for start, record, end in FILES.values()]


def parse(text, name="refs", **options):
    return parse_bibliography(text.encode(), name, **options)


def titles(text):
    return [entry.title for entry in parse(text).entries]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("text", SAMPLES, ids=FILES)
def test_each_format_gives_the_same_entries(text, encoding):
    found = parse_bibliography(text.replace("\n", "\r\n").encode(encoding), "refs")
    assert ["Windows-1252" in it for it in found.problems] == [True] * (encoding == "cp1252")
    assert [(it.title, it.authors, it.year, it.venue, it.doi) for it in found.entries] == [
        (TITLE, ["Döe, Jane"], 2001, "Moths", DOI)
    ] * 2


@pytest.mark.parametrize("name", ["endnote-xml", "pandoc-yaml", "better-bibtex-yaml", "hayagriva"])
def test_a_broken_record_is_named_and_the_rest_are_read(name):
    start, record, end = FILES[name]
    found = parse(start + record + record.replace("Moths", "Moths: <a") + record + end)
    line = (start + record).count("\n") + 1
    assert [it.split(":")[0] for it in found.problems] == [f"line {line}"]
    assert [it.title for it in found.entries] == [TITLE] * 2


def test_yaml_keeps_keys_and_numbers_as_written():
    text = (
        "no: &a\n  type: article\n  title: Walks\n  serial-number: {arxiv: 1203.4740}\n"
        "Other:\n  <<: *a\n  title: Runs\n  parent: {type: proceedings, date: 2012}\n"
    )
    assert [(it.key, it.line, it.arxiv, it.type, it.year) for it in parse(text).entries] == [
        ("no", 1, "1203.4740", "article", None),
        ("Other", 5, "1203.4740", "conference-paper", 2012),
    ]
    assert [it.title for it in parse(text, keys={"other"}).entries] == ["Runs"]


def test_yaml_bombs_are_refused():
    laughs = "".join(f"  k{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    with pytest.raises(InvalidInputError, match="counting aliases"):
        parse("- title: &a0 Walks\n" + laughs)
    with pytest.raises(InvalidInputError, match="nested over 32"):
        parse("- title: " + "[" * 40 + "]" * 40)
    with pytest.raises(InvalidInputError, match="YAML"):
        parse("- title: " + "[" * 100_000)


def test_xml_entities_are_never_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("Hidden")
    found = parse(
        f'<!DOCTYPE xml [<!ENTITY e SYSTEM "{secret.as_uri()}">]><xml><records>'
        "<record><titles><title>&e;</title></titles></record></records></xml>"
    )
    assert (found.entries, len(found.problems)) == ([], 1)


@pytest.mark.parametrize(
    ("fields", "pmid"),
    [("UI  - 1234567\n", "1234567"), ("DB  - Embase\nUI  - 61234567\n", "")],
)
def test_only_medline_numbers_in_ovid_are_pmids(fields, pmid):
    (entry,) = parse(f"<1>\n{fields}TI  - Walks.\nAU  - Doe JR.  Roe A.\n").entries
    assert (entry.pmid, entry.authors) == (pmid, ["Doe, JR", "Roe, A."])


def test_ovid_ris_and_commented_bibtex_are_not_taken_for_other_formats():
    assert titles("<1. >\nTY  - JOUR\nT1  - Walks\nER  - \n") == ["Walks"]
    assert titles("%A note\n%T another\n@book{a, title = {Walks}}") == ["Walks"]


def test_web_of_science_tables_with_and_without_quotes():
    rows = [
        'J\t"Walks\ton graphs"\t"One\nand ""two"""\t2001',
        'J\t"Big data" and us\tx\t2002',
        'J\t"Unclosed runs\tx\t2003',
        'J\tA disk of 5"\tx\t2004',
    ]
    found = parse("\n".join(["PT\tTI\tAB\tPY", *rows]))
    assert [(it.line, it.title, it.year) for it in found.entries] == [
        (2, "Walks on graphs", 2001),
        (4, '"Big data" and us', 2002),
        (5, '"Unclosed runs', 2003),
        (6, 'A disk of 5"', 2004),
    ]


def test_a_name_column_counts_only_if_it_holds_titles():
    assert titles(f"Name,Tags,Status\n{TITLE},graphs,Read\n") == [TITLE]
    assert titles(f"Name\n{TITLE}\n") == [TITLE]
    assert titles(f"Name,Title\nNotes on my first paper,{TITLE}\n") == [TITLE]
    assert titles(f"Name,Authors,DOI\nDoe et al. 2001,Jane Doe,{DOI}\n") == [""]
    assert titles(f'ID,Citation\n1,"Doe, J. (2001). {TITLE}. Moths, 5, 1."\n') == [TITLE]


UNKNOWN = {
    "settings": "name: ci\non:\n  push:\njobs:\n  test:\n    runs-on: linux\n",
    "quarto": "project:\n  type: book\nbook:\n  title: My own book\n  author: Jane Doe\n",
    "front-matter": "title: My own thesis on walks\nauthor: Jane Doe\ndate: 2001\n",
    "toml": '[project]\nname = "walks"\nversion = "1"\n',
    "xml": "<library>\n<book><name>Walks on graphs</name></book>\n</library>\n",
    "mods": '<?xml version="1.0"?><mods><title>Walks</title></mods>',
    "json": '{"name": "walks", "author": "Jane Doe", "version": "1"}',
    "schema": '{"title": "Settings", "type": "object", "properties": {}}',
    "python": 'import os\n\ndef main():\n    """Walks."""\n    print(os.name)\n',
    "arguments": "def find(\n    title, doi\n):\n    x = 1\n    return x\n",
    "r": "library(walks)\nx <- read.csv('a')\nsummary(x)\n",
    "c": '#include <stdio.h>\nint main() {\n  puts("a");\n}\n',
    "log": "2020-01-01 10:00:00 INFO Started the run\n2020-01-01 10:00:01 ERROR It failed\n",
    "labels": f"Title: {TITLE}\nAuthor: Jane Doe\nYear: 2001\n",
    "labels-above": f"Title\n  {TITLE}\nAuthors\n  Jane Doe\nYear\n  2001\n",
    "tags": f"TI  - {TITLE}\nAU  - Doe, Jane\nPY  - 2001\n",
    "people": "Name,Email\nJane Doe,jane@example.org\nAl Roe,al@example.org\n",
    "table": "sample_1,mass (g),t0\na,1.5,2\nb,2.5,3\n",
    "numbers": "1.5 2.5\n3.5 4.5\n",
    "junk": random.Random(0).randbytes(2000).replace(b"\0", b"a").decode("latin-1"),
}


@pytest.mark.parametrize("text", UNKNOWN.values(), ids=UNKNOWN)
def test_a_file_that_is_not_understood_is_named(text):
    with pytest.raises(InvalidInputError, match=r"^refs (is|looks like) "):
        parse(text)


@pytest.mark.parametrize(
    "lines",
    [
        ["BERT: Walks on graphs", "GPT: Runs on trees", "ELMo: Hops on lattices"],
        ["- word2vec: walks on large graphs", "- node2vec: runs on small trees"],
        ["doi: 10.1000/a", "pmid: 12345", "arxiv: 2101.00001"],
        ["<https://doi.org/10.1000/a>", "<https://doi.org/10.1000/b>"],
        ["<i>Moths</i> that hear bats", "<i>Bats</i> that hear moths"],
        ["Name, rank and number in armies", "Walks on graphs", "Runs on trees"],
        ["from walks to runs on graphs", "for whom the graph walks"],
        ["1\tWalks on graphs", "2\tRuns on trees"],
        ["- doi: 10.1000/a", "- BERT: Walks on graphs", "- Runs on trees"],
        ["1. 12345678", "2. 23456789"],
        ["W1", "W2", "W3"],
        ["2101.00001", "12345678"],
    ],
)
def test_plain_lists_are_still_read(lines):
    assert len(parse("\n".join(lines)).entries) == len(lines)


def test_markdown_notes_may_hold_code():
    text = f"---\ntitle: Notes\nauthor: Me\n---\nx <- 1\ny <- 2\n\n- {DOI}\n"
    assert DOI in [it.doi for it in parse(text, "notes.md").entries]
