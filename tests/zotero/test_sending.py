import copy
import json

import pytest

import citewalk
from citewalk import BusyError, Entry, NotFoundError, Project, StateError, Zotero
from citewalk.documents.export.types import TYPE_NAMES
from tests.support.stand_in import Reply

TITLE = "Thermal tolerance of branching corals in a warming lagoon"
AUTHOR = [{"creatorType": "author", "firstName": "Ana", "lastName": "Moreno"}]


def papers(count):
    return [Entry(title=f"Paper {it}", doi=f"10.1234/{it}x", year=2001) for it in range(count)]


def outcomes(report):
    return [it.outcome for it in report.papers]


def test_papers_go_fifty_at_a_time_and_a_second_run_writes_nothing(server):
    given = [*papers(103), Entry(title="Editorial"), papers(1)[0]]
    dry = Zotero().send(given, "Review/New", create=True, dry_run=True)
    assert not server.writes
    report = Zotero().send(given, "Review/New", create=True)
    assert outcomes(dry) == outcomes(report) == ["created"] * 104
    assert dry.collection == report.collection == "/Review/New"
    batches = [json.loads(it.body) for it in server.writes if it.path.endswith("/items")]
    assert list(map(len, batches)) == [50, 50, 4]
    assert [it.title for it in Zotero().read("Review").entries] == [it.title for it in given[:-1]]
    server.requests.clear()
    again = Zotero().send(given, "Review/New", create=True)
    assert (outcomes(again), again.collection_created) == (["present"] * 104, False)
    assert not server.writes


def test_a_collection_is_made_only_if_asked(web):
    with pytest.raises(NotFoundError, match="--create"):
        Zotero().send(papers(1), "New")
    assert not web.writes


@pytest.mark.parametrize(
    ("held", "given", "outcome"),
    [
        ({"title": "", "DOI": "https://doi.org/10.1234/AB"}, {"doi": "10.1234/ab"}, "added"),
        ({"extra": "PMID: 1234567"}, {"pmid": "1234567", "title": ""}, "added"),
        ({"url": "https://arxiv.org/abs/1901.01234v2"}, {"arxiv": "1901.01234"}, "added"),
        ({"title": TITLE.upper() + "."}, {"doi": "10.1234/ab"}, "added"),
        ({"title": TITLE.replace("Thermal", "Thremal"), "date": "2018"}, {}, "added"),
        ({"DOI": "10.48550/arxiv.1901.01234"}, {"doi": "10.1234/ab"}, "added"),
        ({"DOI": "10.1234/cd"}, {"doi": "10.1234/ab"}, "created"),
        ({"title": f"Correction to: {TITLE}"}, {}, "created"),
        ({"creators": [{"creatorType": "author", "name": "Li Wei"}]}, {}, "created"),
        (
            {"title": "Editorial", "pages": "1"},
            {"title": "Editorial", "pages": "90", "venue": "Reefs"},
            "created",
        ),
        ({"deleted": True}, {}, "created"),
    ],
)
def test_only_what_the_library_lacks_is_created(web, held, given, outcome):
    library = web.library
    old, target = library.add_collection("Old"), library.add_collection("Target")
    fields = {"title": TITLE, "creators": AUTHOR, "date": "2019", "collections": [old]}
    key = library.add(**fields | held)
    before = copy.deepcopy(library.items[key])
    entry = Entry(**{"title": TITLE, "authors": ["A. Moreno"], "year": 2019} | given)
    assert outcomes(Zotero().send(entry, "Target")) == [outcome]
    changes = {"collections": [old, target], "version": library.version}
    assert library.items[key] == before | (changes if outcome == "added" else {})
    assert outcomes(Zotero().send(entry, "Target")) == ["present"]
    assert len(library.items) == 1 + (outcome == "created")


