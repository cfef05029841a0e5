"""A project's corpus of records, and their references from a stand-in for OpenAlex."""

import shutil

import pytest

import citewalk
from citewalk.project.records.storage import read_works
from tests.project.test_records import upload
from tests.support import exports
from tests.support.exports import paper
from tests.support.openalex import StandIn
from tests.support.openalex_works import Literature
from tests.support.processes import cli, cli_json

RECORDS = [paper(f"Trial {n} of aspirin", doi=f"10.1000/{n}") for n in range(150)]
RECORDS[1] |= {"abstract": "Its own."}
BY_PMID = paper("Statins and falls in care homes", pmid="1234567")
BY_TITLE = paper("Exercise against frailty among older adults")
WRONG_DOI = paper("Bees dance by magnetism", ["Olu Ade"], doi="10.1000/other")
OTHERS = [BY_PMID, BY_TITLE, WRONG_DOI]


@pytest.fixture
def openalex(monkeypatch):
    cited = {"references": ["p0", "outside"], "abstract": "From OpenAlex."}
    known = [*RECORDS, BY_PMID, BY_TITLE, paper("Tides of the salt marsh", doi="10.1000/other")]
    papers = [it | cited | {"id": f"p{n}"} for n, it in enumerate(known)]
    with StandIn(Literature(papers)) as server:
        monkeypatch.setenv("CITEWALK_OPENALEX_URL", server.url)
        for name in ("CITEWALK_OPENALEX_KEY", "OPENALEX_API_KEY"):
            monkeypatch.delenv(name, raising=False)
        yield server


def test_fetching_resumes_is_paid_once_and_outlasts_a_clone(tmp_path, openalex):
    project = citewalk.Project.create(tmp_path / "review", "aspirin")
    project.add(upload(exports.scopus, *RECORDS, *OTHERS))
    project.include("10.1000/0")

    first = project.fetch_references(budget=1)
    assert (first.found, first.credits, first.without_references) == (100, 1, 53)
    assert "1 records can only be searched for by title, which would cost 10" in first.notices[1]
    assert not any(it.is_search for it in openalex.requests)
    with (project.folder / "openalex.jsonl").open("a") as file:
        file.write('{"record":"doi:10.1000/1')
    rest = cli_json("project", "add", "--online", cwd=project.folder)["fetched"]
    assert (rest["found"], rest["searched"], rest["waiting"]) == (152, 2, 0)
    assert (rest["without_references"], openalex.credits) == (1, 22)
    abstracts = {it.title: it.abstract for it in read_works(project.folder)[0]}
    assert [abstracts[it["title"]] for it in (RECORDS[1], BY_TITLE, WRONG_DOI)] == [
        *("Its own.", "From OpenAlex.", "")
    ]

    sent = len(openalex.requests)
    shutil.copytree(project.folder, tmp_path / "clone", ignore=shutil.ignore_patterns(".*cache"))
    clone = citewalk.Project(tmp_path / "clone")
    assert (clone.fetch_references().found, len(openalex.requests)) == (152, sent)
    assert [it.id for it in clone.decisions()] == ["doi:10.1000/0"]
    found = clone.next(200)
    assert found.remaining == 152
    assert sum(it.cites == ["doi:10.1000/0"] for it in found.papers) == 151
    assert clone.recommender.describe("pmid:1234567").abstract == "From OpenAlex."
    assert project.status().snapshot == found.snapshot


def test_records_are_kept_when_openalex_refuses(tmp_path, openalex, monkeypatch):
    monkeypatch.setenv("CITEWALK_OPENALEX_KEY", "unknown-key")
    project = citewalk.Project.create(tmp_path)
    (tmp_path / "a.ris").write_text(exports.ris(RECORDS[:5]))
    done = cli("project", "add", "a.ris", "--online", cwd=tmp_path, status=2)
    assert "The project has 5 records." in done.stdout
    assert "unknown-key" not in done.stderr
    assert len(read_works(project.folder)[0]) == 5
