"""One venue and one keyword on 100,000 papers, whose product would take 80 GB."""

import subprocess
import sys

from tests.support.corpora import import_papers

PROGRAM = """
import resource, sys
import citewalk
from citewalk.methods.registry import all_methods

engine = citewalk.open(sys.argv[1])
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
for name in all_methods("seeds"):
    print(name, len(engine.recommend([f"p{n}" for n in range(40_000, 50_000, 5)], name).papers))
"""


def test_every_method_answers_in_little_memory(tmp_path):
    papers = (
        {
            "id": f"p{number}",
            "year": 2000,
            "venue": "everything",
            "keywords": ["common", f"k{number % 7}", f"k{number % 11}"],
            "authors": [f"a{number // 3}"],
            "references": [f"p{number // 2}", f"p{number // 3}"],
        }
        for number in range(100_000)
    )
    import_papers(tmp_path / "corpus", papers)
    command = [sys.executable, "-c", PROGRAM, tmp_path / "corpus"]
    printed = subprocess.check_output(command, text=True, env={"OPENBLAS_NUM_THREADS": "1"})
    assert {line.split()[1] for line in printed.splitlines()} == {"20"}
