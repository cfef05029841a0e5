"""A draft's own references are suggested again, unlike seeds."""

import msgspec
import numpy as np
import pytest

from citewalk import InvalidInputError
from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.documents.manuscripts import manuscript_from_text, read_manuscript
from citewalk.methods.fusion.context_references import beside_own, cocited
from citewalk.methods.query import Query
from citewalk.operations.cite_keys import keys_at_gaps
from citewalk.operations.cite_request import cite_request
from citewalk.operations.table import CITE
from tests.support.corpora import engine_for

DRAFT = r"""\documentclass{article}
\begin{document}
Frogs \cite{smith} and toads \cite{jones} are loud.

Frogs croak at night \cite{?}.

Frogs croak in ponds \cite{smith, ?}.
\bibliography{refs}
\end{document}
"""
BIBLIOGRAPHY = """
@article{smith, title={Why frogs croak at night}, year=2010}
@article{jones, title={The loud calls of common toads}, year=2011}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("own")


@pytest.fixture(scope="module")
def small(folder):
    papers = [
        {"id": "frogs", "title": "Why frogs croak at night", "year": 2010},
        {"id": "toads", "title": "The loud calls of common toads", "year": 2011},
        {"id": "ponds", "title": "Frogs in ponds", "year": 2012},
        {"id": "a", "title": "One review", "year": 2020, "references": ["frogs", "ponds"]},
        {"id": "b", "title": "Another", "year": 2020, "references": ["frogs", "toads", "ponds"]},
    ]
    return engine_for(folder / "corpus", papers)


@pytest.fixture(scope="module")
def draft(folder):
    (folder / "refs.bib").write_text(BIBLIOGRAPHY)
    (folder / "draft.tex").write_text(DRAFT)
    return folder / "draft.tex"


def ids(place):
    return [paper.id for paper in place.papers]


@pytest.mark.parametrize("method", ["context-fusion", "bm25"])
def test_a_reference_is_suggested_again_except_where_it_is_cited(small, draft, method):
    alone, beside_it = small.cite(draft, method).placeholders
    first = alone.papers[0]
    assert (first.id, first.draft_key) == ("frogs", "smith")
    assert first.reasons[0] == "already among your references, as smith"
    assert 0 < first.confidence < 1
    assert not any("own references" in notice for notice in alone.notices + beside_it.notices)
    assert "frogs" not in ids(beside_it)
    assert beside_it.papers[ids(beside_it).index("ponds")].draft_key is None


def test_seeds_and_exclusions_stay_out_even_if_the_draft_cites_them(small, draft):
    place = small.cite(draft, seeds=["frogs"]).placeholders[0]
    assert "frogs" not in ids(place)
    assert place.notices[0].startswith("One of your own references matches well: Why frogs")
    assert "frogs" not in ids(small.cite(draft, exclude=["frogs"]).placeholders[0])


def test_a_request_that_does_not_say_which_are_the_drafts_bars_them_all(small, draft):
    request = cite_request(read_manuscript(draft), {})
    assert request == cite_request(draft, {})
    old = msgspec.structs.replace(request, draft_bibliographies=msgspec.UNSET)
    place = small._call(CITE, old, None).placeholders[0]
    assert "ponds" in ids(place)
    assert not {"frogs", "toads"} & set(ids(place))
    with pytest.raises(InvalidInputError, match="draft_bibliographies"):
        cite_request(draft, {"draft_bibliographies": 2})


def test_batches_give_what_one_request_does(small, draft):
    request = cite_request(draft, {})
    whole = small._call(CITE, request, None).placeholders
    for placeholder, expected in zip(request.placeholders, whole, strict=True):
        batch = msgspec.structs.replace(request, placeholders=[placeholder])
        assert small._call(CITE, batch, None).placeholders == [expected]


def test_a_reference_does_not_vote_for_itself(small, folder):
    snapshot = Corpus(folder / "corpus").open()
    papers = require_papers(snapshot, ["frogs", "toads", "ponds"], "These are")
    votes = cocited(View.present(snapshot), Query(Sparse.ones(papers[:2])))
    # The squared cosine of "a" with the seeds is 1/4. That of "b" is 4/6, or 1/6 with one seed.
    assert votes.at(papers) == pytest.approx([1 / 6, 1 / 6, 1 / 4 + 4 / 6])


def test_only_new_papers_lose_confidence_to_the_drafts_own():
    chances = beside_own(np.array([0.5, 0.5]), numbers([1, 99]), numbers(range(10)))
    assert chances == pytest.approx([0.5, 0.6 / 1.6])


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (r"\section{A} Of \cite{x} frogs \citep[see][]{a, ?, b}.", {"a", "b"}),
        (r"\section{A} Frogs \cite{a}, \cite{?} and toads \cite{x}.", {"a"}),
        ("# A\n\nFrogs [see @a; @?]. Toads [@x].", {"a"}),
        ('#bibliography("r.bib")\nFrogs @a @? @b and toads @x.', {"a", "b"}),
        ("Frogs [2-4, 7, ?] and toads [9].", {"2", "3", "4", "7"}),
        ("# A\n\nFrogs [?]\n\n@x found toads.", set()),
    ],
)
def test_the_keys_at_a_gap(text, keys):
    assert [set(it) for it in keys_at_gaps(manuscript_from_text(text))] == [keys]


def test_pasted_text_says_which_files_were_not_opened(small):
    text = DRAFT.replace(r"\bibliography", "\\input{methods}\n\\bibliography")
    assert small.cite(text).notices == [
        "The text: The files that it takes in were not opened, so their gaps are left out: "
        "'methods'.",
        "The text: Its bibliography was not opened, so its references are unknown: 'refs.bib'.",
    ]


def test_a_refusal_names_no_option_of_the_command_line(small):
    with pytest.raises(InvalidInputError, match="needs citation contexts") as error:
        small.cite("Frogs croak", "rocchio")
    assert "--" not in str(error.value)
