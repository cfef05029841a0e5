"""Giving a corpus vectors with the real model, and doing without it."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

import citewalk
from citewalk.core.errors import StateError, UnavailableError
from citewalk.corpus import vectors as search
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.store import Corpus
from citewalk.corpus.vectors import meaning_notice, meaning_of
from citewalk.fronts.doctor import local
from citewalk.fronts.doctor.check import checked
from citewalk.ingest.build import vectors as building
from citewalk.ingest.build.vectors import add_vectors
from citewalk.methods.fusion.model import bundled_model
from citewalk.text import embedding_model
from citewalk.text.embedding_model import FOLDER_VARIABLE, REVISION, TOKENISER, install_model
from tests.support.corpora import ids, import_papers, snapshot_for, write_jsonl
from tests.support.processes import cli, cli_json
from tests.support.topics import topical_papers

PAPERS = [
    {"id": "cars", "year": 2001, "title": "Self-driving automobiles", "abstract": "They steer."},
    {"id": "cancer", "year": 2002, "title": "Tumour growth", "abstract": "Chemotherapy slows it."},
    {"id": "stars", "year": 2003, "title": "Supernovae in far galaxies", "references": ["cars"]},
    {"id": "untitled", "year": 2004, "references": ["cars", "stars"]},
]
EARLIER = {"id": "bread", "year": 1999, "title": "Yeast in sourdough"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The folder of the real model, which is downloaded once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(FOLDER_VARIABLE, str(tmp_path_factory.mktemp("model")))
        try:
            folder = install_model()
        except (StateError, UnavailableError) as error:
            pytest.skip(f"the embedding model cannot be had: {error}")
        yield folder


@pytest.fixture(scope="module")
def embedded(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded") / "corpus"
    cli(
        "import",
        write_jsonl(folder.with_suffix(".jsonl"), PAPERS),
        "--embeddings",
        "--corpus",
        folder,
    )
    return Corpus(folder)


@pytest.fixture
def copy(embedded, tmp_path):
    return Corpus(shutil.copytree(embedded.path, tmp_path / "corpus"))


def nearest_id(snapshot, text):
    found = snapshot.vectors.nearest(meaning_of(snapshot, text), 1, snapshot.size)
    return snapshot.ids.take(found.numbers)[0]


def assert_each_vector_is_that_of_its_text(snapshot, papers):
    for paper in papers:
        [vector] = snapshot.vectors.of(require_papers(snapshot, [paper["id"]], ""))
        text = f"{paper.get('title', '')}. {paper.get('abstract', '')}"
        assert vector == pytest.approx(meaning_of(snapshot, text), abs=1e-6)


def embeddings_check(corpus):
    return checked("embeddings", lambda: local._embeddings(corpus.open()))


def test_a_text_finds_the_paper_that_shares_its_meaning_and_no_word(embedded):
    snapshot = embedded.open(checksums=True)
    texts = ["autonomous vehicles", "oncology drugs", "exploding stars"]
    assert [nearest_id(snapshot, text) for text in texts] == ["cars", "cancer", "stars"]
    assert_each_vector_is_that_of_its_text(snapshot, PAPERS)
    assert meaning_notice(snapshot) is None
    assert "4 vectors with exact search" in embeddings_check(embedded).found


def test_cosines_are_those_that_the_models_makers_publish(embedded):
    # From the quickstart of Sentence Transformers, which runs the full model on PyTorch.
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    snapshot = embedded.open()
    first, second, third = (meaning_of(snapshot, text) for text in texts)
    cosines = [first @ second, first @ third, second @ third]
    assert cosines == pytest.approx([0.6660, 0.1046, 0.1411], abs=0.03)


def test_any_text_has_a_unit_vector(embedded):
    snapshot = embedded.open()
    for text in ["", " \n", "the of and", "暗い模様", "a\0b \ud800", "x" * 10**6, "word " * 10**6]:
        assert np.linalg.norm(meaning_of(snapshot, text)) == pytest.approx(1, abs=1e-5)


def test_adding_vectors_keeps_the_models_and_equals_importing_with_them(embedded, tmp_path):
    corpus, before = Corpus(tmp_path / "corpus"), snapshot_for(tmp_path / "corpus", PAPERS)
    assert (before.vectors, meaning_of(before, "cars"), meaning_notice(before)) == (None,) * 3
    corpus.set_models(before, {"fusion": b"trees"})
    assert cli_json("embed", "--corpus", corpus.path)["encoded"] == 4
    assert corpus.open(checksums=True).array("models.fusion").tobytes() == b"trees"
    assert corpus.set_models(corpus.open(), {}) == embedded.current_id()


def test_an_append_encodes_only_new_texts(copy):
    steps = []
    import_papers(copy.path, [EARLIER], append=True, progress=lambda step, _: steps.append(step))
    assert [step for step in steps if "Embedding" in step] == ["Embedding 1 paper"]
    assert_each_vector_is_that_of_its_text(copy.open(), [*PAPERS, EARLIER])


def test_a_changed_abstract_gets_a_new_vector(copy):
    changed = [PAPERS[0] | {"abstract": "They crash."}, *PAPERS[1:]]
    assert snapshot_for(copy.path, changed).vectors is None
    assert add_vectors(copy).encoded == 1
    assert_each_vector_is_that_of_its_text(copy.open(), changed)


def test_damaged_vectors_are_made_again(copy):
    (copy.open().folder / "vectors.values.bin").write_bytes(b"\1" * 4 * 384)
    assert add_vectors(copy).encoded == 4
    assert_each_vector_is_that_of_its_text(copy.open(checksums=True), PAPERS)


def test_a_large_corpus_is_searched_by_its_index(copy, monkeypatch):
    monkeypatch.setattr(building, "EXACT_UP_TO", 3)
    for name, value in {"EXACT_UP_TO": 3, "_SEARCH_WIDTH": 2, "_INDEX_COST": 1}.items():
        monkeypatch.setattr(search, name, value)
    first = add_vectors(copy)
    assert (first.encoded, add_vectors(copy).snapshot) == (0, first.snapshot)
    assert nearest_id(copy.open(), "oncology drugs") == "cancer"
    assert "approximate index" in embeddings_check(copy).found


def test_a_forked_process_keeps_the_encoder(embedded):
    snapshot = embedded.open()
    assert nearest_id(snapshot, "exploding stars") == "stars"
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(nearest_id(snapshot, "oncology drugs") != "cancer"), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_a_query_loads_no_downloader_and_starts_no_thread(embedded):
    program = f"""
