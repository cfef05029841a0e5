import random
from types import SimpleNamespace

import pytest

from citewalk.corpus.store import Corpus
from citewalk.ingest.harvest import run, transport
from citewalk.ingest.harvest.run import harvest
from tests.support.openalex import Literature, StandIn

WORDS = """
algebra boson cluster domain entropy fermion gravity horizon instanton junction kernel lattice
monopole neutrino orbifold photon quiver resonance soliton tachyon unitary vortex wormhole
anomaly bundle cascade duality emission flavour geodesic hadron inflation membrane plasma spinor
""".split()  # noqa: SIM905


def _field(count=400):
    rng = random.Random(0)
    return [
        {
            "id": f"p{number}",
            "doi": f"10.1234/p{number}",
            "title": " ".join(rng.sample(WORDS, 6)).capitalize(),
            "year": 1990 + number // 20,
            "authors": [f"Ann {rng.choice(WORDS).title()}{rng.choice(WORDS)}"],
            "references": [f"p{it}" for it in rng.sample(range(number), min(number, 12))],
        }
        for number in range(count)
    ]


@pytest.fixture
def field():
    """Papers p0 to p399, each citing a dozen earlier ones."""
    return _field()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client would have slept before each retry."""
    seconds = []
    monkeypatch.setattr(transport.Transport, "sleep", lambda _, wait: seconds.append(wait))
    return seconds


@pytest.fixture
def serve(monkeypatch):
    """Unless `paced`, neither end keeps to OpenAlex's rates, which would make tests slow."""
    started = []

    def start(papers, merged=None, *, paced=False, **options):
        literature = papers if isinstance(papers, Literature) else Literature(papers, merged)
        started.append(server := StandIn(literature, **options).__enter__())
        monkeypatch.setenv("CITEWALK_OPENALEX_URL", server.url)
        if not paced:
            server.keyless_rate = server.keyed_rate = server.meaning_rate = 10_000
            monkeypatch.setattr(transport, "KEYLESS_REQUESTS_A_SECOND", 10_000)
            monkeypatch.setattr(transport, "KEYED_REQUESTS_A_SECOND", 10_000)
        return server

    for name in ("CITEWALK_OPENALEX_KEY", "OPENALEX_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    yield start
    for server in started:
        server.__exit__()


@pytest.fixture
def folder(tmp_path):
    return Corpus(tmp_path / "corpus")


@pytest.fixture
def fetch(monkeypatch, folder):
    """A harvest that skips the slow build. `fetch.records` is what would have been built."""

    def build(corpus, cache, progress, complete):
        fetch.records = {it["id"].split("/")[-1]: it for it in cache.all_records()}
        return SimpleNamespace(
            id="unbuilt", size=len(fetch.records), citation_count=0, array=lambda name: []
        )

    def fetch(entries, **options):
        return harvest(folder, entries, **options)

    monkeypatch.setattr(run, "build", build)
    return fetch
