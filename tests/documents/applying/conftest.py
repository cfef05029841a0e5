import pytest

from tests.support.applying import engine_in


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    return engine_in(tmp_path_factory)
