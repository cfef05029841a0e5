"""Harvests that start from text about the work, or are widened by it."""

import re

import pytest

from citewalk.core.errors import BusyError, InvalidInputError, NotFoundError, UnavailableError
from citewalk.ingest.harvest.about_query import AboutQuery
from citewalk.ingest.harvest.online import read_record
from citewalk.ingest.harvest.settings import Settings
from citewalk.operations.harvest import SavedHarvest
from tests.ingest.harvest.helpers import by_doi, fetched, searches
from tests.support.openalex import SHED, Reply

TEXT = "Coral bleaching in warm lagoons. We show that bleaching kills the coral's polyps."
PAPERS = [
    {"id": "all words", "title": "Warm lagoons: coral bleaching, polyps", "references": ["cited"]},
    {"id": "one word", "title": "What kills trees"},
    {"id": "cited", "title": "Symbionts"},
    {"id": "citer", "title": "Reefs", "references": ["all words"]},
    {"id": "cover", "title": "Warm lagoons: coral bleaching", "work": {"type": "paratext"}},
    {"id": "ice", "doi": "10.1/ice", "title": "Glaciers", "references": ["snow"]},
    {"id": "snow", "title": "Firn"},
]
AROUND_TEXT = {"all words", "one word", "cited", "citer"}


def refuse_meaning(reply):
    return lambda request: reply if "search.semantic" in request.query else None


def sent(server, parameter):
    return [it.query[parameter] for it in server.requests if parameter in it.query]


def test_text_alone_starts_a_harvest_and_a_repeat_costs_nothing(serve, fetch, folder):
    server = serve(PAPERS)
    report = fetch([], about=TEXT)
    assert fetched(server, fetch) == AROUND_TEXT
    assert [server.literature.names[it] for it in report.about_seeds] == ["all words", "one word"]
    assert sent(server, "search.semantic") == [TEXT]
    assert (report.complete, report.credits, set(server.statuses)) == (True, server.credits, {200})
    assert report.notices == [
        "OpenAlex was sent all of your text, and from it the keywords: "
        "bleaching, coral, lagoons, warm, polyps."
    ]
    again = fetch([], about=f"  {TEXT}\n")
    assert (again.requests, again.about_seeds, again.notices) == (0, report.about_seeds, [])
    assert not any(b"We show" in it.read_bytes() for it in (folder.path / "harvest").iterdir())


def test_text_widens_a_harvest_of_entries(serve, fetch):
    server, entries = serve(PAPERS), by_doi(PAPERS[5:6])
    fetch(entries)
    assert fetched(server, fetch) == {"ice", "snow"}
    fetch(entries, about=TEXT)
    assert fetched(server, fetch) == {"ice", "snow", *AROUND_TEXT}


def test_an_edited_text_pays_only_for_its_searches(serve, fetch):
    server = serve(PAPERS)
    fetch([], about=TEXT)
    server.requests = []
    assert fetch([], about=f"{TEXT} It is so.").credits == 10
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "text",
    [
        'coral NOT bleaching AND "lagoons (warm',
        "coral,bleaching|lagoons&filter=doi:x#warm + 100%",
        "coral* bleaching? lagoons~2 !warm \\ \x00\x1b[2J",
    ],
)
def test_the_text_stays_text(serve, fetch, text):
    server = serve(PAPERS)
    report = fetch([], about=text)
    assert server.literature.names[report.about_seeds[0]] == "all words"
    assert set(server.statuses) == {200}
    assert all(len(it.query) == 3 for it in searches(server))  # With per_page and select.
    assert not re.search(r'["*?~|()\\\x00-\x1f]|AND|NOT', *sent(server, "search.semantic"))
    assert all(re.fullmatch(r"[a-z0-9]+( (OR )?[a-z0-9]+)*", it) for it in sent(server, "search"))


@pytest.mark.parametrize("filler", ["coral reefs ", "珊瑚礁", "🪸 ", "x"])
def test_only_the_start_of_a_long_text_is_sent(serve, fetch, filler):
    server = serve(PAPERS)
    report = fetch([], about=f"{TEXT} {filler * 1500} {'secret ' * 100_000}")
    [opening] = sent(server, "search.semantic")
    assert set(server.statuses) == {200}
    assert 500 < len(opening) <= 1500
    assert not any("secret" in it.url for it in server.requests)
    assert f"sent the first {len(opening):,} characters of your text" in report.notices[0]


