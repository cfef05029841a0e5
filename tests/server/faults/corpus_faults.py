"""The faults of imports, updates and snapshots."""

import os
import subprocess
import time

import sqlalchemy as sa

import citewalk
from citewalk.server.jobs.schema import jobs
from tests.server.faults.cluster import RIGGED, WORKERS
from tests.server.faults.rigged import HELD
from tests.server.faults.work import PAPERS, result_in_process, result_of
from tests.support.corpora import random_papers, write_jsonl
from tests.support.processes import wait_until
from tests.support.stack import CALLERS, connect

QUICK_UPDATES = 12
"""With a descriptor for each of their files, they would pass a service's limit."""


def _command(cluster, *arguments, env, namespace=()):
    return subprocess.run(
        [*namespace, *RIGGED, *arguments],
        env=os.environ | cluster.stack.services.env | env,
        capture_output=True,
        text=True,
        check=False,
    )


def fill_disk(for_real, cluster, rng):
    """A small tmpfs that only the import sees, or a limit on the size of its files."""
    corpus, size = cluster.updates.corpus, rng.randrange(4_000, 100_000)
    papers = write_jsonl(corpus.path.with_name("more.jsonl"), random_papers(1, 10_000))
    namespace = ["unshare", "--map-root-user", "--mount"] * for_real
    env = {"RIGGED_DISK_BYTES": str(10 * size)} if for_real else {"RIGGED_FILE_BYTES": str(size)}
    # Python would keep the bytecode that the limit has cut short.
    env["PYTHONDONTWRITEBYTECODE"] = "1"
    with cluster.updates.lock:
        before = corpus.current_id(), sorted(corpus.path.rglob("*"))
        done = _command(cluster, "import", papers, env=env, namespace=namespace)
        assert done.returncode == 2, (size, done)
        assert ("No space left" if for_real else "File too large") in done.stderr, (size, done)
        assert (corpus.current_id(), sorted(corpus.path.rglob("*"))) == before


def end_update(number, moment, cluster, rng):
    """The corpus is the old one or the new one, and the same update then succeeds."""
    updates = cluster.updates
    with updates.lock:
        before, path = updates.corpus.current_id(), updates.next_file()
        env = {"RIGGED_END": f"{number:d},{moment},{rng.randint(1, 80)}"}
        done = _command(cluster, "update", path, env=env)
        assert done.returncode in (-number, 128 + number), done
        assert "Traceback" not in done.stderr, done
        updates.copy_current()
        assert (updates.corpus.open(checksums=True).id != before) == (moment == "once it is live")
        updates.publish(path)
        assert updates.corpus.current_id() != before


def update_quickly(cluster, rng):
    for _ in range(QUICK_UPDATES):
        cluster.updates.publish()


def hold_job(seconds, cluster, rng):
    """A job's shard is held while its snapshot is replaced, and all that can go is removed."""
    updates = cluster.updates
    sets = [citewalk.RecommendRequest(seeds=[HELD, *rng.sample(PAPERS, 3)], methods=["cf"])]
    sets += [citewalk.RecommendRequest(seeds=[it], methods=["paperrank"]) for it in PAPERS[:2]]
    work = citewalk.BulkRequest(requests=sets, shard_size=1)

    def unplanned():
        with updates.database.reading() as connection:
            return set(connection.scalars(sa.select(jobs.c.id).where(jobs.c.state == "queued")))

    with connect(cluster.address, CALLERS - 1) as client:
        cluster.hold_switch.touch()
        job_id = client.jobs.create(work).id
        pinned = wait_until(lambda: client.jobs.get(job_id).snapshot)
        with updates.lock:
            updates.publish()
            # A job pins its snapshot only once it is planned.
            earlier = unplanned()
            wait_until(lambda: not earlier & unplanned())
            updates.clean(0)
        time.sleep(seconds)
        assert not client.jobs.get(job_id).done
        cluster.hold_switch.unlink()
        job = client.jobs.wait(job_id)
        got = result_of(work, lambda name: b"".join(client.jobs.read(job_id, name)))
    assert (job.snapshot, got) == (pinned, result_in_process(work, updates.copy_of(pinned))), job


def damage(how, cluster, rng):
    """Mended from a backup, once a request and a job have both met it."""
    with cluster.updates.damaging():
        folder = cluster.updates.corpus.open().folder
        path = rng.choice(sorted(it for it in folder.glob("*.bin") if it.stat().st_size > 1))
        content = path.read_bytes()
        place = rng.randrange(len(content))
        logs = [cluster.news(name) for name in WORKERS]
        if how == "change":
            _write(path, bytes([content[place] ^ 0xFF]), place)
        else:
            os.truncate(path, place) if how == "truncate" else path.unlink()
        for log in logs:
            wait_until(lambda log=log: "is damaged" in log())
        _write(path, content, 0)


def _write(path, content, place):
    """In place, since snapshots may share the file."""
    with path.open("r+b" if path.exists() else "wb") as file:
        file.seek(place)
        file.write(content)
