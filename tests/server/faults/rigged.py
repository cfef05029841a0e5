"""citewalk's command, with the faults that can only come from inside a process."""

import os
import resource
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

BUSY = "citewalk-busy"
WORK_SECONDS = 0.15
SLOW = "takes-a-second"
POISONS = {
    "kills-its-process": lambda: os.kill(os.getpid(), signal.SIGKILL),
    # As when a container is out of memory.
    "kills-its-worker": lambda: os.killpg(0, signal.SIGKILL),
}


def around(owner, name):
    def replace(wrapper):
        original = getattr(owner, name)
        setattr(owner, name, lambda *given, **named: wrapper(original, *given, **named))
        return wrapper

    return replace


def rig_workers():
    from citewalk.evaluation import bulk
    from citewalk.operations import recommend as operation
    from citewalk.server.worker import snapshots

    @around(snapshots.Snapshots, "read")
    def slowly(read, *arguments):
        """So that a fault finds work under way, which the process's name shows."""
        Path("/proc/self/comm").write_text(BUSY)
        try:
            time.sleep(WORK_SECONDS)
            return read(*arguments)
        finally:
            Path("/proc/self/comm").write_text("citewalk")

    @around(bulk, "recommend")
    @around(operation, "recommend")
    def poisoned(recommend, snapshot, request, deadline):
        time.sleep(request.seeds == [SLOW])
        if poison := POISONS.get(request.seeds[0]):
            poison()
        return recommend(snapshot, request, deadline)


def rig_messages(switch):
    from citewalk.server.queues.publisher import Publisher

    @around(Publisher, "send")
    def twice(send, publisher, task, *arguments, **options):
        send(publisher, task, *arguments, **options)
        if switch.exists():
            send(publisher, task, *arguments, **options)
            print(f"Sent {task} twice", flush=True)


def rig_disk(size):
    """The process must have a mount namespace of its own."""
    from citewalk.corpus.store import Corpus

    @around(Corpus, "workspace")
    @contextmanager
    def on_a_small_disk(workspace, *arguments, **options):
        with workspace(*arguments, **options) as folder:
            subprocess.run(
                ["mount", "-t", "tmpfs", "-o", f"size={size}", "none", folder], check=True
            )
            try:
                yield folder
            finally:
                subprocess.run(["umount", "--lazy", folder], check=True)


if __name__ == "__main__":
    from citewalk.fronts.cli import main

    if size := os.environ.get("RIGGED_DISK_BYTES"):
        rig_disk(size)
    elif size := os.environ.get("RIGGED_FILE_BYTES"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(size), int(size)))
    else:
        rig_workers()
        rig_messages(Path(os.environ["RIGGED_TWICE_SWITCH"]))
    main()
