"""What an open snapshot costs, and what a server says when it cannot open the current one."""

import gc
import shutil
from pathlib import Path

import pytest

from citewalk._native import Deadline
from citewalk.corpus.store import Corpus
from citewalk.operations.messages.recommend import RecommendRequest
from citewalk.operations.table import RECOMMEND
from citewalk.server.worker.answers import answer
from citewalk.server.worker.snapshots import Snapshots

needs_proc = pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux")


@pytest.fixture
def copy(corpus, tmp_path):
    return Corpus(shutil.copytree(corpus, tmp_path / "corpus"))


@needs_proc
def test_an_open_snapshot_holds_no_descriptor(copy):
    snapshot = copy.open()
    held = [it.resolve() for it in Path("/proc/self/fd").iterdir() if it.exists()]
    assert not [it for it in held if it.is_relative_to(snapshot.folder)]


@needs_proc
def test_an_array_is_mapped_for_as_long_as_a_part_of_it_is_used(copy):
    def mappings():
        gc.collect()
        return Path("/proc/self/maps").read_text().count(str(copy.path))

    years = copy.open().years[1:]
    expected = years.tolist()
    shutil.rmtree(copy.path)
    assert (mappings(), years.tolist(), years.flags.writeable) == (1, expected, False)
    del years
    assert mappings() == 0


def test_answers_say_so_while_the_current_snapshot_cannot_be_opened(copy, papers):
    snapshots, whole = Snapshots(copy), copy.current_id()
    request = RecommendRequest(seeds=[papers[-1]["id"]], methods=["cocitation"])

    def ask():
        return answer(RECOMMEND, snapshots, request, Deadline())

    usual = ask()
    (copy.path / "CURRENT").write_text("0" * 16)
    stale = ask()
    assert (stale.papers, stale.notices[1:]) == (usual.papers, usual.notices)
    assert f"from the earlier snapshot {whole}" in stale.notices[0]
    (copy.path / "CURRENT").write_text(whole)
    assert ask() == usual
