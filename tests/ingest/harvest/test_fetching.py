import re
import time

import pytest
from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.core.errors import BusyError, InvalidInputError, NotFoundError, UnavailableError
from citewalk.documents.bibliography.seeds import entry_for
from citewalk.ingest.harvest import cache
from citewalk.ingest.harvest.budget import default_budget
from citewalk.ingest.harvest.settings import Settings
from citewalk.ingest.harvest.transport import Transport
from citewalk.operations.harvest import SavedHarvest
from tests.support.openalex import SHED, Reply


def by_doi(papers):
    return [Entry(key=paper["id"], doi=paper["doi"]) for paper in papers]


def by_title(papers):
    return [
        Entry(key=it["id"], title=it["title"], authors=it["authors"], year=it["year"])
        for it in papers
    ]


def found(server, report):
    return {it.entry: server.literature.names[it.id] for it in report.found}


def fetched(server, fetch):
    return {server.literature.names[work] for work in fetch.records}


def searches(server):
    return [request for request in server.requests if request.is_search]


def test_default_budgets():
    assert (default_budget(30, 0), default_budget(30, 30)) == (200, 400)
    assert default_budget(10_000, 10_000) < 1000


def test_it_fetches_each_kind_of_neighbour_and_nothing_else(serve, fetch):
    server = serve(
        [
            {
                "id": "seed",
                "doi": "10.1/s",
                "authors": ["A"],
                "topic": "t",
                "references": ["r", "x"],
            },
            {"id": "r", "references": ["its reference"]},
            {"id": "its reference"},
            {"id": "citer", "references": ["seed", "cocited"]},
            {"id": "cocited"},
            {"id": "same author", "authors": ["A"]},
            {"id": "same topic", "topic": "t"},
            {"id": "stranger", "authors": ["B"], "topic": "u"},
        ]
    )
    report = fetch([Entry(doi="10.1/s")])
    assert fetched(server, fetch) == set(server.literature.papers) - {"stranger"}
    assert (report.requests, report.credits) == (len(server.requests), server.credits)
    assert report.complete
    assert not report.notices


@pytest.mark.parametrize("copies", [1, 5])
def test_every_kind_of_identifier_singly_and_in_bulk(serve, fetch, copies):
    papers, entries = [], {}
    for n in range(copies):
        for typed, paper in {
            f"10.1234/a{n}": {"doi": f"10.1234/a{n}"},
            f"10.1234/b,c|d#{n}": {"doi": f"10.1234/b,c|d#{n}"},
            f"10.1234/second{n}": {"doi": f"10.1234/first{n}", "second_doi": f"10.1234/second{n}"},
        }.items():
            papers.append({"id": typed, **paper})
            entries[typed] = Entry(key=typed, doi=typed)
        for typed, paper in {
            f"arXiv:2101.0000{n}": {"arxiv": f"2101.0000{n}"},
            f"hep-th/990100{n}": {"arxiv": f"hep-th/990100{n}", "doi": f"10.1234/published{n}"},
            f"PMID:1234{n}": {"pmid": f"1234{n}"},
        }.items():
            papers.append({"id": typed, **paper})
            entries[typed] = entry_for(typed)
    server = serve(papers)
    report = fetch(
        [*entries.values(), Entry(key="absent", doi="10.1234/absent"), Entry(key="bare")]
    )
    assert found(server, report) == {name: name for name in entries}
    assert report.not_found == ["absent", "bare"]
    assert set(server.statuses) == {200, 404}


@pytest.mark.parametrize("merged_status", [301, 404])
@pytest.mark.parametrize("count", [1, 6])
def test_a_merged_id_leads_to_its_survivor(serve, fetch, field, merged_status, count):
    server = serve(field[:6], merged={f"old{n}": f"p{n}" for n in range(6)})
    server.merged_status = merged_status
    entries = [Entry(key=f"p{n}", id=server.literature.work_id(f"old{n}")) for n in range(count)]
    assert found(server, fetch(entries)) == {entry.key: entry.key for entry in entries}


