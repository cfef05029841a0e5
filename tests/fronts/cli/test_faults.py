"""Commands whose output cannot be written, or that are interrupted."""

import errno
import os
import signal
import subprocess
import sys

import pytest

import citewalk
from citewalk.evaluation import exports
from citewalk.server.worker.thread_pool import ThreadPool
from tests.support.processes import wait_until

# Python ignores Ctrl-C if the tests were started in the background.
START = "import os, signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
MAIN = "\nfrom citewalk.fronts.cli import main; main()"


def run(prelude, *arguments, stdout=subprocess.PIPE, unbuffered=""):
    done = subprocess.run(
        [sys.executable, "-B", "-c", START + prelude + MAIN, *arguments],
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    return done.returncode, done.stderr


@pytest.mark.parametrize(("unbuffered", "kind"), [("1", "json"), ("", "table")])
def test_a_short_write_to_stdout_is_an_error(tmp_path, unbuffered, kind):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    with (tmp_path / "out").open("w") as file:
        result = run(limit, "methods", "--format", kind, stdout=file, unbuffered=unbuffered)
    message = "Error: Cannot write to standard output: File too large. The output is incomplete.\n"
    assert result == (2, message)


def test_a_reader_that_has_gone_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        assert run("", "--version", stdout=pipe) == (1, "")


@pytest.mark.parametrize("how", ["interrupt()", "as_other_error()", "Finalizer(); time.sleep(60)"])
def test_ctrl_c_during_the_first_imports_is_quiet(how):
    prelude = f"""
import time
def interrupt(*_):
    signal.raise_signal(signal.SIGINT)
def as_other_error():
    try:
        interrupt()
    except KeyboardInterrupt:
        raise ImportError("initialization failed") from None
class Finalizer:
    __del__ = interrupt
def on_event(event, arguments):
    if event == "import" and arguments[0] in ("msgspec", "numpy", "typer"):
        {how}
sys.addaudithook(on_event)
"""
    assert run(prelude, "--version") == (130, "")


def test_a_failed_evaluation_leaves_the_earlier_report(engine, tmp_path, monkeypatch):
    def evaluate(method):
        engine.evaluate(citewalk.EvaluationRequest(methods=[method], min_references=3), tmp_path)

    def files():
        return {it.name: it.read_bytes() for it in tmp_path.iterdir()}

    def disk_full(path, *_):
        path.write_text("cut")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    earlier = dict.fromkeys(["report.html", "report.csv", "qrels.txt", "run.old.txt"], b"earlier")
    for name, content in earlier.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.setattr(exports, "write_csv", disk_full)
    with pytest.raises(citewalk.InvalidInputError) as raised:
        evaluate("cf")
    assert str(raised.value) == f"Cannot write to {tmp_path}: No space left on device."
    assert files() == earlier


def test_a_stopped_pool_drops_a_late_task():
    pool, done = ThreadPool(1), []
    pool.stop()
    pool.apply_async(done.append, (1,))
    assert done == []


@pytest.mark.slow
def test_ctrl_c_on_serve_during_a_job_is_quiet(services, corpus):
    server = services.start("serve", "--corpus", corpus, "--http", "127.0.0.1:0")
    request = citewalk.EvaluationRequest(methods=["cf"], min_references=2, shard_size=1)
    with citewalk.connect(server.address) as client:
        job = client.jobs.create(request, "")
        wait_until(lambda: client.jobs.get(job.id).state == "running")
    server.signal_all(signal.SIGINT)
    assert server.popen.wait(60) == 0
    assert "Traceback" not in server.log.read_text()
