"""Reading database exports, and merging their duplicates."""

import pytest

import citewalk
from citewalk.core.entry import Bibliography, Entry
from citewalk.documents.bibliography.readers import parse_bibliography
from citewalk.project.records import duplicates
from citewalk.project.records.duplicates import RecordIndex
from citewalk.project.records.reading import read_export
from citewalk.project.records.record import by_work, combined
from tests.support import exports
from tests.support.exports import paper

TITLE = "Aspirin after a first stroke in older adults: a randomised trial"
ABSTRACT = (
    "Müller's risk fell by 20% (p < 0.05), as " + "many patients were followed, " * 90 + "too."
)
PLACE = {"venue": "Stroke Research", "volume": "12", "first": "101", "last": "109"}
TRIAL = paper(TITLE, **PLACE)
FULL = TRIAL | {"doi": "10.1000/a", "pmid": "1234567", "abstract": ABSTRACT}
FULL |= {"keywords": ["Aspirin", "Secondary prevention"]}


def encoded(written):
    return written if isinstance(written, bytes) else written.encode()


def upload(write, *papers):
    return Bibliography(name=write.__name__, content=encoded(write(papers)))


def works_of(*files):
    index = RecordIndex()
    for it in files:
        index.add(row.record for row in read_export(it.content, it.name).rows)
    return list(by_work(index.records).values())


@pytest.mark.parametrize("write", exports.WRITERS)
def test_every_format_gives_its_abstract_and_keywords(write):
    content = encoded(write([FULL]))
    [row] = read_export(content, "export").rows
    assert row.record.title.casefold() == TITLE.casefold()
    assert (row.record.abstract, row.record.keywords) == (ABSTRACT, FULL["keywords"])
    assert [type(it) for it in parse_bibliography(content, "export").entries] == [Entry]


def test_pubmeds_text_gives_its_abstract():
    text = (
        f"1. Stroke Res. 2019 Mar;12(3):101-9.\n\n{TITLE}.\n\nBerg A(1).\n\nAuthor information:\n"
        "(1)Oslo.\n\nComment in\n    Lancet. 2020.\n\nRisk fell\nsharply.\n\nPMID: 1234567\n"
    )
    assert (
        read_export(text.encode(), "abstracts.txt").rows[0].record.abstract == "Risk fell sharply."
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (FULL, paper("[Aspirin bei alten Menschen]", doi="10.1000/a", **PLACE)),
        (FULL, paper(TITLE, [], pmid="1234567")),
        (FULL, TRIAL | {"title": TITLE.replace("ised", "ized"), "venue": "Stroke Res"}),
        (FULL, TRIAL | {"title": TITLE.partition(":")[0]}),
        (FULL, paper(TITLE, year=2018, venue="Stroke Res")),
        (FULL, paper(TITLE, year=2017, venue="medRxiv", doi="10.1101/2017.01.01.123456")),
    ],
)
def test_copies_are_merged(one, other):
    assert len(works_of(upload(exports.ris, one), upload(exports.web_of_science, other))) == 1 + (
        not other["authors"]  # This RIS has no PMID, which leaves only a title.
    )
    assert len(works_of(upload(exports.scopus, other, one))) == 1


@pytest.mark.parametrize(
    "other",
    [
        paper(f"Erratum: {TITLE}", venue="Stroke Research"),
        paper(f"Erratum: {TITLE}", doi="10.1000/a"),
        paper(TITLE, venue="Stroke Research", kind="Published Erratum"),
        paper(f"{TITLE}. Reply", venue="Stroke Research"),
        paper(f"Re: {TITLE}", doi="10.1000/a"),
        TRIAL | {"title": f"{TITLE}. Part II"},
        paper(TITLE, venue="Stroke Research", kind="Conference Abstract"),
        paper(TITLE, venue="Stroke Research", volume="12", issue="Suppl 1", first="S101"),
        paper(TITLE, venue="Journal of Ageing"),
        paper(TITLE, year=2018),
        paper(TITLE, ["Olu Ade"]),
        TRIAL | {"doi": "10.1000/b"},
        TRIAL | {"doi": "10.1000/a", "pmid": "7654321"},
        TRIAL | {"first": "340", "last": "341"},
        paper("Statins and falls in care homes", ["Olu Ade"], doi="10.1000/a"),
        FULL | {"title": TITLE.replace("Aspirin", "Warfarin"), "pmid": "", "issue": "Suppl 1"},
    ],
)
def test_other_reports_stay_apart(other):
    assert len(works_of(upload(exports.scopus, FULL), upload(exports.scopus, other))) == 2
    assert len(works_of(upload(exports.scopus, other), upload(exports.scopus, FULL))) == 2