def test_absent_dois_among_many_cost_nothing_more(serve, fetch):
    server = serve([{"id": "a", "doi": "10.1/a"}])
    report = fetch([Entry(doi=f"10.1/{name}") for name in "abcdefgh"])
    assert len(report.not_found) == 7
    assert sum("doi:" in it.query.get("filter", "") for it in server.requests) == 1


@pytest.mark.parametrize("trait", ["xpac", "pulled", "retracted"])
@pytest.mark.parametrize("entries", [by_doi, by_title])
def test_entries_and_references_that_lists_or_searches_omit(serve, fetch, field, trait, entries):
    own = [{**paper, trait: True, "references": ["cited"]} for paper in field[:5]]
    server = serve([*own, {"id": "cited", trait: True}])
    assert len(fetch(entries(own)).found) == 5
    assert "cited" in fetched(server, fetch)
    assert set(server.statuses) == {200}


def test_a_copy_in_the_expansion_corpus_makes_no_title_ambiguous(serve, fetch, field):
    server = serve([{**field[0], "id": "copy", "doi": None, "xpac": True}, field[0]])
    assert found(server, fetch(by_title(field[:1]))) == {"p0": "p0"}
    assert fetched(server, fetch) == {"p0"}


def test_each_unmatched_entry_has_a_cause_and_a_remedy(serve, fetch, field):
    other = {**field[1], "title": "Wholly other words stand here", "references": []}
    known = {"id": "known", "doi": "10.1/known"}
    serve([field[0], {**field[0], "id": "twin", "doi": "10.1234/twin"}, other, known])
    causes = {
        "10.1234/twin": by_title(field)[0],
        "the DOI 10.1/absent.": Entry(doi="10.1/absent"),
        "its title, authors and year": Entry(title="A book on nothing much"),
        'another work: "Wholly other': replace(by_title(field)[5], doi="10.1234/p1"),
        "no identifier and no title": Entry(key="bare"),
    }
    report = fetch([Entry(doi="10.1/known"), *causes.values()])
    assert [it.index for it in report.unmatched] == [1, 2, 3, 4, 5]
    for cause, unmatched in zip(causes, report.unmatched, strict=True):
        assert cause in unmatched.cause
        assert unmatched.remedy


def test_a_seed_under_another_identifier_is_not_paid_for_again(serve, fetch, field):
    serve(field)
    first = fetch(by_doi(field[200:203]), budget=2)
    fetch(by_doi(field[200:203]))
    assert fetch([Entry(id=it.id) for it in first.found]).requests == 0


def test_a_doi_of_another_work_gives_way_to_the_title(serve, fetch, field):
    server = serve([field[0], {**field[1], "title": "Wholly other words stand here"}])
    entry = replace(by_title(field)[0], doi="10.1234/p1")
    assert found(server, fetch([entry])) == {"p0": "p0"}


def test_hundreds_of_seeds(serve, fetch, field):
    server = serve(field)
    assert len(fetch(by_doi(field[100:350])).found) == 250
    assert set(server.statuses) == {200}


def test_titles_are_matched_among_the_harvest_before_they_are_searched_for(serve, fetch, field):
    server = serve(field)
    report = fetch(by_title(field[200:230]))
    assert found(server, report) == {paper["id"]: paper["id"] for paper in field[200:230]}
    assert len(searches(server)) <= 4
    assert fetch(by_title(field[200:230])).requests == 0


@pytest.mark.parametrize(
    "title",
    [
        "Cats, dogs | mice: NOT a review! (Part 1 AND 2)",
        'Schrödinger\'s "cat" in $N=2$ super-gravity?',
        "量子 重力 理論",
    ],
)
def test_a_title_is_made_safe_for_the_filter(serve, fetch, title):
    server = serve([{"id": "a", "title": title, "authors": ["Ann Lee"], "year": 2000}])
    assert fetch([Entry(key="k", title=title, authors=["Lee, A."], year=2000)]).found
    assert 400 not in server.statuses


