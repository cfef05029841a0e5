import json
import random
import shutil
from contextlib import suppress

import pytest

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.methods.registry import all_methods
from tests.support.corpora import import_papers
from tests.support.literature import WORDS
from tests.support.processes import cli


@pytest.fixture
def copy(text_corpus, tmp_path):
    return shutil.copytree(text_corpus, tmp_path / "corpus")


def files_of(corpus):
    return sorted(path for path in Corpus(corpus).open().folder.iterdir() if path.stat().st_size)


def test_a_truncated_or_missing_file_is_refused_on_opening(copy):
    for path in [*files_of(copy), copy / "CURRENT"]:
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2])
        with pytest.raises(citewalk.CorpusError, match=path.name):
            citewalk.open(copy)
        path.unlink()
        with pytest.raises(citewalk.CorpusError, match=r"(?i)import"):
            citewalk.open(copy)
        path.write_bytes(content)


def test_a_newer_format_asks_for_an_upgrade(copy):
    manifest = Corpus(copy).open().folder / "manifest.json"
    manifest.write_text(json.dumps({"format_version": 99, "something": "new"}))
    assert "Upgrade citewalk" in cli("recommend", "p1", "--corpus", copy, status=2).stderr


def test_an_edited_manifest_is_refused(copy):
    manifest = Corpus(copy).open().folder / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"<u4"', '"<i4"', 1))
    with pytest.raises(citewalk.CorpusError, match=r"manifest\.json is damaged"):
        citewalk.open(copy)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_verify_finds_other_damage_and_queries_survive_it(copy):
    rng = random.Random(0)
    for path in (path for path in files_of(copy) if path.suffix == ".bin"):
        content = path.read_bytes()
        for flips in (1, len(content) // 20 + 1):
            damaged = bytearray(content)
            for position in rng.sample(range(len(content)), flips):
                damaged[position] ^= rng.randrange(1, 256)
            path.write_bytes(damaged)
            with pytest.raises(citewalk.CorpusError, match=f"{path.name} does not match"):
                Corpus(copy).open(checksums=True)
            engine = citewalk.open(copy)
            with suppress(citewalk.CitewalkError):
                engine.recommend(["p120", "p130"], about=" ".join(WORDS[:60]))
            for method in rng.sample(sorted(all_methods("seeds")), 8):
                options = rng.choice([{}, {"as_of": "p9"}, {"max_links": 0, "min_year": 1991}])
                with suppress(citewalk.CitewalkError):
                    seeds = [f"p{number}" for number in range(10, 30)]
                    engine.recommend(seeds, method, exact=rng.random() < 0.5, **options)
            for method in all_methods("passage"):
                params = {"ngrams": 2, "common_words": 5} if method == "naive-bayes" else {}
                with suppress(citewalk.CitewalkError):
                    engine.cite(" ".join(WORDS[:60]), method, title=" ".join(WORDS), params=params)
        path.write_bytes(content)


def test_a_damaged_number_does_not_size_a_table(copy):
    citing = Corpus(copy).open().folder / "contexts.citing.bin"
    citing.write_bytes(b"\x7f" * citing.stat().st_size)
    with pytest.raises(citewalk.CorpusError, match="contexts are damaged"):
        citewalk.open(copy).cite(WORDS[0], title=" ".join(WORDS))


def test_importing_again_mends_a_snapshot(copy, literature):
    titles = Corpus(copy).open().folder / "titles.text.bin"
    titles.write_bytes(titles.read_bytes().upper())
    assert "titles.text.bin" in cli("verify", "--corpus", copy, status=2).stderr
    import_papers(copy, *literature)
    assert "is whole" in cli("verify", "--corpus", copy).stdout
