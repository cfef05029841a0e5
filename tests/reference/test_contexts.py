import pytest

from tests.support.processes import cli_json


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "least", "answerable"), [("neurips2025", 0.42, 0.69), ("elife", 0.36, 0.30)]
)
def test_bm25_in_the_open_corpus(reference_data, reference_corpus, name, least, answerable):
    summary = cli_json(
        *["evaluate-contexts", "--corpus", reference_corpus(name), "--method", "bm25"],
        *["--test-papers", reference_data / f"expected/{name}.test-papers.txt", "--sample", 2000],
    )
    assert summary["methods"]["bm25"]["recall@10"] >= least
    assert summary["answerable"] == pytest.approx(answerable, abs=0.01)
