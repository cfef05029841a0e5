import json

import networkx as nx
import numpy as np
import pytest

from benchmarks.synthetic import __main__ as synthetic
from benchmarks.synthetic.shape import clustering, shape
from citewalk.corpus.store import Corpus
from tests.support.corpora import import_file


def test_the_seed_alone_decides_the_file(tmp_path, monkeypatch):
    def generated(seed):
        synthetic.main(tmp_path / "papers.jsonl", papers=1000, seed=seed)
        return (tmp_path / "papers.jsonl").read_bytes()

    first = generated(0)
    monkeypatch.setattr(synthetic, "PAPERS_AT_ONCE", 300)
    assert generated(0) == first != generated(1)


def test_the_statistics_are_those_of_the_file(tmp_path):
    synthetic.main(path := tmp_path / "papers.jsonl", papers=1000)
    report = import_file(tmp_path / "corpus", path)
    assert not any(kind.count for kind in report.skipped.values())

    papers = map(json.loads, path.read_text().splitlines())
    graph = nx.DiGraph({paper["id"]: paper["references"] for paper in papers})
    links, snapshot = graph.to_undirected(), Corpus(tmp_path / "corpus").open()
    linked = [paper for paper, degree in links.degree if degree > 1]
    assert clustering(snapshot) == pytest.approx(nx.average_clustering(links, linked))
    cited, rows = np.sort([degree for _, degree in graph.in_degree]), shape(snapshot)
    assert rows["uncited"] == f"{np.mean(cited == 0):.1%}"
    assert rows["citations to the top 1%"] == f"{cited[-10:].sum() / cited.sum():.1%}"
    assert rows["citers of a paper"].endswith(f" / {cited[-1]}")
