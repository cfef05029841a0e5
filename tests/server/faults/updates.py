"""An operator who keeps updating the served corpus, and the copies that answers are checked on."""

import random
import shutil
import threading
import time
import traceback
from collections import Counter
from contextlib import closing, contextmanager, suppress
from math import inf

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.server.jobs.database import Database
from citewalk.server.jobs.upkeep import snapshots_in_use
from tests.server.faults.work import PAPERS
from tests.support.corpora import import_file, write_jsonl
from tests.support.literature import WORDS
from tests.support.processes import wait_until

KEEP_SECONDS = 60
"""Stands for the day that `citewalk clean` keeps a snapshot: longer than any job takes to plan."""
KEPT_COPIES = 40


def write_update(path, number, rng):
    """The file of one update. It must change answers, and leave each of `PAPERS` known."""
    papers = [
        {
            "id": f"update{number}-{it}",
            "title": " ".join(rng.sample(WORDS, 5)),
            "year": rng.randint(2000, 2005),
            "authors": [f"a{rng.randrange(40)}"],
            "references": rng.sample(PAPERS, 8),
        }
        for it in range(4)
    ]
    # Only what the last update added goes, so that requests can still name their papers.
    last = f"update{number - 1}"
    papers += [
        {"id": rng.choice(PAPERS), "references": rng.sample(PAPERS, 3)},
        {"id": f"{last}-0", "deleted": True},
        {"id": f"{last}-1", "merged_into": f"{last}-2"},
        {"id": f"{last}-3", "retracted": True},
    ]
    return write_jsonl(path, papers)


class Updates:
    """Publishes an update and removes old snapshots every so many seconds, or with 0 when asked."""

    def __init__(self, stack, seed, seconds):
        self.corpus, self.counts, self.wrong = Corpus(stack.corpus), Counter(), []
        self.database = Database(stack.services.env["CITEWALK_DATABASE_URL"])
        self.lock = threading.RLock()
        """A fault that changes the corpus holds it, so that no update fails by that fault."""
        self._copies, self._rng = stack.corpus.with_name("untouched"), random.Random(seed)
        self._live_from = {}
        """By when each snapshot was current, in their order."""
        self._files, self._damaged_until, self._stopping = 0, -inf, threading.Event()
        self.copy_current()
        self._thread = threading.Thread(target=self._run, args=[seconds], daemon=True)
        self._thread.start()

    def close(self):
        self._stopping.set()
        with closing(self.database):
            self._thread.join()

    def _run(self, seconds):
        try:
            while not self._stopping.wait(seconds or None):
                self.publish()
                with suppress(citewalk.UnavailableError):
                    self.clean(KEEP_SECONDS)
        except Exception:  # noqa: BLE001
            self.wrong.append(traceback.format_exc())

    def next_file(self):
        self._files += 1
        return write_update(self.corpus.path.with_name("update.jsonl"), self._files, self._rng)

    def publish(self, path=None):
        with self.lock:
            import_file(self.corpus.path, path or self.next_file(), append=True, correct=True)
            self.copy_current()

    def clean(self, keep_seconds):
        with self.lock:
            removed = self.corpus.remove_old(snapshots_in_use(self.database), keep_seconds)
            self.counts["removed snapshots"] += len(removed)
            for old in {*list(self._live_from)[:-KEPT_COPIES]} - {*self.corpus.snapshot_ids()}:
                shutil.rmtree(self._copies / old, ignore_errors=True)

    def copy_current(self):
        """A copy, since the served one is damaged and removed."""
        if (current := self.corpus.current_id()) not in self._live_from:
            hidden = shutil.ignore_patterns(".*")
            shutil.copytree(self.corpus.path, self._copies / current, ignore=hidden)
            self.counts["updates"] = len(self._live_from)
            self._live_from = self._live_from | {current: time.monotonic()}

    def copy_of(self, snapshot_id):
        """The folder of an untouched corpus, whose current snapshot this is."""
        wait_until(lambda: snapshot_id in self._live_from)
        return self._copies / snapshot_id

    def live_since(self, moment):
        """The snapshots that may answer a call that began then, starting with the newest."""
        # The newest may be live before it is copied.
        self.copy_of(self.corpus.current_id())
        found = []
        for snapshot_id, start in reversed(self._live_from.items()):
            found.append(snapshot_id)
            if start < moment and not self.was_damaged_since(moment):
                break
        return found[:KEPT_COPIES]

    def was_damaged_since(self, moment):
        return moment < self._damaged_until

    @contextmanager
    def damaging(self):
        with self.lock:
            self._damaged_until = inf
            yield
            self._damaged_until = time.monotonic()
