"""citewalk's command, with the faults that can only come from inside a process."""

import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

BUSY = "citewalk-busy"
DESCRIPTORS = 1024
SLOW, HELD, ENDLESS = "takes-a-second", "waits-for-a-switch", "runs-to-its-deadline"
MOMENTS = ("as it builds", "as it publishes", "once it is live")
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


def rig_workers(work_seconds, hold_switch):
    from citewalk.evaluation import bulk
    from citewalk.operations import recommend as operation
    from citewalk.server.worker import snapshots

    @around(snapshots.Snapshots, "read")
    def slowly(read, *arguments):
        """So that a fault finds work under way, which the process's name shows."""
        Path("/proc/self/comm").write_text(BUSY)
        try:
            time.sleep(work_seconds)
            return read(*arguments)
        finally:
            Path("/proc/self/comm").write_text("citewalk")

    @around(bulk, "recommend")
    @around(operation, "recommend")
    def poisoned(recommend, snapshot, request, deadline):
        time.sleep(request.seeds == [SLOW])
        while request.seeds[0] == HELD and hold_switch.exists():
            time.sleep(0.1)
        if request.seeds == [ENDLESS]:
            print(ENDLESS, flush=True)
            while True:
                deadline.check()
                time.sleep(0.1)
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


def rig_end(corpus, number, moment, files):
    """Signal this import at a moment. As it builds, that is after it has opened so many files."""
    building, publishing, live = MOMENTS
    is_live = is_signalled = False

    def watch(event, arguments):
        nonlocal files, is_live, is_signalled
        if event not in ("open", "os.rename") or not str(arguments[0]).startswith(corpus):
            return
        files -= event == "open" and "/.building/" in str(arguments[0])
        is_publishing = event == "os.rename" and str(arguments[1]).endswith("/CURRENT")
        is_due = {building: files <= 0 or is_publishing, publishing: is_publishing, live: is_live}
        is_live |= is_publishing
        if is_due[moment] and not is_signalled:
            is_signalled = True
            signal.raise_signal(number)

    # Python ignores Ctrl-C if the run was started in the background.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(watch)


if __name__ == "__main__":
    from citewalk.fronts.cli import main

    if size := os.environ.get("RIGGED_DISK_BYTES"):
        rig_disk(size)
    elif size := os.environ.get("RIGGED_FILE_BYTES"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(size), int(size)))
    elif end := os.environ.get("RIGGED_END"):
        number, moment, files = end.split(",")
        rig_end(os.environ["CITEWALK_CORPUS"], int(number), moment, int(files))
    else:
        resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))
        rig_workers(
            float(os.environ["RIGGED_WORK_SECONDS"]), Path(os.environ["RIGGED_HOLD_SWITCH"])
        )
        rig_messages(Path(os.environ["RIGGED_TWICE_SWITCH"]))
    main()
