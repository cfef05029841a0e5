import gzip
import io
import json
import tarfile
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from citewalk import InvalidInputError
from citewalk.ingest.dumps import batch_builder, json_records
from citewalk.ingest.dumps.selection import Selection
from citewalk.ingest.dumps.sentences import masked_sentence
from citewalk.ingest.dumps.table_cells import authors_of, items_of
from citewalk.ingest.formats import read_files

OA = "https://openalex.org/"


class Read:
    def __init__(self, *paths, **selection):
        batches = list(read_files(paths, selection=Selection(**selection)))
        found = [row for batch in batches for row in batch.papers.to_pylist()]
        self.papers = [
            {key: value for key, value in (row | (row.get("dump") or {})).items() if value}
            for row in found
        ]
        for paper in self.papers:
            for key in ("file", "line", "dump", "source"):
                paper.pop(key, None)
        self.ids = [paper["id"] for paper in self.papers]
        self.citations = [(it["id"], to) for it in self.papers for to in it.get("references", [])]
        self.contexts = [row for batch in batches for row in batch.contexts.to_pylist()]
        self.broken = [it.split(" line ")[1] for b in batches for it in b.broken.examples]
        self.unreadable = [it for batch in batches for it in batch.unreadable.examples]
        self.notices = " ".join(it for batch in batches for it in batch.notices)


@pytest.fixture
def read(tmp_path):
    def read(content, name="file", **selection):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Read(tmp_path / name, **selection)

    return read


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def work(number, **fields):
    return {"id": f"{OA}W{number}", "title": 'A {curly} "title"', **fields}


FULL_WORK = work(
    1,
    title="<i>Moths</i> &amp; bats",
    doi="https://doi.org/10.1/A",
    ids={"pmid": "https://pubmed.ncbi.nlm.nih.gov/77"},
    publication_year=2001,
    publication_date="2001-05-03",
    authorships=[
        {"author": {"id": f"{OA}A5", "display_name": "Ann Li"}},
        {"author": {"id": None, "display_name": None}, "raw_author_name": "B. Wu"},
    ],
    primary_location={"source": {"id": f"{OA}S9", "display_name": "Nature"}},
    locations=[{"landing_page_url": "http://arxiv.org/abs/math.GT/0309136v2"}],
    topics=[
        {
            "id": f"{OA}T10",
            "display_name": "Bat Ecology",
            "field": {"id": f"{OA}fields/11", "display_name": "Biology"},
        }
    ],
    referenced_works=[f"{OA}W2"],
    abstract_inverted_index={"bats": [1, 3], "Some": [0], "eat": [2]},
)


def test_an_openalex_work_gives_every_field(read):
    assert read(lines(FULL_WORK)).papers == [
        {
            "id": "W1",
            "title": "Moths & bats",
            "year": 2001,
            "date": date(2001, 5, 3),
            "authors": ["Ann Li", "B. Wu"],
            "author_ids": ["openalex:A5", None],
            "venue": "Nature",
            "venue_id": "openalex:S9",
            "keywords": ["Bat Ecology"],
            "references": ["W2"],
            "doi": "10.1/a",
            "arxiv": "math/0309136",
            "pmid": "77",
            "abstract": "Some bats eat bats",
        }
    ]


@pytest.mark.parametrize(
    "wrap",
    [
        json.dumps,
        lambda works: json.dumps(works, indent=2),
        lambda works: "\ufeff" + json.dumps(works, indent="\t").replace("\n", "\r\n"),
        lambda works: gzip.compress(lines(*works).encode()),
        lambda works: "[\n" + "\n,".join(map(json.dumps, works)) + "\n]",
        lambda works: json.dumps({"meta": {}, "results": works}),
        lambda works: lines(*({"meta": {}, "results": [it]} for it in works)),
    ],
)
def test_json_reads_alike_however_it_is_wrapped(read, monkeypatch, wrap):
    works = [FULL_WORK, work(2), work(3)]
    expected = read(lines(*works)).papers
    monkeypatch.setattr(json_records, "BLOCK_CHARACTERS", 50)
    monkeypatch.setattr(batch_builder, "BATCH_ROWS", 2)
    found = read(wrap(works))
    assert (found.papers, found.broken) == (expected, [])


@pytest.mark.parametrize(("gap", "line"), [("\n", 2), (",", 1), (",\n  ", 2)])
@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-1],
        lambda text: text[:70],
        lambda text: text.replace('"doi"', '"doi'),
        lambda text: text.replace("2001,", "2001,,"),
        lambda text: text.replace("Moths", "M\udce9ths"),
        lambda text: text.replace("/W1", "/A1"),
    ],
)
def test_a_broken_record_is_named_and_the_rest_are_read(read, gap, line, damage):
    text = gap.join([json.dumps(work(7)), damage(json.dumps(FULL_WORK)), json.dumps(work(8))])
    found = read((text if gap == "\n" else f"[{text}]").encode(errors="surrogateescape"))
    assert found.ids == ["W7", "W8"]
    assert [it.split(":")[0] for it in found.broken] == [str(line)]


