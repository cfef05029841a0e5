import random

import pyarrow as pa
import pytest

from citewalk.ingest.build.database import connect
from citewalk.ingest.build.macros import MACROS
from citewalk.ingest.build.merging import merge_cited_works
from citewalk.ingest.build.records import PAPER_SCHEMA

TITLE = "How moths évade hunting bats"


def merged(records):
    table = pa.Table.from_pylist(records, PAPER_SCHEMA).drop_columns("line")
    with connect() as database:
        database.register("unique_records", table)
        database.execute(MACROS)
        merge_cited_works(database)
        works = database.sql("FROM works ORDER BY id").to_arrow_table()
        aliases = dict(database.execute("FROM aliases").fetchall())
    assert works.column_names == table.column_names
    by_id = {work["id"]: work for work in works.to_pylist()}
    assert len(by_id) == len(works)
    assert set(aliases) == {record["id"] for record in records if record.get("cited_only")}
    assert set(by_id) == {aliases.get(record["id"], record["id"]) for record in records}
    assert all(by_id[r["id"]] == r for r in table.to_pylist() if not r["cited_only"])
    return by_id, aliases


def cited(*entries):
    return [{"id": str(n), "cited_only": True, **entry} for n, entry in enumerate(entries)]


def titled(**fields):
    return {"title": TITLE, **fields}


def test_full_records_pass_unchanged():
    assert merged([titled(id="a", body="B"), titled(id="b", cited_only=False)])[1] == {}


def test_identifiers_link_transitively_and_fields_are_pooled():
    works, aliases = merged(
        cited(
            {"doi": "10.1/a", "pmid": "7", "title": "A. Li, Nature 5 (2001)"},
            {"pmid": "PMID: 7", "arxiv": "arXiv:2001.00001v2", "year": 2001},
            {"arxiv": "2001.00001", "title": "Moths", "authors": ["A Li"]},
            {"doi": "10.48550/arxiv.2001.00001"},
        )
    )
    assert set(aliases.values()) == {"doi:10.1/a"}
    work = works["doi:10.1/a"]
    assert (work["title"], work["year"], work["authors"]) == ("Moths", 2001, ["A Li"])


def test_entries_find_full_records():
    full = [
        titled(id="a", year=2001),
        {"id": "arxiv:2001.00001"},
        {"id": "b", "doi": "10.1/b", "pmid": "1"},
        {"id": "c", "doi": "10.1/c", "pmid": "1"},
    ]
    entries = cited(titled(doi="10.1/a"), {"arxiv": "2001.00001v1"}, {"doi": "10.1/c"})
    assert merged(full + entries)[1] == {"0": "a", "1": "arxiv:2001.00001", "2": "c"}


@pytest.mark.parametrize(
    ("entries", "groups"),
    [
        ([titled(), {"title": "HOW MOTHS EVADE HUNTING-BATS."}], "aa"),
        ([titled(year=2001, doi="10.1/a"), titled(year=2003), titled()], "aaa"),
        ([titled(doi="10.48550/arxiv.2001.00001"), titled(doi="10.1/a")], "aa"),
        ([titled(doi="10.1/a"), titled(doi="10.1/b"), titled(), titled()], "abcc"),
        ([titled(pmid="1"), titled(pmid="2")], "ab"),
        ([titled(year=1990), titled(year=2010), titled(year=2011), titled()], "abbc"),
        ([titled(year=2000), titled(year=2002), titled(year=2004)], "abc"),
        ([titled(authors=["A Li"]), titled(authors=["Li, Ann"]), titled(authors=["A Wu"])], "aab"),
        ([{"title": "Introduction", "year": 2001, "authors": ["A Li"]}] * 2, "ab"),
        ([{"title": "Letter to the Editor", "year": 2001}] * 2, "ab"),
        ([{"title": "Random forests", "year": 2001, "authors": ["L Breiman"]}] * 2, "aa"),
        ([{"title": "Random forests", "year": 2001}] * 2, "ab"),
        ([{"title": "蛾如何躲避蝙蝠的捕食行为"}] * 2, "aa"),
        ([{}, {}, {"title": "?"}, {"title": "?"}], "abcd"),
    ],
)
def test_titles_merge_only_what_is_safe(entries, groups):
    aliases = merged(cited(*entries))[1]
    works = [aliases[str(n)] for n in range(len(entries))]
    assert [works.index(work) for work in works] == [groups.index(group) for group in groups]


def test_a_new_id_never_takes_a_full_record_s():
    (taken,) = merged(cited(titled()))[0]
    full = [{"id": taken}, {"id": "doi:10.1/a", "doi": "10.1/other"}]
    assert len(merged(full + cited(titled(), {"doi": "10.1/a"}))[0]) == 4


def test_row_order_does_not_matter():
    rng = random.Random(1)

    def sometimes(value):
        return value if rng.random() < 0.4 else None

    records = [
        {
            "id": str(n),
            "cited_only": n % 10 > 0,
            "title": rng.choice([str.upper, str.lower])(f"{TITLE} {rng.randrange(40)}"),
            "year": sometimes(rng.randrange(2000, 2006)),
            "authors": sometimes([rng.choice(["A Li", "B Wu"])]),
            "doi": sometimes(f"10.1/{rng.randrange(150)}"),
            "pmid": sometimes(str(rng.randrange(1, 150))),
        }
        for n in range(300)
    ]
    assert merged(records) == merged(rng.sample(records, len(records)))
