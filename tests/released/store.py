"""Writes this folder's archives. It is run with the code of commit c39d13a, never with today's:

git worktree add ../released c39d13a && cd ../released && scripts/setup --dev
PYTHONPATH=. .venv/bin/python ../citewalk/tests/released/store.py
"""

import os
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs

from citewalk.bibliography.entry import Entry
from citewalk.corpus.store import Corpus
from citewalk.harvest import harvest
from tests.support.openalex import Literature, StandIn


def store_harvest(folder):
    """Cut short in the middle of a list, so that its cache holds a cursor."""
    with StandIn(Literature(inputs.literature())) as server:
        os.environ["CITEWALK_OPENALEX_URL"] = server.url
        harvest(Corpus(folder), [Entry(doi=inputs.SEED)], budget=3)


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    for name, store in {"harvest": store_harvest}.items():
        with TemporaryDirectory() as folder:
            store(Path(folder))
            with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz"), "w:xz") as archive:
                archive.add(folder, ".", filter=anonymous)
