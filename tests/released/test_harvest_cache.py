"""A harvest that the released version left in the middle of a list goes on from there."""

import sqlite3
from contextlib import closing

import pytest

import citewalk
from citewalk.core.entry import Entry
from citewalk.core.errors import CorpusError
from citewalk.corpus.store import Corpus
from citewalk.ingest.harvest import cache
from citewalk.ingest.harvest.run import harvest
from tests.released import inputs
from tests.support.openalex import Literature, StandIn


@pytest.mark.parametrize("key", ["", "key"])
def test_it_resumes_and_pays_for_no_page_twice(unpack, monkeypatch, key):
    folder = unpack("harvest")
    with closing(sqlite3.connect(folder / "harvest/cache.sqlite")) as database:
        [(written, listing)] = database.execute(
            "SELECT written, value FROM notes WHERE kind = 'listing' AND key LIKE '%date:desc'"
        )
    assert b'"cursor":"YWZ0ZXIgMTAw"' in listing
    monkeypatch.setattr(cache, "time", lambda: written + 86_400)
    assert citewalk.open(folder).recommend(inputs.SEED).papers

    with StandIn(Literature(inputs.literature())) as server:
        server.keys["key"] = True
        monkeypatch.setenv("CITEWALK_OPENALEX_URL", server.url)
        monkeypatch.setenv("CITEWALK_OPENALEX_KEY", key)
        report = harvest(Corpus(folder), [Entry(doi=inputs.SEED)])
    assert (report.papers, report.complete) == (len(inputs.literature()), True)
    assert server.statuses == {200: 8}  # Of the five pages in each order, one had been read.


def test_it_is_migrated_whole_and_a_newer_one_is_refused(unpack):
    def stored(*statements):
        with closing(sqlite3.connect(folder / "harvest/cache.sqlite")) as database:
            return [database.execute(it).fetchall() for it in statements]

    folder, tables = unpack("harvest"), ("SELECT * FROM works", "SELECT * FROM notes")
    version, *before = stored("PRAGMA user_version", *tables)
    assert (version, all(before)) == ([(0,)], True)
    for _ in range(2):
        with cache.open_cache(folder) as opened:
            assert list(opened.all_sentences()) == []
        assert stored("PRAGMA user_version", *tables) == [[(cache.FORMAT_VERSION,)], *before]

    stored(f"PRAGMA user_version = {cache.FORMAT_VERSION + 1}")
    with pytest.raises(CorpusError, match="from a newer citewalk"):
        harvest(Corpus(folder), [Entry(doi=inputs.SEED)])
    assert stored(*tables) == before
