import msgspec
import pytest

import citewalk
from tests.support.corpora import engine_for
from tests.support.literature import as_query, context
from tests.support.processes import cli, cli_json

DRAFT = r"""\title{Training deep networks}
\begin{document}
% Not this one \cite{?}
Dropping units at random prevents overfitting \citep{?}.

It is \cite{}.

Frogs \cite{known} croak at night [citation needed].
\end{document}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cite") / "corpus"


@pytest.fixture(scope="module")
def small(folder):
    papers = [
        {"id": "dropout", "title": "Dropout", "year": 2014},
        {"id": "frogs", "title": "Frog calls", "abstract": "Why frogs croak.", "year": 2020},
        *({"id": name, "title": "Networks", "year": 2021} for name in ("a", "b")),
    ]
    contexts = [
        context("a", "dropout", "Ünïcode 😀 first", "We train with it", "as usual", "Then more"),
        context("b", "dropout", "First", "Units are dropped", "against overfitting", "Next"),
    ]
    return engine_for(folder, papers, contexts=contexts)


def test_a_result_shows_its_evidence(small):
    [place] = small.cite("Dropping units prevents overfitting", "bm25").placeholders
    [paper] = place.papers
    assert (paper.id, set(paper.matched_words)) == ("dropout", {"dropping", "units", "overfitting"})
    assert [(use.citing, use.sentence) for use in paper.cited_as] == [
        ("b", "Units are dropped (Secret, 2001) against overfitting."),
        ("a", "We train with it (Secret, 2001) as usual."),
    ]


def test_reasons_say_whose_words_match(small):
    [place] = small.cite("Dropout against overfitting", "bm25").placeholders
    assert place.papers[0].reasons == [
        "its title or abstract has: dropout",
        "others cite it for: overfitting",
        "cited by 2 papers",
    ]
    [place] = small.cite("Dropout in networks", seeds=["dropout"]).placeholders
    assert place.notices[0] == "One of your own references matches well: Dropout (dropout)."


def test_markers_are_masked_in_the_corpus_and_the_query(small):
    for text in ("secret", "Something else (Frog et al., 2020) entirely"):
        [place] = small.cite(text, "bm25").placeholders
        assert place.notices[0].startswith("None of these words is in the corpus.")


def test_filters(small):
    def found(**options):
        [place] = small.cite("frogs and dropout", "bm25", **options).placeholders
        return {paper.id for paper in place.papers}

    assert found() == {"frogs", "dropout"}
    assert found(max_year=2015) == found(exclude=["frogs"]) == {"dropout"}


@pytest.mark.parametrize("text", ["", "  ", "[?]", "It is one of those [?]."])
def test_text_without_words_says_so(small, text):
    with pytest.raises(citewalk.InvalidInputError, match="empty, or has only stop words"):
        small.cite(text)


def test_a_draft_is_filled_in_and_left_unchanged(small, folder, tmp_path):
    (draft := tmp_path / "my draft.tex").write_text(DRAFT)
    found = cli_json("cite", draft, "--corpus", folder, "--method", "bm25", "-k", 1)["placeholders"]
    assert [(it["line"], [paper["id"] for paper in it["papers"]]) for it in found] == [
        (4, ["dropout"]),
        (6, []),
        (8, ["frogs"]),
    ]
    done = cli("cite", draft, "--corpus", folder)
    assert "Line 4: Dropping units" in done.stdout
    assert "Cited as: Units are dropped" in done.stdout
    assert "Line 6: The text is empty" in done.stderr
    assert draft.read_text() == DRAFT
    draft.write_text("Nothing to fill in.")
    assert "no placeholder" in small.cite(draft).notices[0]


def test_a_gateway_gives_the_same(services, text_corpus, literature):
    engine, text = citewalk.open(text_corpus), as_query(literature[1][0])
    address = services.serve("--corpus", text_corpus).address
    with citewalk.connect(address) as client:
        for method in ("bm25", "rocchio", "naive-bayes", "context-fusion"):
            options = {"title": text, "params": {"common_words": 9} if "bayes" in method else {}}
            assert client.cite(text, method, **options) == engine.cite(text, method, **options)
        with pytest.raises(citewalk.InvalidInputError, match="stop words"):
            client.cite("the")
    assert cli_json("cite", text, "--server", address) == msgspec.to_builtins(engine.cite(text))


def test_the_sample_serves_sentences():
    [place] = citewalk.open().cite("Google Scholar covers more than Scopus [?].").placeholders
    assert "Google Scholar" in place.papers[0].title


def test_naive_bayes_says_when_it_has_no_words_to_go_on(small):
    [place] = small.cite("Dropping units", "naive-bayes").placeholders
    assert not place.papers
    assert "common_words" in place.notices[0]
