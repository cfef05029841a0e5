import gzip
import json
import re
import socket
from datetime import date
from xml.etree import ElementTree

import pytest

from citewalk.core.errors import InvalidInputError
from citewalk.ingest import formats
from citewalk.ingest.formats import read_files
from citewalk.ingest.fulltext import xml_files
from citewalk.text import fields

SURNAMES = ["Smith", "Jones", "van der Berg", "Müller", "Okafor", "Li", "Rossi"]
ENTRIES = "".join(
    f'<ref id="r{n}"><element-citation><name><surname>{surname}</surname></name>'
    f"<article-title>Work {n}</article-title><source>J</source><year>200{n}</year>"
    "</element-citation></ref>"
    for n, surname in enumerate(SURNAMES, 1)
)


def jats(body="", doi="10.1000/A", title="On moths", entries=ENTRIES, after=""):
    body = re.sub(r"\{([r\d ]*)\|(.*?)\}", r'<xref ref-type="bibr" rid="\1">\2</xref>', body)
    return (
        f'<article><front><article-meta><article-id pub-id-type="doi">{doi}</article-id>'
        f"<title-group><article-title>{title}</article-title></title-group>"
        "<pub-date><month>Feb</month><year>2012</year></pub-date></article-meta></front>"
        f"<body><p>{body}</p></body><back><ref-list>{entries}</ref-list></back>{after}</article>"
    )


def rows(*paths):
    found = list(read_files(paths))
    return (
        [row for batch in found for row in batch.papers.to_pylist()],
        [row for batch in found for row in batch.contexts.to_pylist()],
        [example for batch in found for example in batch.broken.examples],
    )


@pytest.fixture
def read(tmp_path):
    def write_and_read(content):
        path = tmp_path / "input"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return rows(path)

    return write_and_read


def markers(context):
    return [context["text"][start:end] for start, end in context["markers"]]


def sentence(context):
    return context["text"][slice(*context["sentence"])]


def test_jats_gives_the_article_its_entries_and_contexts(read):
    papers, contexts, _ = read(jats("One. Two 🦋. Moths fly [{r1|1}, {r2|2}]. Four. Five."))
    article, first = papers[:2]
    assert (article["id"], article["date"]) == ("doi:10.1000/a", date(2012, 2, 29))
    assert article["body"] == "One. Two 🦋. Moths fly. Four. Five."
    assert article["references"] == [paper["id"] for paper in papers if paper["cited_only"]]
    assert (first["title"], first["year"], first["authors"]) == ("Work 1", 2001, ["Smith"])
    assert [context["cited"] for context in contexts] == article["references"][:2]
    assert contexts[0]["text"] == "Two 🦋. Moths fly [1, 2]. Four."
    assert (sentence(contexts[0]), markers(contexts[0])) == ("Moths fly [1, 2].", ["1", "2"])


@pytest.mark.parametrize(
    ("marker", "cited"),
    [
        ("[{r3|3}-{r6|6}]", [3, 4, 5, 6]),
        ("{r3|[3]}\u2013{r5|[5]}", [3, 4, 5]),
        ("[{r3|3}] - [{r5|5}]", [3, 4, 5]),
        ("{r1|1, 3-5}", [1, 3, 4, 5]),
        ("{r3 r5|3-5}", [3, 4, 5]),
        ("{r3|4}-{r5|6}", [3, 4, 5]),
        ("{r2|}", [2]),
        ("{r1|Smith 2001}-{r4|Müller 2004}", [1, 4]),
        ("{r1|5-7}", [1]),
        ("{r99|99}", []),
    ],
)
def test_ranges_are_expanded(read, marker, cited):
    contexts = read(jats(f"Moths fly {marker}."))[1]
    assert [int(context["cited"].partition("#")[2]) for context in contexts] == cited


