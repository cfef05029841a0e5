"""The programs that scripts/install-tools takes from conda-forge alone."""

import subprocess

import pytest

from tests.support.processes import ROOT


def tool(name):
    path = ROOT / ".tools/bin" / name
    if not path.exists():
        pytest.skip(f"{name} is not in .tools: scripts/test installs it, given micromamba")
    return path


def run_tool(name, *arguments, home, env=None, stdin="", ok=True):
    """Its output, or its complaint if it is not `ok`. It sees none of the developer's clusters."""
    done = subprocess.run(
        [tool(name), *map(str, arguments)],
        env={"HOME": str(home), **(env or {})},
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode == 0) == ok, done.stderr or done.stdout
    return done.stdout if ok else done.stderr
