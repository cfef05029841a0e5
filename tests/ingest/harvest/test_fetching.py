"""What a harvest fetches around its seeds, and what it sends."""

import time

import pytest

from citewalk.core.entry import Entry
from citewalk.ingest.harvest import cache
from citewalk.ingest.harvest.settings import Settings
from citewalk.operations.harvest import SavedHarvest
from tests.ingest.harvest.helpers import by_doi, by_title, fetched, searches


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


def test_hundreds_of_seeds(serve, fetch, field):
    server = serve(field)
    assert len(fetch(by_doi(field[100:350])).found) == 250
    assert set(server.statuses) == {200}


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