@pytest.mark.parametrize(
    ("text", "covered"),
    [
        ("As Smith et al. ({r1|2001}) say.", ["Smith et al. (2001)"]),
        ("However, Smith and Wu {r1|(2001)} say.", ["Smith and Wu (2001)"]),
        ("See van der Berg ({r3|2003a}).", ["van der Berg (2003a)"]),
        ("True (Müller, {r4|2004}).", ["Müller, 2004"]),
        ("As Muller [{r4|4}] says.", ["Muller [4]"]),
        ("As Mu\u0308ller [{r4|4}] says.", ["Müller [4]"]),
        ("We use Python [{r4|4}].", ["4"]),
        ("Okafor and colleagues saw it {r5|[5]}.", ["Okafor and colleagues", "[5]"]),
        ("True {r1|(Smith. Nature. 2001)} today.", ["(Smith. Nature. 2001)"]),
    ],
)
def test_markers_cover_the_names_and_are_never_split(read, text, covered):
    (context,) = read(jats(text))[1]
    assert markers(context) == covered
    assert sentence(context) == context["text"]


def test_a_number_after_the_full_stop_stays_with_its_sentence(read):
    contexts = read(jats("Moths fly.<sup>{r1|1},{r2|2}</sup> Bats hunt. {r3|[3]} Owls too."))[1]
    assert [sentence(c) for c in contexts] == ["Moths fly.1,2"] * 2 + ["Bats hunt. [3]"]


def test_formulas_cells_and_sub_articles_are_left_out(read):
    body = (
        "Moths <inline-formula>x</inline-formula> fly <table-wrap><caption><p>Counts.</p></caption>"
        "<table><tr><td>cell {r1|1}</td></tr></table></table-wrap> far."
    )
    letter = jats("Letter {r1|1}.").replace("article>", "sub-article>")
    papers, contexts, _ = read(jats(body, after=letter))
    assert (papers[0]["body"], len(papers), contexts) == ("Moths fly far.\n\nCounts.", 8, [])


def test_a_context_is_bounded_where_no_sentence_ends(read):
    contexts = read(jats("word {r1|1} " * 1000))[1]
    assert max(len(context["text"]) for context in contexts) < 4100


