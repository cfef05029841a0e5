import time

import pytest

from citewalk.core.errors import NotFoundError
from citewalk.ingest.harvest import chaser, citer_lists, client
from citewalk.ingest.harvest.settings import Settings
from citewalk.operations.links_online import links_online
from citewalk.operations.messages.links import LinksRequest
from tests.support.stand_in import Reply


def paper(name, *references, **more):
    fields = {"id": name, "doi": f"10.1234/{name}", "title": f"On {name}", "year": 2000}
    return fields | {"references": list(references)} | more


def cited(count):
    return [paper("a", "r"), paper("r"), *(paper(f"c{it}", "a") for it in range(count))]


@pytest.fixture
def chase(folder, monkeypatch):
    """With pages of five works."""
    monkeypatch.setattr(client, "PAGE_SIZE", 5)

    def run(seeds=("10.1234/a",), direction="both", budget=None, key=""):
        request = LinksRequest(seeds=list(seeds), direction=direction)
        return links_online(request, folder.path, Settings.from_environment().with_key(key), budget)

    return run


def names(server, answer):
    return {server.literature.names[it.id] for it in answer.papers}


def missing(answer):
    return [(it.direction, it.count, it.reason) for it in answer.missing]


def test_it_fetches_exactly_the_links_and_names_what_openalex_lacks(serve, chase):
    papers = [
        paper("a", "r", "former", "deleted", "cover", "r2", citations=9),
        *(paper(it, "further") for it in ("r", "r2", "survivor")),
        paper("cover", work={"type": "paratext"}),
        *(paper(f"c{it}", "a", "further") for it in range(6)),
        paper("obscure", "a", xpac=True),
        paper("further"),
    ]
    server = serve(papers, {"former": "survivor"})

    answer, chased = chase(["10.1234/a", "10.1234/unknown"])

    assert names(server, answer) == {it["id"] for it in papers} - {"a", "further"}
    assert chased.snapshot.size == len(papers) - 1
    assert missing(answer) == [("citers", 2, "unlisted"), ("references", 1, "deleted")]
    assert (answer.unknown_seeds, answer.complete) == (["10.1234/unknown"], False)


def test_it_resumes_within_a_budget_and_rereads_after_a_day(serve, chase, monkeypatch):
    server = serve(cited(12))

    first, chased = chase(budget=2)
    assert (missing(first), first.complete) == ([("citers", 2, "stopped")], False)
    assert "budget of 2 credits ran out" in chased.stopped

    later = time.time() + 2 * chaser.DAY
    monkeypatch.setattr(chaser, "time", lambda: later)
    second, _ = chase(budget=2)
    assert (len(second.papers), second.complete, server.credits) == (13, True, 3)

    server = serve(cited(13))
    assert len(chase()[0].papers) == 14
    assert (chase()[1].credits, server.credits) == (0, 3)


@pytest.mark.slow
def test_past_the_last_numbered_page_it_asks_for_a_key(serve, chase, monkeypatch):
    for module in (client, citer_lists):
        monkeypatch.setattr(module, "LAST_NUMBERED_PAGE", 2)
    server = serve(cited(12))
    server.keys["key"] = True

    assert missing(chase()[0]) == [("citers", 2, "needs_key")]
    assert chase(key="key")[0].complete
    assert set(server.statuses) == {200}


@pytest.mark.slow
def test_a_list_that_grows_between_runs_is_read_again(serve, chase):
    server = serve([*cited(7), paper("late", "a", year=2010)])
    server.until("2005-01-01")
    chase(budget=1)
    server.until("2015-01-01")

    answer, _ = chase()

    assert "late" in names(server, answer)
    assert answer.complete


def test_a_refused_list_is_named_though_no_count_shows_it(serve, chase):
    server = serve([paper("a", "r", work={"cited_by_count": 0}), paper("r"), paper("c", "a")])
    server.interfere = lambda it: Reply(400) if "cites" in it.query.get("filter", "") else None

    assert missing(chase()[0]) == [("citers", None, "refused")]


def test_with_no_seed_found_it_raises(serve, chase):
    serve(cited(1))
    with pytest.raises(NotFoundError, match="no work with the DOI"):
        chase(["10.1234/b"])
