import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.ingest.harvest import cache, client
from citewalk.ingest.importer import import_files
from tests.ingest.harvest.conftest import serve, waits  # noqa: F401
from tests.support.processes import cli, cli_json
from tests.support.stand_in import Reply

ATOM = "{http://www.w3.org/2005/Atom}"
AWKWARD = "Quiver *lattices* [x](y) & `z` $a_b$ 1 < 2 ]]> \\"


def ago(days):
    return str(date.today() - timedelta(days))


def paper(name, title, days, *references, **more):
    day = ago(days)
    fields = {"id": name, "doi": f"10.1234/{name}", "title": title, "date": day}
    return fields | {"year": int(day[:4]), "references": list(references)} | more


OLD = [
    paper("root", "Spinor bundles", 900),
    paper("first", "Quiver gauge origins", 800, "root"),
    paper("a", "Quiver lattices", 500, "first"),
    paper("b", "Sparse quiver lattices revisited", 400, "first"),
    paper("citer", "Quiver lattices applied", 300, "a", "b"),
    paper("other", "Plasma turbulence", 40),
]
NEW = [
    paper("close", AWKWARD, 5, "a", "b"),
    paper("passing", "Bird song", 4, "a", *(f"10.1234/bird{it}" for it in range(40))),
    paper("unrelated", "Plasma waves", 3, "other"),
]


def imported(folder, papers):
    (path := folder / "papers.jsonl").write_text("\n".join(map(json.dumps, papers)))
    import_files(Corpus(folder / "corpus"), [path])
    return folder / "corpus"


def dois(papers):
    return [it.doi.removeprefix("10.1234/") for it in papers]


@pytest.fixture
def project(tmp_path):
    corpus = imported(tmp_path, OLD)
    return citewalk.Project.create(tmp_path / "project", corpus=corpus, seeds=["a", "b"])


def test_rounds_go_on_until_nothing_is_new(project):
    first = project.links()
    assert [(it.id, it.seeds) for it in first.papers] == [
        ("first", ["a", "b"]),
        ("citer", ["a", "b"]),
    ]
    assert not project.links().seeds
    assert {it.id for it in project.next(5).papers} == {"first", "citer"}

    project.include("first")
    assert [(it.id, it.cites) for it in project.waiting()] == [
        ("citer", ["10.1234/a", "10.1234/b"])
    ]
    second = cli_json("project", "links", cwd=project.folder)
    assert [second[it] for it in ("round", "seeds", "linked", "already_seen")] == [
        2,
        ["first"],
        3,
        2,
    ]

    project.exclude("root")
    flow = project.report().other_methods
    assert (flow.identified["citation searching"], flow.not_screened) == (3, 1)
    assert not project.links().seeds


def test_an_imported_corpus_gives_its_gains_once_and_only_when_they_were_written(project, tmp_path):
    feed, page = tmp_path / "new.atom", tmp_path / "new.md"
    assert not project.new(feed).papers
    imported(tmp_path, [*OLD[:3], OLD[3] | {"retracted": True}, *OLD[4:], *NEW])

    def fail(*_):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        project.new(show=fail)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: citewalk.Project(project.folder).new(feed), range(2)))
    assert sorted((dois(it.papers), dois(it.retracted)) for it in runs) == [
        ([], []),
        (["close"], ["b"]),
    ]

    written = feed.read_bytes()
    titles = [it.findtext(f"{ATOM}title") for it in ElementTree.XML(written).iter(f"{ATOM}entry")]
    assert titles == [f"RETRACTED: {OLD[3]['title']}", AWKWARD]
    quiet = cli("project", "new", "--quiet", "--output", feed, cwd=project.folder)
    assert (quiet.stdout, quiet.stderr, feed.read_bytes()) == ("", "", written)

    project.new(page)
    inline = [it for block in MarkdownIt().parse(page.read_text()) for it in block.children or ()]
    assert AWKWARD in [it.content for it in inline if it.type == "text"]
    with pytest.raises(citewalk.InvalidInputError, match="no list of new papers"):
        project.new(project.folder / "history.jsonl", format="atom")


def test_a_harvest_gains_late_works_and_retractions_though_its_cache_is_fresh(serve, tmp_path):  # noqa: F811
    late = paper("late", "Quiver lattices at last", 80, "a", "b", indexed=ago(10))
    server = serve([*OLD, *NEW, late, paper("recent", "Tides", 30, "a", *NEW[1]["references"])])
    server.until(ago(20))
    project = citewalk.Project.create(tmp_path, seeds=["10.1234/a", "10.1234/b"])
    assert dois(project.links(online=True).papers) == ["first", "citer", "recent"]
    assert not project.new().papers

    server.until(ago(0))
    server.literature.papers["b"] = OLD[3] | {"retracted": True}
    server.interfere = lambda it: Reply(400) if "cites" in it.query.get("filter", "") else None
    failed = cli("project", "new", "--quiet", cwd=tmp_path, status=1)
    assert "RETRACTED" in failed.stdout
    assert "not complete" in failed.stderr

    server.interfere = lambda it: None
    news = project.new()
    assert (sorted(dois(news.papers)), news.retracted, news.credits) == (["close", "late"], [], 1)


@pytest.mark.slow
def test_papers_chased_online_join_a_projects_records(serve, tmp_path):  # noqa: F811
    serve(OLD)
    (export := tmp_path / "export.csv").write_text("title,doi\nQuiver lattices,10.1234/a\n")
    project = citewalk.Project.create(tmp_path / "project")
    project.add(export)
    project.include("10.1234/a")

    printed = cli("project", "links", "--online", "--format", "ris", cwd=project.folder).stdout

    assert printed.count("TY  -") == 2
    assert (
        sorted(dois(project.next(5).papers))
        == sorted(dois(project.waiting()))
        == ["citer", "first"]
    )
    assert project.report().other_methods.identified == {"citation searching": 2}
    assert not project.links(online=True).seeds


def test_a_round_says_how_many_of_its_papers_the_records_had(serve, tmp_path):  # noqa: F811
    serve(OLD)
    rows = "title,doi\nQuiver lattices,10.1234/a\nQuiver gauge origins,10.1234/first\n"
    (export := tmp_path / "export.csv").write_text(rows)
    project = citewalk.Project.create(tmp_path / "project")
    project.add(export)
    project.include("10.1234/a")

    found = project.links(online=True)

    assert len(found.papers) == 2
    assert any("already had 1." in it for it in found.notices)
    assert project.report().other_methods.identified == {"citation searching": 1}
    assert "counts under the database" in project.report().markdown()


def test_waiting_papers_are_not_said_to_lack_an_included_one(project):
    project.links()
    assert "from citation chasing" in project.next().stopping.message


@pytest.mark.slow
def test_a_refresh_of_an_old_cache_goes_on_where_its_budget_ran_out(serve, tmp_path, monkeypatch):  # noqa: F811
    more = [paper(f"n{it}", f"Quiver lattices {'x' * it}", it, "a", "b") for it in range(1, 8)]
    server = serve([*OLD, *more])
    server.until(ago(20))
    project = citewalk.Project.create(tmp_path, seeds=["10.1234/a", "10.1234/b"])
    project.links(online=True)
    server.until(ago(0))
    later = time.time() + 2 * cache.FRESH_DAYS * 86_400
    monkeypatch.setattr(cache, "time", lambda: later)
    monkeypatch.setattr(client, "PAGE_SIZE", 5)

    first, second = project.new(budget=1), project.new(budget=1)

    assert "Run it again to go on" in first.stopped
    assert (len(first.papers), len(second.papers), second.stopped) == (5, 2, "")