def test_keywords_are_the_subject_and_not_the_stock_phrases():
    abstract = (
        "Tachyon condensation on branes. In this paper we study results. We show in this paper "
        "that the results of this study of 2001 tachyons explain $\\mathcal{N}$ solitons, "
        "a soliton being a lump."
    )
    assert AboutQuery.of(abstract).keywords[:4] == ["tachyon", "condensation", "branes", "solitons"]
    assert AboutQuery.of("IL-6 and co-citation in 10-20 X-rays").keywords == [
        "co citation",
        "x rays",
        "il 6",
    ]


@pytest.mark.parametrize(("text", "message"), [("the of, and?", "no word"), (" \n", "nothing to")])
def test_text_without_words_is_never_sent(serve, fetch, text, message):
    server = serve(PAPERS)
    with pytest.raises(InvalidInputError, match=message):
        fetch([], about=text)
    assert server.requests == []
    report = fetch(by_doi(PAPERS[5:6]), about=text)
    assert not searches(server)
    assert ("It was not sent" in "".join(report.notices)) == bool(text.strip())


def test_text_that_finds_nothing(serve, fetch):
    serve(PAPERS)
    with pytest.raises(NotFoundError, match=r"found no work for your text.*Try other words"):
        fetch([], about="Korallenbleiche und Erwärmung")


@pytest.mark.parametrize(
    ("reply", "waited"),
    [
        (Reply(400, {"message": "Own words"}), []),
        (Reply(401, {"message": "Own words"}), []),
        (Reply(503, {"message": "Own words"}, {"Retry-After": "60"}), []),
        (Reply(429, {"message": "Own words", "reason": "semantic_search"}), [1, 2, 4]),
    ],
)
def test_without_the_meaning_search_it_goes_on_with_keywords(serve, fetch, waits, reply, waited):
    server = serve(PAPERS)
    server.interfere = refuse_meaning(reply)
    report = fetch([], about=TEXT)
    assert fetched(server, fetch) == AROUND_TEXT - {"one word"}
    assert re.match("The meaning search failed, so only .* keywords .*Own words", report.stopped)
    assert (report.complete, waits) == (False, waited)
    server.interfere, server.requests = lambda request: None, []
    assert fetch([], about=TEXT).complete
    assert (len(searches(server)), fetched(server, fetch)) == (1, AROUND_TEXT)


def test_with_no_search_at_all_only_entries_can_go_on(serve, fetch):
    server = serve(PAPERS)
    server.sheds_with = 503
    with pytest.raises(UnavailableError, match=SHED):
        fetch([], about=TEXT)
    report = fetch(by_doi(PAPERS[5:6]), about=TEXT)
    assert (fetched(server, fetch), SHED in report.stopped) == ({"ice", "snow"}, True)


def test_budgets(serve, fetch):
    server = serve(PAPERS)
    with pytest.raises(InvalidInputError, match="a search 10"):
        fetch([], about=TEXT, budget=9)
    server.daily_credits, server.tells_remaining = 0, False
    with pytest.raises(BusyError, match="daily budget"):
        fetch([], about=TEXT)
    assert len(server.requests) == 1

    server.daily_credits, server.requests = 1000, []
    reports = [fetch([], about=TEXT, budget=11) for _ in range(5)]
    assert (reports[0].complete, reports[-1].complete) == (False, True)
    assert max(it.credits for it in reports) == 11
    assert len({it.url for it in server.requests}) == len(server.requests)


def test_a_later_run_finishes_a_texts_harvest_without_sending_the_text(serve, fetch):
    server = serve(PAPERS)
    assert not fetch([], about=TEXT, budget=10).complete
    server.requests = []
    assert fetch(by_doi(PAPERS[5:6])).complete
    assert fetched(server, fetch) > AROUND_TEXT
    assert not searches(server)


def test_an_edited_text_keeps_its_online_folder(serve, tmp_path, monkeypatch):
    def folder_of(about, entries=()):
        return SavedHarvest(entries, Settings.from_environment(), about=about).folder

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    serve([])
    first = folder_of(TEXT)
    assert folder_of(TEXT.replace("kills", "harms")) == first
    assert folder_of("Coral reefs") != first
    assert folder_of(f"{TEXT} {'Filler ' * 300} secret", by_doi(PAPERS[5:6])) == first
    assert "secret" not in read_record(first).about


def test_text_is_not_said_to_be_sent_if_no_connection_was_made(fetch):
    with pytest.raises(UnavailableError, match="is not answering") as refused:
        fetch([], about=TEXT)
    assert "was sent" not in str(refused.value)
