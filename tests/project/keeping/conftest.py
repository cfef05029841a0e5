import pytest

import citewalk
from tests.support.corpora import import_papers
from tests.support.projects import project_papers


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project") / "corpus"
    import_papers(folder, project_papers())
    return folder


@pytest.fixture
def project(tmp_path, small_corpus):
    return citewalk.Project.create(
        tmp_path / "review", "measuring soil", corpus=small_corpus, seeds=["p0", "p1"]
    )
