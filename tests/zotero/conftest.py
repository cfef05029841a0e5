import pytest

from citewalk.zotero import connection
from tests.support.zotero import ZoteroStandIn


def _started(monkeypatch, *, local):
    monkeypatch.setattr(connection, "FIRST_RETRY_SECONDS", 0)
    with ZoteroStandIn(local=local) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def application(monkeypatch):
    yield from _started(monkeypatch, local=True)


@pytest.fixture
def web(monkeypatch):
    yield from _started(monkeypatch, local=False)


@pytest.fixture(params=["application", "web"])
def server(request):
    return request.getfixturevalue(request.param)