def test_a_formatted_reference(serve, fetch, field):
    server, paper = serve(field[:3]), field[2]
    text = f"{paper['authors'][0]} ({paper['year']}). {paper['title']}. Phys. Rev. 12, 34-56."
    assert found(server, fetch([Entry(key="k", text=text)])) == {"k": "p2"}


def test_an_ambiguous_title_is_not_guessed(serve, fetch, field):
    serve([field[0], {**field[0], "id": "twin", "doi": "10.1234/twin"}])
    report = fetch(by_title(field[:1]))
    assert (report.found, report.ambiguous) == ([], ["p0"])


@pytest.mark.parametrize("entry", [Entry(arxiv="2101.00001"), None])
def test_the_citers_of_both_versions_are_fetched(serve, fetch, field, entry):
    preprint = {**field[0], "id": "preprint", "doi": None, "arxiv": "2101.00001"}
    citers = [{"id": f"cites {it}", "references": [it]} for it in ("p0", "preprint")]
    server = serve([field[0], preprint, *citers])
    assert fetch([entry] if entry else by_title(field[:1])).found
    assert len(fetched(server, fetch)) == 4


def test_a_famous_seed_does_not_eat_the_budget(serve, fetch):
    crowd = [{"id": f"c{n}", "year": 2020, "references": ["famous"]} for n in range(3000)]
    seeds = [{"id": name, "doi": f"10.1/{name}"} for name in ("famous", "known", "rare")]
    seeds[1]["citations"] = 50_000
    close = [
        {"id": "cites rare", "year": 1990, "references": ["rare", "cocited"]},
        {"id": "cites two", "year": 1990, "references": ["famous", "known"]},
        {"id": "cocited"},
    ]
    server = serve(seeds + crowd + close)
    assert fetch(by_doi(seeds), budget=10).credits == 10
    assert fetched(server, fetch) >= {"cites rare", "cites two", "cocited"}


def test_small_budgets_add_up_to_the_whole_harvest(serve, fetch, field):
    server, entries = serve(field), by_doi(field[200:210])
    reports = [fetch(entries, budget=3)]
    assert "budget of 3 credits ran out" in reports[0].notices[0]
    while not reports[-1].complete:
        reports.append(fetch(entries, budget=3))
        assert len(reports) < 20
    assert max(report.credits for report in reports) == 3
    assert len({request.url for request in server.requests}) == len(server.requests)
    assert fetch(entries).requests == 0


def test_entries_that_the_budget_did_not_reach_are_named(serve, fetch, field):
    loners = [{**paper, "references": []} for paper in field[:3]]
    serve(loners)
    report = fetch(by_title(loners), budget=15)
    assert (len(report.found), report.waiting) == (1, ["p1", "p2"])
    assert "Entries still waiting (2): 'p1', 'p2'." in report.notices
    assert len(fetch(by_title(loners)).found) == 3


def test_a_smaller_run_does_not_cancel_one_that_was_cut_short(serve, fetch, field):
    loner = {"id": "loner", "doi": "10.1/loner"}
    serve([*field, loner, {"id": "apart", "title": "A title that stands quite apart"}])
    entries = [*by_doi(field[200:210]), Entry(key="k", title="A title that stands quite apart")]
    assert fetch(entries, budget=2).waiting == ["k"]
    assert not fetch(by_doi([loner]), budget=1).complete
    smaller = fetch(by_doi([loner]))
    assert (smaller.complete, len(smaller.found), smaller.papers > 250) == (True, 1, True)
    assert (fetch(entries).requests, len(fetch(entries).found)) == (0, 11)


def test_refused_pages_stay_due_however_long_the_other_lists(serve, fetch):
    citers = [{"id": f"c{n}", "references": ["a"]} for n in range(1500)]
    server = serve([{"id": "a", "doi": "10.1/a", "references": ["r"]}, {"id": "r"}, *citers])
    server.interfere = lambda it: Reply(403) if "openalex:" in it.query.get("filter", "") else None
    entries = [Entry(doi="10.1/a")]
    assert not fetch(entries).complete
    assert not fetch(entries).complete
    server.interfere = lambda request: None
    assert fetch(entries).complete
    assert "r" in fetched(server, fetch)


