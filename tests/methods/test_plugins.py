"""The example package, installed with pip, in every place that takes a method."""

import shutil
import subprocess
import sys
from collections import Counter

import pytest

import citewalk
from tests.support.processes import ROOT, cli, cli_json

SEEDS = [f"p{number}" for number in range(300, 315)]
EVALUATE = ("evaluate", "--method", "cited,cf", "--min-references", 12, "--sample", 10)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment of a process that has the package."""
    target = tmp_path_factory.mktemp("site")
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--target", target]
    package = ROOT / "examples" / "method-plugin"
    subprocess.run([sys.executable, "-m", "pip", "install", *options, package], check=True)
    return {"PYTHONPATH": str(target)}


@pytest.fixture(scope="module")
def expected(papers):
    cited = Counter(
        it for paper in papers if paper["id"] in SEEDS for it in set(paper["references"])
    )
    known = {paper["id"] for paper in papers}
    counts = {it: count for it, count in cited.items() if it in known and it not in SEEDS}
    assert len(set(counts.values())) > 1
    return counts


def test_the_command_line_offers_it(installed, corpus, expected):
    assert "discount" in cli("methods", env=installed).stdout
    assert "discount" not in cli("methods").stdout
    command = ("recommend", *SEEDS, "--corpus", corpus, "--method", "cited", "-k", 200)
    found = cli_json(*command, env=installed)
    assert {paper["id"]: paper["score"] for paper in found["papers"]} == expected
    assert "discount" in cli(*command, "--param", "discount=3", env=installed, status=2).stderr


def test_a_gateway_and_its_workers_serve_and_evaluate_it(installed, cluster, corpus, expected):
    gateway = cluster.gateway(env=installed)
    cluster.worker(env=installed)
    cluster.worker("--bulk", env=installed)
    with citewalk.connect(gateway.address) as client:
        found = client.recommend(SEEDS, "cited", 200)
    assert {paper.id: paper.score for paper in found.papers} == expected

    served = cli_json(*EVALUATE, "--server", gateway.address)["methods"]
    assert served == cli_json(*EVALUATE, "--corpus", corpus, env=installed)["methods"]
    assert served["cited"]["recall@50"] > 0


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent", "No module named 'absent'"),
        ("METHOD = print", "not a citewalk.methods.Method"),
        ("from citewalk.methods.neighbourhood.cf import METHOD", "calls itself 'cf'"),
    ],
)
def test_a_broken_package_costs_only_its_own_method(installed, corpus, tmp_path, source, cause):
    site = shutil.copytree(installed["PYTHONPATH"], tmp_path / "site")
    (site / "citewalk_example.py").write_text(source)
    env = {"PYTHONPATH": str(site)}
    command = ("recommend", *SEEDS, "--corpus", corpus, "--method", "cited")
    assert cause in cli(*command, env=env, status=2).stderr
    listed = cli("methods", env=env)
    assert "paperrank" in listed.stdout
    assert cause in listed.stderr