def test_a_title_that_fits_two_reports_joins_neither():
    meeting = paper(TITLE, venue="Journal of Ageing", volume="3", first="7")
    assert len(works_of(upload(exports.scopus, paper(TITLE), TRIAL, meeting))) == 3


def test_a_later_record_joins_two_earlier_ones_and_the_fullest_fields_are_kept():
    by_doi = paper(TITLE, ["A Berg"], doi="10.1000/a", abstract="Short.", keywords=["Stroke"])
    earlier = upload(exports.web_of_science, by_doi, paper("", [], pmid="1234567"))
    assert len(works_of(earlier)) == 2
    [copies] = works_of(earlier, upload(exports.medline, FULL))
    work = combined(copies)
    assert (work.id, work.title, work.pmid) == ("doi:10.1000/a", TITLE, "1234567")
    assert (work.abstract, work.authors) == (ABSTRACT, ["Berg, Anna", "Li, Chen"])
    assert work.keywords == ["Stroke", "Aspirin", "Secondary prevention"]


def test_a_supplements_doi_costs_few_comparisons(monkeypatch):
    compared = []
    monkeypatch.setattr(duplicates, "evidence", lambda *pair: compared.append(pair) or "")
    abstracts = [paper(f"Trial {n} of aspirin", doi="10.1000/suppl") for n in range(200)]
    assert len(works_of(upload(exports.ris, *abstracts))) == 200
    assert len(compared) < 200 * duplicates.MOST_COMPARED


def test_an_import_into_a_new_project_does_not_name_the_sample(tmp_path):
    project = citewalk.Project.create(tmp_path)
    content = b"title,included\nStatins and falls in care homes,1\n"
    imported = project.import_decisions(Bibliography(name="labels.csv", content=content))
    assert "sample" not in str([*imported.notices, *project.take_notices()])


def test_a_title_wrapped_as_a_paragraph_is_unwrapped(tmp_path):
    project = citewalk.Project.create(tmp_path)
    project.add(Bibliography(name="a.csv", content=b"title,year\n&lt;p&gt;Falls&lt;/p&gt;,2019\n"))
    assert '"title":"Falls"' in (tmp_path / "records.jsonl").read_text()


def test_adding_again_changes_nothing(tmp_path):
    project, other = citewalk.Project.create(tmp_path), paper("Statins and falls in care homes")
    first = upload(exports.ris, FULL, other)
    added = project.add([first, upload(exports.medline, FULL)])
    assert (added.read, added.duplicates, added.new, added.total) == (3, 1, 2, 2)
    [merge] = project.merges()
    assert [(it.file, it.merged_by) for it in merge.records] == [("ris", ""), ("medline", "DOI")]

    saved = (tmp_path / "records.jsonl").read_bytes()
    resaved = Bibliography(name="copy.txt", content=first.content.decode().encode("utf-16"))
    again = project.add([first, resaved])
    assert (again.read, len(again.notices)) == (0, 2)
    with pytest.raises(citewalk.InvalidInputError, match=r"empty\.ris has no records"):
        project.add([upload(exports.scopus, other), Bibliography(name="empty.ris", content=b"\n")])
    assert (tmp_path / "records.jsonl").read_bytes() == saved

    (tmp_path / "records.jsonl").write_bytes(saved[:-20])
    with pytest.raises(citewalk.InvalidInputError, match="damaged at line 5"):
        project.merges()