def test_each_type_has_only_its_own_fields_and_keeps_its_identifiers(web):
    details = {"venue": "V", "volume": "1", "issue": "2", "pages": "3-4", "publisher": "P"}
    given = [
        Entry(
            title=f"A {kind}",
            type=kind,
            authors=["Ana Moreno", "Reef Consortium"],
            doi=f"10.1234/{at}x",
            pmid=f"123456{at}",
            arxiv=f"1901.0123{at}",
            **details,
        )
        for at, kind in enumerate(TYPE_NAMES)
    ]
    assert [it.error for it in Zotero().send(given, "/").papers] == [""] * len(given)
    for own, read in zip(given, Zotero().read().entries, strict=True):
        assert (read.type, read.doi, read.pmid, read.arxiv) == (
            own.type,
            own.doi,
            own.pmid,
            own.arxiv,
        )
        assert read.authors == ["Moreno, Ana", "Reef Consortium"]


@pytest.mark.parametrize("lost", ["collections", "papers", "notes"])
@pytest.mark.parametrize("reply", [Reply(200, delay=0.001), Reply(502)])
def test_a_lost_reply_makes_no_duplicate(server, topics, tmp_path, lost, reply):
    project = Project.create(tmp_path / "review", corpus=topics)
    project.include(["c1"], note="p < 0.05 & <b>\nSecond line")
    marks = [{"collections": b"parentCollection", "papers": b"creators", "notes": b"<p>"}[lost]]

    def lose(request):
        if marks and marks[0] in (request.body or b""):
            marks.clear()
            server.serve(request)
            return copy.deepcopy(reply)
        return None

    server.interfere = lose
    [sent] = Zotero().send(project, "New", create=True).papers
    paper, note = server.library.items.values()
    assert (sent.outcome, sent.key, sent.notes) == ("created", paper["key"], 1)
    assert paper["collections"] == list(server.library.collections)
    assert paper["abstractNote"].startswith("We study")
    assert note["note"] == "<p>p &lt; 0.05 &amp; &lt;b&gt;</p><p>Second line</p>"
    tokens = [it.headers.get("zotero-write-token") for it in server.writes]
    assert len(tokens) == len(set(tokens)) + 1
    server.requests.clear()
    assert Zotero().send(project, "New").papers[0].notes == 0
    assert not server.writes


def test_a_concurrent_edit_is_kept(server):
    library = server.library
    other, target = library.add_collection("Other"), library.add_collection("Target")
    key = library.add("Paper 0", DOI="10.1234/0x")

    def edit(request):
        if request.body and len(library.items) == 1:
            library.save(library.items, {"key": key, "collections": [other]})
            library.add("Paper 1", DOI="10.1234/1x")

    server.interfere = edit
    assert outcomes(Zotero().send(papers(2), "Target")) == ["added", "added"]
    assert [it["collections"] for it in library.items.values()] == [[other, target], [target]]


def test_it_gives_up_on_a_library_that_never_rests(web):
    web.interfere = lambda request: request.body and web.library.add("Another") and None
    with pytest.raises(BusyError, match="kept changing"):
        Zotero().send(papers(1), "/")
    assert len(web.writes) == 5


def test_failures_are_reported_and_the_rest_is_saved(web, topics):
    given = [Entry(title=TITLE, authors=["x" * 300]), "c2", "10.9999/unknown"]
    report = Zotero().send(given, "/", recommender=citewalk.open(topics))
    assert outcomes(report) == ["failed", "created", "failed"]
    assert "(413): Creator value too long" in report.papers[0].error
    assert [it.doi for it in Zotero().read().entries] == ["10.1234/c2"]


@pytest.mark.parametrize(("choice", "dialogs"), [("Always Allow", 1), ("Allow", 2)])
def test_the_application_asks_its_user(application, choice, dialogs):
    application.choice = choice
    assert outcomes(Zotero().send(papers(1), "New", create=True)) == ["created"]
    assert application.dialogs == dialogs


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("choice", "Deny", "denied in Zotero"), ("server_id", "", "Zotero 10. To use the web API")],
)
def test_an_application_that_takes_no_writes_is_explained(application, name, value, message):
    setattr(application, name, value)
    with pytest.raises(StateError, match=message):
        Zotero().send(papers(1), "/")
    assert not application.library.items
