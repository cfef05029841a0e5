"""Which work each entry is found to be."""

import pytest
from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.seeds import entry_for
from tests.ingest.harvest.helpers import by_doi, by_title, fetched, found, searches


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


def test_a_doi_of_another_work_gives_way_to_the_title(serve, fetch, field):
    server = serve([field[0], {**field[1], "title": "Wholly other words stand here"}])
    entry = replace(by_title(field)[0], doi="10.1234/p1")
    assert found(server, fetch([entry])) == {"p0": "p0"}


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