def test_a_refused_look_up_is_not_an_absent_work(serve, fetch):
    server = serve([{"id": "a", "doi": "10.1/a"}, {"id": "b", "second_doi": "10.1/second"}])
    server.interfere = lambda it: Reply(403) if "doi:" in it.query.get("filter", "") else None
    entries = [Entry(doi="10.1/a"), Entry(doi="10.1/second")]
    assert fetch(entries).waiting == ["10.1/second"]
    server.interfere = lambda request: None
    assert len(fetch(entries).found) == 2


def test_no_budget_still_finds_dois(serve, fetch, field):
    serve(field)
    report = fetch(by_doi(field[:6]), budget=0)
    assert (len(report.found), report.credits) == (6, 0)


@pytest.mark.parametrize("tells_remaining", [True, False])
def test_the_daily_budget_stops_it_until_tomorrow(serve, fetch, field, waits, tells_remaining):
    server = serve(field, daily_credits=3)
    server.tells_remaining = tells_remaining
    report = fetch(by_doi(field[200:210]))
    assert re.search("daily budget ran out.*Run it again in 9 hours.*free key", report.stopped)
    assert (server.statuses[429], waits) == (0 if tells_remaining else 1, [])
    server.daily_credits = 1000
    assert fetch(by_doi(field[200:210])).papers > report.papers


def test_an_outage_midway_keeps_what_there_is(serve, fetch, field):
    server = serve(field)
    server.interfere = lambda request: Reply(502) if len(server.requests) > 3 else None
    report = fetch(by_doi(field[200:210]))
    assert (len(report.found), report.complete) == (10, False)
    assert "not answering (status 502)" in report.notices[0]


def test_an_interrupted_harvest_resumes(serve, fetch, field):
    def interrupt(step, share):
        if len(server.requests) == 4:
            raise KeyboardInterrupt

    server = serve(field)
    with pytest.raises(KeyboardInterrupt):
        fetch(by_doi(field[200:210]), progress=interrupt)
    assert fetch(by_doi(field[200:210])).complete
    assert len({request.url for request in server.requests}) == len(server.requests) > 4


def test_lists_go_on_while_search_is_down(serve, fetch, field):
    server = serve(field)
    server.interfere = lambda request: Reply(503) if request.is_search else None
    report = fetch([*by_doi(field[200:205]), Entry(key="k", title="A title that is absent")])
    assert (report.waiting, len(searches(server))) == (["k"], 4)
    assert report.papers > 200


def test_refused_filters_are_done_without(serve, fetch, field):
    def refuse(request):
        if "authorships" in request.query.get("filter", "") or "search.title" in request.query:
            return Reply(400, {"message": "not a valid field"})
        return None

    server = serve(field[:30])
    server.interfere = refuse
    report = fetch(by_title(field[20:21]))
    assert report.found
    assert report.papers > 20
    assert 'refused: 1 (status 400: "not a valid field")' in report.stopped
    assert not report.complete
    server.interfere = lambda request: None
    assert fetch(by_title(field[20:21])).complete
    assert any("authorships" in it.query.get("filter", "") for it in server.requests[-3:])


@pytest.mark.parametrize("status", [429, 503])
def test_shed_searches_are_told_of_and_not_waited_for(serve, fetch, field, waits, status):
    server = serve([*field[:40], {"id": "apart", "title": "A title that stands quite apart"}])
    server.sheds_with, server.keys["key"] = status, True
    entries = [*by_doi(field[20:25]), Entry(key="k", title="A title that stands quite apart")]
    report = fetch(entries)
    assert (report.waiting, report.papers > 20, waits) == (["k"], True, [])
    assert SHED in report.stopped
    assert "openalex.org/settings/api-key" in report.stopped
    assert len(fetch(entries, settings=Settings.from_environment().with_key("key")).found) == 6