def test_tei(read):
    papers, (context,), _ = read("""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
        <titleStmt><title>On bats</title></titleStmt><sourceDesc><biblStruct>
        <monogr><imprint><date when="2020-03-04"/></imprint></monogr>
        <idno type="arXiv">arXiv:2003.01234v2[cs.CL]</idno></biblStruct></sourceDesc></fileDesc>
        </teiHeader><text><body><div><p><s>Bats hunt <ref type="bibr" target="#b0">(Li,
        1999;</ref><ref type="bibr">Wu, 2000)</ref>.</s><s>Yes.</s></p><formula>x</formula></div>
        </body><back><listBibl><biblStruct xml:id="b0"><monogr><title level="m">Bats</title>
        <imprint><date when="1999"/></imprint></monogr><idno type="DOI">10.1000/B</idno>
        </biblStruct></listBibl></back></text></TEI>""")
    assert [(p["id"], p["title"], p["year"], p["doi"], p["body"]) for p in papers] == [
        ("arxiv:2003.01234", "On bats", 2020, None, "Bats hunt. Yes."),
        ("arxiv:2003.01234#1", "Bats", 1999, "10.1000/b", None),
    ]
    assert markers(context) == ["(Li, 1999;", "Wu, 2000)"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_unarxive_reads_on_after_a_broken_line(read, newline):
    record = {
        "paper_id": "hep-th9901001",
        "metadata": {"title": "On\n  strings", "authors_parsed": [["Li", "Na", ""]]},
        "body_text": [{"text": "Strings {{formula:f}} bend, says Wu {{cite:a}}."}],
        "bib_entries": {"a": {"bib_entry_raw": "T. Wu, Phys. 5, 1 (1990), arXiv:1001.0001v3"}},
    }
    papers, (context,), broken = read(f"junk{newline}{json.dumps(record)}{newline}")
    assert [(p["id"], p["year"], p["arxiv"], p["body"]) for p in papers] == [
        ("arxiv:hep-th/9901001", 1999, "hep-th/9901001", "Strings bend, says."),
        ("arxiv:hep-th/9901001#1", 1990, "1001.0001", None),
    ]
    assert (papers[0]["title"], papers[0]["authors"]) == ("On strings", ["Na Li"])
    assert markers(context) == ["Wu [1]"]
    assert "line 1: not an unarXive record" in broken[0]


@pytest.mark.parametrize(
    "raw",
    [
        "A. Li and B. Wu, \u201cHow moths fly,\u201d Nature, vol. 2, 2001.",
        "Ann Li and Bo T. Wu. 2001a. How moths fly. In Proceedings.",
        "Li, A., & Wu, B. (2001). How moths fly. Nature, 2, 1-9.",
        "Li, A., Wu, B.T.: How moths fly. Nature 2 (2001)",
        "Ann Li, Cy Ng, and Bo T. Wu. How moths fly. Nature, 2001.",
    ],
)
def test_a_title_is_found_in_a_formatted_reference(raw):
    assert (fields.guess_title(raw), fields.find_year(raw)) == ("How moths fly", 2001)


@pytest.mark.parametrize(
    "raw", ["A. Li and B. Wu, Phys. Rev. Lett. 5, 39 (1987).", "A. Li et al. Nature Physics 5, 39."]
)
def test_a_reference_with_no_title_is_kept_whole(raw):
    assert fields.guess_title(raw) == raw


def test_a_malformed_article_in_a_set_spoils_no_other(read):
    articles = [jats(doi=f"10.1000/{n}", entries="") for n in range(600)]
    articles[300] = articles[300].replace("</body>", "\n</bod>")
    articles[400] = f"<!-- {articles[400]} -->"
    lines = ['<?xml version="1.0"?>', "<pmc-articleset>", "<error/>", *articles]
    papers, _, broken = read(gzip.compress("\n".join([*lines, "</pmc-articleset>"]).encode()))
    assert (len(papers), papers[0]["line"], papers[-1]["line"]) == (598, 4, 604)
    assert len(broken) == 2
    assert "<error> is not an article" in broken[0]
    assert "line 305: not well-formed XML" in broken[1]


def test_a_directory_is_read_in_order_and_in_few_batches(tmp_path, monkeypatch):
    (tmp_path / "deep").mkdir()
    for name in ("b.nxml", "a.xml", "deep/c.xml", "notes.txt", "._a.xml"):
        (tmp_path / name).write_text(jats(doi=f"10.1000/{name}", entries=""))
    (tmp_path / "b.xml").write_text("<svg/>")
    (tmp_path / "c.xml.gz").write_bytes(gzip.compress(jats().encode())[:-20])
    (tmp_path / "d.xml").write_text("")
    batch, passed_over = read_files([tmp_path])
    assert "no known format" in passed_over.notices[0]
    names = ("a.xml", "b.nxml", "deep/c.xml")
    assert batch.papers["file"].to_pylist() == [str(tmp_path / name) for name in names]
    causes = ("root element is <svg>", "damaged gzip", "not well-formed")
    assert all(cause in text for cause, text in zip(causes, batch.broken.examples, strict=True))
    monkeypatch.setattr(formats, "ARTICLE_BATCH_ROWS", 1)
    assert [len(it.papers) for it in read_files([tmp_path])] == [1, 1, 1, 0, 0]


def test_a_missing_file_or_empty_directory_is_an_error(tmp_path):
    with pytest.raises(InvalidInputError, match="holds no"):
        rows(tmp_path)
    with pytest.raises(InvalidInputError, match="Cannot read"):
        rows(tmp_path / "absent.xml")


@pytest.mark.parametrize("junk", ["junk", "<pre>", "{"])
def test_native_lines_may_follow_junk(read, junk):
    papers, _, broken = read(junk + '\n{"id": "a"}\n')
    assert (papers[0]["id"], len(broken)) == ("a", 1)


@pytest.mark.parametrize("layout", ["{}", "<pmc-articleset>{}</pmc-articleset>"])
def test_an_article_has_a_size_limit(read, monkeypatch, layout):
    monkeypatch.setattr(xml_files, "DOCUMENT_BYTES", 1 << 20)
    assert "larger than 1 MiB" in read(layout.format(jats("word " * 300_000)))[2][0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
@pytest.mark.parametrize("layout", ["{}", "<pmc-articleset>{}</pmc-articleset>"])
def test_the_declared_encoding_is_honoured(read, encoding, layout):
    declaration = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>'
    papers = read((declaration + layout.format(jats(title="Café"))).encode(encoding))[0]
    assert papers[0]["title"] == "Café"


def test_character_entities_are_read_without_their_dtd(read):
    doctype = '<!DOCTYPE article SYSTEM "absent.dtd" [<!ENTITY own "moths">]>'
    papers = read(doctype + jats(title="&alpha;&ndash;&beta; <i>in</i> &own;&amp;c"))[0]
    assert papers[0]["title"] == "\u03b1\u2013\u03b2 in moths&c"


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE article [<!ENTITY leak SYSTEM "{text}">]>',
        '<!DOCTYPE article SYSTEM "{dtd}">',
        '<!DOCTYPE article [<!ENTITY % outer SYSTEM "{dtd}"> %outer;]>',
    ],
)
def test_entities_reach_neither_files_nor_the_network(read, tmp_path, doctype):
    (text := tmp_path / "private.txt").write_text("PRIVATE")
    (dtd := tmp_path / "private.dtd").write_text('<!ENTITY leak "PRIVATE">')
    # Loading this one would fail the parse, which shows a read that leaks no text.
    (junk := tmp_path / "junk").write_text("<<<")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        for places in ((text.as_uri(), dtd.as_uri()), (junk.as_uri(),) * 2, (url, url)):
            found = read(doctype.format(text=places[0], dtd=places[1]) + jats("a &leak; b"))
            assert (found[2], found[0][0]["body"]) == ([], "a b")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    ("entities", "uses"),
    [
        (
            "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(8))
            + '<!ENTITY e8 "x">',
            1,
        ),
        (f'<!ENTITY e0 "{"x" * 20_000}">', 5000),
    ],
    ids=["nested", "repeated"],
)
def test_entities_cannot_blow_up(read, entities, uses):
    papers, _, broken = read(f"<!DOCTYPE article [{entities}]>" + jats("&e0;" * uses))
    assert broken or len(papers[0]["body"] or "") < 1000


