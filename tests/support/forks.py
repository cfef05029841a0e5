"""Runs `python -m` and `python -c` in forks of a process that has imported the large libraries.

Most of a short command's time goes on those imports. A fork has its own environment, folder,
output, signals and exit code, and imports citewalk's modules in the order that the command does.
It skips the interpreter's start and shutdown, and shares its hash seed with the other forks.
"""

import gc
import multiprocessing
import os
import runpy
import sys
import tempfile
import threading
from multiprocessing.connection import wait

# Not grpc, lightgbm, opentelemetry or prometheus_client, which read settings on import.
LIBRARIES = [
    "aiohttp.web",
    "alembic.command",
    "bibtexparser",
    "celery.app.base",
    "celery.apps.worker",
    "duckdb",
    "httpx",
    "jinja2",
    "matplotlib.figure",
    "psycopg",
    "pyarrow.compute",
    "pyarrow.parquet",
    "rich.progress",
    "sklearn.model_selection",
    "sqlalchemy",
]
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "LD_", "OMP_NUM_", "OPENBLAS_NUM_")

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    ["citewalk.fronts.cli.app", "citewalk.fronts.python.recommender", *LIBRARIES]
)
# Starting a process also polls the others, and only one thread can read an exit code.
_polling = threading.Lock()


def _start_settings(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


_USUAL_SETTINGS = _start_settings(os.environ)


def can_fork(command, env):
    """False for other programs, and for settings that only a new interpreter would notice."""
    is_python = command[0] == sys.executable and command[1] in ("-m", "-c")
    return is_python and _start_settings(env) == _start_settings(os.environ) == _USUAL_SETTINGS


def _run(command, env, cwd, stdout, stderr):
    os.setsid()
    for stream, path in ((sys.stdout, stdout), (sys.stderr, stderr)):
        with path.open("a") as file:
            os.dup2(file.fileno(), stream.fileno())
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    if cwd:
        os.chdir(cwd)
    # Collections would otherwise walk, and so copy, all that was imported.
    gc.freeze()
    _, flag, program, *arguments = command
    sys.argv[:] = [flag, *arguments]
    if flag == "-m":
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    else:
        exec(program, {"__name__": "__main__"})


class Fork:
    """The command in its own session, writing to files. It is handled like a `subprocess.Popen`."""

    def __init__(self, command, env, stdout, stderr, cwd=None):
        self._process = _context.Process(target=_run, args=(command, env, cwd, stdout, stderr))
        with _polling:
            self._process.start()
        self.pid, self.returncode = self._process.pid, None

    def poll(self):
        with _polling:
            self.returncode = self._process.exitcode
        return self.returncode

    def wait(self, timeout=None):
        assert wait([self._process.sentinel], timeout), f"still running after {timeout} s"
        return self.poll()

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()