def test_openalex_parquet_reads_like_json(read, tmp_path):
    index = json.dumps(FULL_WORK["abstract_inverted_index"])
    row = FULL_WORK | {"abstract_inverted_index": index, "publication_date": date(2001, 5, 3)}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "part_0.parquet")
    assert Read(tmp_path).papers == read(lines(FULL_WORK)).papers
    with pytest.raises(InvalidInputError, match="damaged Parquet"):
        read((tmp_path / "part_0.parquet").read_bytes()[:-20])


@pytest.mark.parametrize(
    ("fields", "retracted"),
    [
        ({"title": "RETRACTED: Moths"}, True),
        ({"title": "Retraction of the proboscis"}, True),
        ({"title": "Retraction Note: Moths"}, False),
        ({"title": "Erratum to Moths"}, False),
        ({"type": "retraction"}, False),
    ],
)
def test_a_notice_is_not_itself_retracted(read, fields, retracted):
    assert ("retracted" in read(lines(work(1, is_retracted=True, **fields))).papers[0]) == retracted


def test_a_preprint_s_venue_is_its_repository(read):
    repository = {"source": {"id": f"{OA}S4", "display_name": "bioRxiv", "type": "repository"}}
    works = [
        FULL_WORK | {"type": "preprint", "locations": [repository]},
        work(2, type="preprint", doi="https://doi.org/10.48550/arXiv.2001.00001"),
        work(3, host_venue={"id": f"{OA}V9", "display_name": "Nature"}),
    ]
    papers = read(lines(*works)).papers
    assert [paper["venue"] for paper in papers] == ["bioRxiv", "arXiv", "Nature"]
    assert (papers[1]["arxiv"], papers[2]["venue_id"]) == ("2001.00001", "openalex:S9")


@pytest.mark.parametrize(
    ("selection", "ids"),
    [
        ({}, "W1 W2 W3"),
        ({"xpac": True, "paratext": True}, "W1 W2 W3 W4 W5"),
        ({"min_year": 2002}, "W2"),
        ({"max_year": 2001}, "W1"),
        *(({"fields": ("x", it)}, "W1") for it in ("biology", "11", f"{OA}fields/11", "T10")),
    ],
)
def test_filters(read, selection, ids):
    others = [work(2, publication_year=2005), work(3), work(4, is_xpac=True)]
    found = read(lines(FULL_WORK, *others, work(5, is_paratext=True)), **selection)
    assert found.ids == ids.split()


def test_native_files_stay_native_and_are_filtered_by_year(read):
    papers = [{"id": f"{OA}W1", "year": 2001, "dump": 5}, {"id": "b", "date": "1990-01-02"}]
    found = read(lines(*papers), min_year=2000, fields=("x",))
    assert found.papers == [{"id": f"{OA}W1", "year": 2001}]
    assert "--field does not apply" in found.notices


@pytest.mark.parametrize("extra", [{"n_citation": 3}, {"fos": ["Optics"]}, {"fos": [{"w": 1}]}])
@pytest.mark.parametrize("name", ["7", "mine"])
def test_aminers_field_names_do_not_make_a_native_file_aminers(read, name, extra):
    paper = {"id": name, "authors": ["A Li"], "references": ["8"], "pmid": "5"}
    counted = {"worldwide_citations": 3} if "n_citation" in extra else {}
    assert read(lines(paper | extra)).papers == [paper | counted]
    del paper["pmid"]
    assert read(lines(paper | extra)).papers == [paper | counted]


def test_a_table_may_count_citations_as_aminer_does(read, tmp_path):
    pq.write_table(pa.table({"id": ["7"], "title": ["T"], "n_citation": [3]}), tmp_path / "t")
    assert Read(tmp_path / "t").ids == ["7"]


