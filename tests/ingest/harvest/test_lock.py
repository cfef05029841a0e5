"""A harvest and another writer of the same corpus."""

from contextlib import contextmanager

import pytest

from citewalk.core.entry import Entry
from citewalk.core.errors import InvalidInputError
from citewalk.corpus.store import Corpus
from citewalk.ingest.harvest.run import harvest
from tests.support.corpora import import_papers

IMPORTED = [{"id": "mine", "title": "Imported"}]
ENTRIES = [Entry(doi="10.1/a")]


@pytest.fixture
def around_lock(monkeypatch, serve):
    """Runs another writer just before the harvest gets the lock, or just after it lets go."""
    serve([{"id": "a", "doi": "10.1/a"}, {"id": "b", "doi": "10.1/b"}])
    workspace = Corpus.workspace

    def arrange(before=lambda: None, after=lambda: None):
        @contextmanager
        def contended(corpus, **options):
            monkeypatch.setattr(Corpus, "workspace", workspace)
            before()
            with workspace(corpus, **options) as folder:
                yield folder
            after()

        monkeypatch.setattr(Corpus, "workspace", contended)

    return arrange


@pytest.mark.parametrize("when", ["before", "after"])
def test_an_import_beside_a_harvest_is_never_replaced(around_lock, folder, when):
    imports = []
    around_lock(**{when: lambda: imports.append(import_papers(folder.path, IMPORTED))})
    if when == "after":
        assert harvest(folder, ENTRIES).snapshot != imports[0].snapshot
    with pytest.raises(InvalidInputError, match="which a harvest would replace"):
        harvest(folder, [Entry(doi="10.1/b")])
    assert folder.current_id() == imports[0].snapshot


def test_a_model_that_is_trained_while_a_harvest_waits_is_kept(around_lock, folder):
    harvest(folder, ENTRIES)
    around_lock(before=lambda: folder.set_models(folder.open(), {"fusion": b"trained"}))
    assert harvest(folder, [Entry(doi="10.1/b")]).papers == 2
    assert folder.open().array("models.fusion").tobytes() == b"trained"
