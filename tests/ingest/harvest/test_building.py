import json
import subprocess
import sys

import pytest

import citewalk
from citewalk.core.entry import Entry
from citewalk.core.errors import CorpusError, InvalidInputError
from citewalk.corpus.lookup import find_papers
from citewalk.documents.bibliography.seeds import entry_for
from citewalk.ingest.harvest.building import CUT_SHORT
from citewalk.ingest.harvest.cache import open_cache
from citewalk.ingest.harvest.run import harvest
from tests.support.corpora import import_papers
from tests.support.openalex import Reply


def test_a_second_harvest_does_nothing_or_extends_the_first(serve, folder, field):
    server = serve([*field[:40], {"id": "apart", "doi": "10.1234/apart"}])
    entries = [Entry(doi="10.1234/p20")]
    first = harvest(folder, entries)
    assert citewalk.open(folder.path).recommend(["10.1234/p20"], k=3).papers

    written, requests = folder.stamp(first.snapshot), len(server.requests)
    assert harvest(folder, entries).snapshot == first.snapshot
    assert (folder.stamp(first.snapshot), len(server.requests)) == (written, requests)

    folder.set_models(folder.open(), {"fusion": b"trained"})
    assert harvest(folder, [Entry(doi="10.1234/apart")]).papers == first.papers + 1
    assert (folder.open().folder / "models.fusion.bin").read_bytes() == b"trained"


def test_seeds_are_in_the_corpus_under_the_identifiers_that_were_given(serve, folder):
    papers = [
        {"id": "published", "doi": "10.1234/a", "arxiv": "hep-th/9901001"},
        {"id": "medical", "pmid": "12345678"},
        {"id": "merged", "title": "Merged"},
        {"id": "renamed", "doi": "10.1234/new", "second_doi": "10.1234/old"},
        {"id": "citer", "doi": "10.1234/citer", "references": ["gone", "deleted"]},
        {"id": "cited by an old id"},
    ]
    server = serve(papers, merged={"old": "merged", "gone": "cited by an old id"})
    work_id = server.literature.work_id
    typed = ["hep-th/9901001", "PMID:12345678", work_id("old"), "10.1234/old", "10.1234/citer"]
    report = harvest(folder, list(map(entry_for, typed)))
    assert (report.papers, report.citations) == (6, 1)
    present = find_papers(folder.open(), [work_id(paper["id"]) for paper in papers[:5]])
    assert None not in present
    assert find_papers(folder.open(), typed) == present


def test_a_citers_merged_reference_is_linked_to_its_survivor(serve, folder):
    papers = [{"id": "a", "doi": "10.1/a"}, {"id": "b", "references": ["a", "old"]}, {"id": "new"}]
    serve(papers, merged={"old": "new"})
    report = harvest(folder, [Entry(doi="10.1/a")])
    assert (report.papers, report.citations) == (3, 2)


def test_answers_say_that_the_harvest_was_cut_short_until_it_is_whole(serve, folder, field):
    def notices():
        engine = citewalk.open(folder.path)
        return [engine.recommend("10.1234/p20").notices, engine.cite("A boson [?].").notices]

    serve(field[:40])
    assert not harvest(folder, [Entry(doi="10.1234/p20")], budget=1).complete
    assert notices() == [[CUT_SHORT]] * 2
    assert harvest(folder, [Entry(doi="10.1234/p20")]).complete
    assert notices() == [[], []]


def test_a_deleted_work_is_not_named_as_worth_fetching(serve, folder):
    citers = [{"id": name, "references": ["a", "deleted", "real"]} for name in "bc"]
    seed = {"id": "a", "doi": "10.1/a", "references": ["deleted", "real"]}
    server = serve([seed, *citers, {"id": "real"}])
    server.interfere = lambda it: Reply(400) if "openalex:" in it.query.get("filter", "") else None
    harvest(folder, [Entry(doi="10.1/a")])
    assert len(citewalk.open(folder.path).recommend("10.1/a").outside) == 2
    server.interfere = lambda request: None
    harvest(folder, [Entry(doi="10.1/a")])
    assert citewalk.open(folder.path).recommend("10.1/a").outside == []


def test_paratext_is_kept_only_as_a_seed(serve, folder):
    cover = {"work": {"type": "paratext"}}
    papers = [{"id": name, "doi": f"10.1234/{name}", **cover} for name in ("volume", "cover")]
    serve([*papers, {"id": "paper", "doi": "10.1234/paper", "references": ["volume", "cover"]}])
    assert harvest(folder, [Entry(doi="10.1234/paper")]).papers == 1
    assert harvest(folder, [Entry(doi="10.1234/volume")]).papers == 2
    assert find_papers(folder.open(), ["10.1234/volume"]) != [None]


def test_a_corpus_from_other_files_is_left_alone(serve, folder, field):
    server = serve(field[:5])
    before = import_papers(folder.path, field[:3]).snapshot
    with pytest.raises(InvalidInputError, match="Harvest into a new folder"):
        harvest(folder, [Entry(doi="10.1234/p1")])
    assert (folder.current_id(), server.requests) == (before, [])


def test_a_folder_that_cannot_be_used(serve, folder):
    serve([])
    entries = [Entry(doi="10.1234/p1")]
    with open_cache(folder.path), pytest.raises(CorpusError, match="Another harvest"):
        harvest(folder, entries)
    (folder.path / "harvest/cache.sqlite").write_bytes(b"damaged" * 100)
    with pytest.raises(CorpusError, match="damaged"):
        harvest(folder, entries)


def test_the_command(serve, folder, field, tmp_path, monkeypatch):
    server = serve(field[:30])
    monkeypatch.setenv("CITEWALK_OPENALEX_KEY", "s3cret")
    server.keys["s3cret"] = True
    (bibliography := tmp_path / "refs.bib").write_text(
        "@article{known, doi={10.1234/p20}}\n@article{later, title={Beyond this small budget}}\n"
    )
    arguments = [bibliography, "10.1234/p9", "--corpus", folder.path, "--budget", "5"]
    done = subprocess.run(
        [sys.executable, "-m", "citewalk", "harvest", *arguments, "--format", "json"],
        capture_output=True,
        timeout=60,
    )
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert (len(report["found"]), report["waiting"]) == (2, ["later"])
    assert b"Entries still waiting (1): 'later'" in done.stderr
    assert {request.authorization for request in server.requests} == {"Bearer s3cret"}
    kept = [path.read_bytes() for path in folder.path.rglob("*") if path.is_file()]
    assert not any(b"s3cret" in content for content in [done.stdout, done.stderr, *kept])