def test_a_key_that_is_not_activated(serve, fetch, field, monkeypatch):
    server = serve(field[:5])
    server.keys["new"] = False
    monkeypatch.setenv("CITEWALK_OPENALEX_KEY", "new")
    with pytest.raises(InvalidInputError, match=r"link that was mailed.*Confirm your account"):
        fetch(by_doi(field[:5]))
    assert len(server.requests) == 1


def test_a_new_account_waits_for_its_credits(serve, fetch, field, monkeypatch):
    server = serve(field[:40])
    server.keys["new"], server.new_account = True, (2, 0.3)
    monkeypatch.setattr(Transport, "sleep", lambda _, seconds: time.sleep(seconds))
    settings = Settings.from_environment().with_key("new")
    assert fetch(by_doi(field[20:25]), settings=settings).complete
    assert server.statuses[429]


def test_a_filter_that_is_too_wide_is_split(serve, fetch, field, waits):
    def refuse(request):
        if request.query.get("filter", "").count("|") >= 10:
            return Reply(429, {"reason": "wide_or_filter"}, {"Retry-After": "1"})
        return None

    server = serve(field[:120])
    server.interfere = refuse
    sizes = [fetch(by_doi(field[50:80]), budget=5).papers for _ in range(2)]
    assert sizes[0] < sizes[1]
    report = fetch(by_doi(field[50:80]))
    assert (len(report.found), report.complete, waits) == (30, True, [])
    assert report.papers > 115


def test_with_no_seed_and_no_corpus_it_says_why(serve, fetch, field):
    server = serve(field[:1])
    with pytest.raises(InvalidInputError, match="nothing to ask"):
        fetch([Entry(key="bare")])
    with pytest.raises(NotFoundError, match=r"not found on OpenAlex \(1\): '10.1/x'"):
        fetch([Entry(doi="10.1/x")])
    with pytest.raises(InvalidInputError, match=r"raise --budget.*waiting"):
        fetch(by_title(field[:1]), budget=9)
    server.daily_credits, server.tells_remaining = 0, False
    with pytest.raises(BusyError, match="daily budget"):
        fetch(by_title(field[:1]))


def test_an_unreachable_server(fetch):
    with pytest.raises(UnavailableError, match=r"127\.0\.0\.1 is not answering"):
        fetch([Entry(doi="10.1/x")])


def test_lists_and_records_age_out(serve, fetch, field, monkeypatch):
    serve(field[:20])
    fetch(by_doi(field[:1]))
    later = [{**field[0], "retracted": True}, *field[1:20], {"id": "new", "references": ["p0"]}]
    server = serve(later)
    monkeypatch.setattr(cache, "time", lambda: time.time() + 29 * 86_400)
    assert fetch(by_doi(field[:1])).requests == 0
    monkeypatch.setattr(cache, "time", lambda: time.time() + 31 * 86_400)
    report = fetch(by_doi(field[:1]))
    assert "new" in fetched(server, fetch)
    assert fetch.records[report.found[0].id]["is_retracted"]
    assert fetch(by_doi(field[:1])).requests == 0


def test_a_draft_leaves_the_machine_only_without_entries(serve, fetch, field):
    server, texts = (
        serve(field[:40]),
        [f"Our secret is that a {it['title']} exists" for it in field],
    )
    fetch(by_doi(field[:1]), texts=texts)
    assert not searches(server)
    assert fetch([Entry(key="bare")], texts=texts).complete
    assert 1 <= len(searches(server)) <= 8
    assert fetch([], texts=texts).requests == 0


def test_an_edited_bibliography_keeps_its_online_folder(serve, field, tmp_path, monkeypatch):
    def folder_of(entries, texts=()):
        return SavedHarvest(entries, Settings.from_environment(), texts=texts).folder

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    serve([])
    first = folder_of(by_doi(field[:10]))
    assert first.is_relative_to(tmp_path)
    assert folder_of(by_doi(field[13:2:-1])) == first
    assert folder_of(by_doi(field[9:10] + field[50:60])) != first
    assert folder_of([], ["dark matter"]) == folder_of([], ["dark matter", "halo mass"])
    serve([])
    assert folder_of(by_doi(field[:10])) != first