def test_aminer_releases(read):
    v13 = """[{ "_id" : "5a", "title" : "On \\"year\\" : NumberInt(1)", "year" : NumberInt(2014),
        "authors" : [{"_id" : "5b", "name" : "A Li"}], "venue" : {"type" : NumberInt(0)} }]"""
    (paper,) = read(v13).papers
    assert (paper["id"], paper["year"], paper["author_ids"]) == ("aminer:5a", 2014, ["aminer:5b"])
    assert paper["title"] == 'On "year" : NumberInt(1)'
    uuid = "00127ee2-cb05-48ce-bc49-9de556b93346"
    assert read(lines({"id": uuid, "authors": ["A Li"], "n_citation": 0})).ids == [f"aminer:{uuid}"]
    assert read(lines({"id": "7", "authors": [{"name": "A Li"}], "n_citation": 0})).ids == ["mag:7"]
    v12 = {
        "id": 7,
        "references": [8],
        "fos": [{"name": "Database", "w": 0.4}],
        "indexed_abstract": {"IndexLength": 2, "InvertedIndex": {"b": [1], "a": [0]}},
    }
    assert read(f"[\n{lines(v12)},{lines({'id': 8, 'fos': []})}]", fields=("database",)).papers == [
        {"id": "mag:7", "references": ["mag:8"], "keywords": ["Database"], "abstract": "a b"}
    ]


def test_aminer_text(read):
    found = read(
        "2\n#*One\n#@A Li, Jr.,B Wu\n#t2001\n#cconference on moths\n#index1\n"
        "#%2\n#%\n#!Some\nwords\n\n"
        "#*No id\n#t2001\n\n"
        "#*Two\n#year1999\n#confVLDB\n#citation5\n#index2\n"
    )
    one, two = found.papers
    assert (one["authors"], one["venue"]) == (["A Li Jr.", "B Wu"], "conference on moths")
    assert (one["references"], one["abstract"]) == (["aminer:2"], "Some words")
    assert (two["id"], two["year"], two["venue"]) == ("aminer:2", 1999, "VLDB")
    assert found.broken == ["12: no #index"]


def test_semantic_scholar_api_pages_give_citations_where_both_ends_are_named(read):
    item = {"contexts": ["Moths hear [3]."], "citedPaper": {"paperId": "ab", "title": "Cited"}}
    assert "one end only" in read(json.dumps(item)).notices
    found = read(json.dumps({"offset": 0, "citingPaperInfo": {"corpusId": 1}, "data": [item]}))
    assert found.citations == [("s2:1", "s2:ab")]
    assert [(it["text"], it["start"]) for it in found.contexts] == [("Moths hear.", 10)]


@pytest.mark.parametrize(
    ("sentence", "masked"),
    [
        ("Moths hear (Li, 2005; Wu and Fox, 2001) well.", "Moths hear| well."),
        ("As Li et al. showed, moths hear.", "As| showed, moths hear."),
        ("…Fox & Wu, 2004; Li et al., 2005) moths hear", "…|) moths hear"),
        ("Moths hear.", "Moths hear.|"),
    ],
)
def test_a_context_does_not_name_its_answer(sentence, masked):
    text, offset = masked_sentence(sentence)
    assert f"{text[:offset]}|{text[offset:]}".replace("| )", "|)") == masked


ABS = r"""------------------------------------------------------------------------------
\\
Paper: hep-th/0001001
From: Somebody
Date: {date}   (12kb)
Date (revised v2): Mon, 5 May 2003 10:00:00 GMT

Title: Moths in
  ten dimensions
Authors: A. Li (Univ. A, (B) and C), B. Wu and
  C. Fox
Journal-ref: Nucl. Phys. B360 (2001) 1-9
\\
  We study
moths.
\\
"""


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("Sun, 2 Jan 2000 10:00", 2),
        ("02-JAN-00", 2),
        ("Sun Jan  2 10:00 MET 2000", 2),
        ("1/2/00", 31),
    ],
)
def test_an_abs_file(read, written, day):
    (paper,) = read(ABS.format(date=written)).papers
    assert paper == {
        "type": "article",
        "volume": "360",
        "pages": "1-9",
        "open_access_url": "https://arxiv.org/abs/hep-th/0001001",
        "id": "hep-th/0001001",
        "arxiv": "hep-th/0001001",
        "title": "Moths in ten dimensions",
        "year": 2000,
        "date": date(2000, 1, day),
        "authors": ["A. Li", "B. Wu", "C. Fox"],
        "venue": "Nucl.Phys.B",
        "abstract": "We study moths.",
    }


