"""Fuzzes one target: python -m tests.fuzz TARGET --seconds N."""

import argparse
import faulthandler
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["citewalk"], exclude=["citewalk.v1"]):
    import citewalk.documents.bibliography.readers.bibtex
    import citewalk.operations.cite
    import citewalk.operations.export
    import citewalk.operations.resolve
    import citewalk.operations.search  # noqa: F401
    from tests.fuzz.mutations import mutated, stretching
    from tests.fuzz.targets import TARGETS, real_seeds, target

MEMORY_BYTES = 3 << 30
HANG_SECONDS = 5
LONGEST_INPUT = 32 << 10
# Linear work takes four times as long for four times the input, and quadratic work sixteen.
GROWTH, STEEPEST = 4, 9
BYTES_A_BYTE = 2000


class Hang(BaseException):
    """Raised when an input takes too long. No handler in the product catches a BaseException."""


class Run:
    """Goes on after a fault, and keeps the first input for each place that raises."""

    def __init__(self, name, seconds):
        self.name, self.folder = name, Path(tempfile.mkdtemp(prefix="citewalk-fuzz-"))
        self.target = target(name, self.folder)
        self.seeds = self.target.seeds + real_seeds(name)
        self.executions, self.faults, self.end = 0, set(), time.monotonic() + seconds

    def execute(self, data):
        """Run the target on one input, and give the processor time in seconds."""
        if time.monotonic() > self.end:
            self.finish()
        self.executions += 1
        started, peak = time.process_time(), _peak_bytes()
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        try:
            self.target.accepts(data)
        except KeyboardInterrupt:
            self.finish()
        except BaseException as error:  # noqa: BLE001 - a Rust panic is no Exception.
            frames = traceback.extract_tb(error.__traceback__)
            place = ([it for it in frames if "/citewalk/" in it.filename] or frames)[-1]
            kind = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
            self.report(kind, data, f"{error!s:.200}")
        signal.setitimer(signal.ITIMER_PROF, 0)
        if (grown := _peak_bytes() - peak) > (100 << 20) + BYTES_A_BYTE * len(data):
            self.report(f"{grown >> 20} MiB for {len(data)} bytes", data)
        return time.process_time() - started

    def report(self, kind, data, detail=""):
        if kind not in self.faults:
            self.faults.add(kind)
            (path := self.folder / f"fault-{len(self.faults)}").write_bytes(data)
            print(f"FAULT {kind} {detail!r} {path}", flush=True)

    def finish(self):
        print(f"{self.name}: {self.executions:,} executions, {len(self.faults)} faults", flush=True)
        if not self.faults:
            shutil.rmtree(self.folder)
        os._exit(bool(self.faults))  # libFuzzer never returns.


def by_coverage(run, seed):
    def mutate(data, longest, number):
        rng = random.Random(number)
        if rng.random() < 0.3:
            return atheris.Mutate(data, longest)
        # Rust shows no coverage, so libFuzzer may have kept none of the seeds.
        start = data if rng.random() < 0.7 else rng.choice(run.seeds)
        return mutated(rng, start, run.seeds)[:longest]

    (inputs := run.folder / "inputs").mkdir()
    for number, data in enumerate(run.seeds):
        (inputs / str(number)).write_bytes(data)
    flags = [f"-seed={seed}", f"-max_len={LONGEST_INPUT}", f"-artifact_prefix={run.folder}/"]
    flags += ["-verbosity=0", "-timeout=3600", "-rss_limit_mb=0"]
    atheris.Setup([sys.argv[0], str(inputs), *flags], run.execute, custom_mutator=mutate)
    atheris.Fuzz()


def by_growth(run, seed):
    rng = random.Random(seed)
    while True:
        stretched = stretching(rng, rng.choice(run.target.seeds), run.target.seeds)
        size, before = LONGEST_INPUT, run.execute(stretched(LONGEST_INPUT // GROWTH))
        # Each step must be steep, until the time is too long to be noise.
        while (seconds := run.execute(stretched(size))) > 1.5 * GROWTH * before:
            if seconds > 0.5 and seconds > STEEPEST * before:
                run.report(f"{before:.2f} s, then {seconds:.2f} s", stretched(size))
            if seconds > 0.5 or size > 1 << 20:
                break
            size, before = size * GROWTH, seconds


def _peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10


def _hang(*_):
    raise Hang


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz")
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--growth", action="store_true", help="look for worse than linear time")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    # A loop in Rust or C never sees the alarm.
    faulthandler.dump_traceback_later(options.seconds + 12 * HANG_SECONDS, exit=True)
    signal.signal(signal.SIGPROF, _hang)
    warnings.simplefilter("ignore", RuntimeWarning)
    fuzz = by_growth if options.growth else by_coverage
    fuzz(Run(options.target, options.seconds), options.seed)