def counted_in_xml(path):
    """Entries and citations by the standard library's parser, with ranges by arithmetic."""
    root = ElementTree.parse(path).getroot()
    for table in root.findall(".//{*}table"):
        table.clear()
    if root.tag != "article":
        links = root.findall(".//{*}ref[@type='bibr'][@target]")
        return len(root.findall(".//{*}listBibl/{*}biblStruct")), len(links)
    links = root.findall("body//xref[@ref-type='bibr']")
    inside = sum(
        int(links[n + 1].text) - int(link.text) - 1
        for n, link in enumerate(links)
        if link.tail == "\u2013"
    )
    return len(root.findall("back/ref-list/ref")), len(links) + inside


def counted_in_unarxive(path):
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    texts = [part for record in records for part in record["body_text"]]
    floats = [entry for record in records for entry in record["ref_entries"].values()]
    return (
        sum(len(record["bib_entries"]) for record in records),
        sum(len(part["cite_spans"]) for part in texts)
        + sum(entry.get("caption", "").count("{{cite:") for entry in floats),
    )


@pytest.mark.parametrize("folder", ["jats", "grobid-tei", "unarxive"])
def test_real_files_give_the_counts_found_another_way(reference_data, folder):
    for path in (reference_data / "formats" / folder).iterdir():
        papers, contexts, broken = rows(path)
        entries = {paper["id"] for paper in papers if paper["cited_only"]}
        counted = counted_in_unarxive if folder == "unarxive" else counted_in_xml
        assert (len(entries), len(contexts), broken) == (*counted(path), []), path.name
        for context in contexts:
            start, end = context["sentence"]
            assert start <= context["start"] < context["end"] <= end
            assert [context["start"], context["end"]] in context["markers"]
            assert context["cited"] in entries
            assert context["text"].count("et al") == " ".join(markers(context)).count("et al")