def test_snap_ids_follow_the_file_that_names_the_archive(tmp_path):
    (tmp_path / "edges.txt").write_text("1001 9711200\n110001\t1001\n1001 x\n")
    assert Read(tmp_path).citations[0] == ("snap:1001", "snap:9711200")
    (tmp_path / "dates.txt").write_text("119711200\t1997-11-27\n110001\t2001-10-01\n")
    with tarfile.open(tmp_path / "texts.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("2000/0001001.abs")
        member.size = len(ABS)
        archive.addfile(member, io.BytesIO(ABS.encode()))
    found = Read(tmp_path)
    assert found.ids[:2] == ["hep-th/9711200", "hep-th/0110001"]
    assert found.citations == [
        ("hep-th/0001001", "hep-th/9711200"),
        ("hep-th/0110001", "hep-th/0001001"),
    ]
    assert found.broken == ["3: not two ids, nor an id and a date"]


def test_only_a_graph_of_something_else_draws_a_notice(read):
    header = "# Directed graph (each unordered pair of nodes is saved once): HepTh.txt\n"
    citations = read(f"{header}# Paper citation network\n1001\t1002\n")
    assert citations.citations == [("hep-th/0001001", "hep-th/0001002")]
    assert not citations.notices
    authors = read(f"{header}# Collaboration network\n1001\t1002\n")
    assert authors.citations == [("snap:1001", "snap:1002")]
    assert "not citations" in authors.notices


TABLE = 'id,title,year,authors,doi\n1,"Moths, bats",2001,Ann Li|Bo Wu,10.1/a\n2,Two,1999,,\n'


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffMy papers\n\n" + TABLE.replace("\n", "\r\n,,,,\r\n"),
        TABLE.replace(",", ";").replace("; ", ", "),
        TABLE.replace(",", "\t").replace("\t ", ", "),
        TABLE.replace("id,title,year", "Paper ID,TITLE,Publication Year"),
        TABLE.replace("2001", "2001.0").replace("10.1/a", "https://doi.org/10.1/A"),
        TABLE.replace("Ann Li|Bo Wu", "\"['Ann Li', 'Bo Wu']\"").replace("1999,,", "1999,NA,NA"),
    ],
)
def test_tables_as_people_save_them(read, saved):
    found = read(saved)
    assert (found.papers, found.broken) == (read(TABLE).papers, [])
    assert found.papers[0]["authors"] == ["Ann Li", "Bo Wu"]


def test_a_table_s_faults_are_named(read):
    found = read('id,title,date\n1,"Open,2001\n2,Two,03/05/2001\n3,Too,many,cells\n4,"Four",\n')
    assert found.papers == [{"id": "2", "title": "Two", "year": 2001}, {"id": "4", "title": "Four"}]
    assert [it[:12] for it in found.broken] == ["2: a quote i", "4: 4 cells, "]
    assert 'line 3: cannot read the date "03/05/2001"' in found.unreadable[0]


def test_parquet_tables(tmp_path):
    papers = {"ID": [1], "title": ["One"], "authors": [["Li, Ann"]], "date": [date(2001, 5, 3)]}
    pq.write_table(pa.table(papers), tmp_path / "a.parquet")
    pq.write_table(pa.table({"target": [2], "source": [1]}), tmp_path / "b.parquet")
    found = Read(tmp_path)
    assert (found.papers[0]["authors"], found.papers[0]["year"]) == (["Li, Ann"], 2001)
    assert found.citations == [("1", "2")]


def test_opencitations_meta(read):
    (paper,) = read(
        "id,title,author,pub_date,venue\n"
        'doi:10.1/A omid:br/1 pmid:7,T,"Li, Ann [omid:ra/1 orcid:0-1]; Wu, Bo [omid:ra/2]",2018-06,'
        "Nature [issn:1-2 omid:br/9]\n"
    ).papers
    assert (paper["id"], paper["doi"], paper["pmid"]) == ("omid:br/1", "10.1/a", "7")
    assert (paper["authors"], paper["author_ids"]) == (["Li, Ann", "Wu, Bo"], ["orcid:0-1", None])
    assert (paper["venue"], paper["date"]) == ("Nature", date(2018, 6, 30))


@pytest.mark.parametrize(
    ("cell", "count"),
    [("Li, Ann", 1), ("Ann Li, Bo Wu", 2), ("Li, A., Wu, B. C.", 2), ("Li, Ann and Wu, Bo", 2)],
)
def test_commas_in_a_byline(cell, count):
    assert len(authors_of(cell)) == count


def test_a_doi_may_hold_a_semicolon():
    assert items_of("10.1002/(sici)1<2>3.0.co;2-x; 10.1/b") == [
        "10.1002/(sici)1<2>3.0.co;2-x",
        "10.1/b",
    ]


def test_a_folder_s_other_files_are_passed_over_with_a_notice(tmp_path):
    partition = tmp_path / "works" / "updated_date=2024-01-02"
    partition.mkdir(parents=True)
    (partition / "part_000.gz").write_bytes(gzip.compress(lines(work(1)).encode()))
    (tmp_path / "works" / "manifest").write_text('{"entries": [], "meta": {}}')
    (tmp_path / "notes.txt").write_text("Downloaded on Monday.")
    found = Read(tmp_path)
    assert (found.ids, found.papers[0]["updated"]) == (["W1"], "2024-01-02")
    assert found.notices.endswith("notes.txt.")
