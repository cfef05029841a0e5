"""A remembered stamp always equals one that is taken afresh."""

import os
import shutil
import sys

import pytest

from citewalk.corpus.store import Corpus
from citewalk.server.worker import stamps as module
from citewalk.server.worker.stamps import Stamps


def write(path):
    with path.open("r+b") as file:
        file.write(b"X")


CHANGES = {
    "write": write,
    "write through another link": lambda path: write(path.parents[2] / "link"),
    "truncate": lambda path: os.truncate(path, 1),
    "remove": lambda path: path.unlink(),
    "replace": lambda path: (path.parents[2] / "other").replace(path),
    "add": lambda path: path.with_name("new.bin").touch(),
    "move the folder": lambda path: path.parent.rename(path.parents[2] / "moved"),
    "remove the folder": lambda path: shutil.rmtree(path.parent),
}


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "snapshots/one/values.bin").parent.mkdir(parents=True)
    path.write_text("values")
    os.utime(path, (0, 0))
    (tmp_path / "link").hardlink_to(path)
    (tmp_path / "other").write_text("others")
    return path


@pytest.mark.parametrize("has_inotify", [True, False])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen_at_once(path, tmp_path, change, has_inotify, monkeypatch):
    if not has_inotify:
        monkeypatch.setattr(module, "_libc", object())
    stamps = Stamps(corpus := Corpus(tmp_path))
    before = stamps.of("one")
    CHANGES[change](path)
    assert before != stamps.of("one") == corpus.stamp("one")


@pytest.mark.skipif(sys.platform != "linux", reason="It needs inotify.")
def test_unchanged_files_are_looked_at_only_now_and_then(path, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "TRUSTED_SECONDS", 1000)
    stamps = Stamps(Corpus(tmp_path))
    first = stamps.of("one")
    path.read_bytes()
    assert stamps.of("one") is first
    monkeypatch.setattr(module, "TRUSTED_SECONDS", 0)
    assert stamps.of("one") is not first