import os, pathlib, sys
from citewalk.corpus.store import Corpus
from citewalk.corpus.vectors import meaning_of
snapshot = Corpus(pathlib.Path({str(embedded.path)!r})).open()
threads = os.listdir("/proc/self/task")
snapshot.vectors.nearest(meaning_of(snapshot, "cars"), 1, 4)
assert os.listdir("/proc/self/task") == threads and "huggingface_hub" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_without_the_model_nothing_is_downloaded_or_lost(copy, model, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(folder := tmp_path / "absent"))
    assert meaning_of(copy.open(), "cars") is None
    assert "citewalk embed --model-only" in meaning_notice(copy.open())
    assert not embeddings_check(copy).ok
    [notice] = import_papers(copy.path, [EARLIER], append=True).notices
    assert "has no vectors" in notice
    assert (copy.open().size, copy.open().vectors, folder.exists()) == (5, None, False)

    shutil.copytree(model, folder)
    assert add_vectors(copy).encoded == 1


def test_without_the_extra_a_corpus_with_vectors_answers_from_words(copy, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "absent"))
    for name in ("onnxruntime", "tokenizers", "numkong", "usearch", "huggingface_hub"):
        monkeypatch.setitem(sys.modules, name, None)
    result = citewalk.open(copy.path).recommend([], about="tumour growth")
    assert result.papers[0].id == "cancer"
    assert any("citewalk[embeddings]" in notice for notice in result.notices)
    with pytest.raises(StateError, match=r"citewalk\[embeddings\]"):
        import_papers(tmp_path / "new", PAPERS, embeddings=True)
    assert not (tmp_path / "new").exists()


def test_vectors_of_another_model_are_not_used(copy, monkeypatch):
    for module in (search, building):
        monkeypatch.setattr(module, "MODEL_ID", "a later model")
    assert meaning_of(copy.open(), "cars") is None
    assert "another embedding model" in meaning_notice(copy.open())
    assert add_vectors(copy).encoded == 4


def test_a_folder_with_another_file_is_refused_and_left_alone(model, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(folder := shutil.copytree(model, tmp_path / "model")))
    (folder / TOKENISER).write_text("{}")
    with pytest.raises(StateError, match=r"tokenizer\.json is damaged"):
        install_model()
    assert (folder / TOKENISER).read_text() == "{}"


def test_a_download_that_fails_its_checksum_is_not_kept(model, tmp_path):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_response(200 if REVISION in self.path else 404)
            for header in [("X-Repo-Commit", REVISION), ("ETag", '"a"'), ("Content-Length", "5")]:
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"wrong")

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            FOLDER_VARIABLE: str(tmp_path / "model"),
        }
        done = cli("embed", "--model-only", env=env, status=1)
        hub.shutdown()
    assert "does not match its checksum" in done.stderr
    assert f"/{embedding_model.REPOSITORY}/resolve/{REVISION}/{embedding_model.WEIGHTS}" in asked
    assert [files for _, _, files in os.walk(tmp_path / "model") if files] == []


def test_text_finds_a_paper_that_says_the_same_in_other_words(model, tmp_path):
    wanted = {"id": "same", "title": "Amphibian population declines", "year": 2010}
    other = {"id": "other", "title": "The dying of cloth with indigo", "year": 2010}
    import_papers(folder := tmp_path / "corpus", [*topical_papers(), wanted, other])
    text = "why frogs and toads are dying out"
    assert "same" not in ids(citewalk.open(folder).recommend(about=text))
    cli("embed", "--corpus", folder)
    found = citewalk.open(folder).recommend(about=text)
    assert "same" in ids(found)
    assert found.model == bundled_model("fusion-meaning").name
    assert b"meaning.cosine" in bundled_model("fusion-meaning").content
