"""What `context-fusion` reads in a sentence: each gap's own words, authors and acronyms."""

import pytest

import citewalk
from citewalk.documents.manuscripts import manuscript_from_text
from citewalk.operations.messages.cite import CiteRequest, Placeholder
from citewalk.operations.table import CITE
from tests.support.corpora import engine_for, ids
from tests.support.literature import WORDS

TITLES = {
    "dropout": "Dropout prevents overfitting",
    "batch": "Batch normalization accelerates training",
    "decay": "Weight decay improves generalization",
    "dpo": "Direct preference optimization for language models",
    "ppo": "Proximal policy optimization for language models",
    "first": "Sparse attention for long documents",
    "second": "Sparse attention for long sequences",
}
AUTHORS = {"first": ["Ana Núñez", "Bo Quist"], "second": ["Cy Okafor", "Ana Núñez"]}
LIST = "We train with dropout [?], batch normalization [?] and weight decay [?]."


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    cited = [
        {"id": name, "title": title, "year": 2018, "authors": AUTHORS.get(name, [])}
        for name, title in TITLES.items()
    ]
    others = [{"id": it, "title": f"On {it}", "year": 2018} for it in WORDS]
    citing = [
        {"id": f"c{it}", "title": "A survey", "year": 2020, "references": [*TITLES, *WORDS[it::5]]}
        for it in range(5)
    ]
    return engine_for(tmp_path_factory.mktemp("gaps"), [*cited, *others, *citing])


def firsts(found):
    return [ids(place)[0] for place in found.placeholders]


@pytest.mark.parametrize("heading", ["", "# Methods\n\n", "# Dropout in training\n\n"])
def test_each_gap_of_a_list_gets_its_own_paper(engine, heading):
    assert firsts(engine.cite(heading + LIST)) == ["dropout", "batch", "decay"]


@pytest.mark.parametrize(
    "text",
    [
        r"Before [1]. One \cite{a} two $x$ three [?] four [2, 3] five [?]. After [4].",
        "# Title\n\nOne [see @a] two `x()` three [?] four (Li et al., 2020) five [@?]. After [@b].",
        r"\section{A} One~(\citet{a}) two \ref{f} three \cite{b,?} four \cite{c} five \cite{}.",
    ],
)
def test_a_gap_knows_of_its_sentences_citations_and_not_of_other_markup(text):
    gaps = manuscript_from_text(text).gaps
    assert [gap.other_markers for gap in gaps] == [(-2, 1, 2), (-4, -2, -1)]


def test_markers_in_a_context_count_like_those_that_are_listed(engine):
    def scores(context, **others):
        request = CiteRequest(placeholders=[Placeholder(context, **others)])
        return [paper.score for paper in engine._call(CITE, request, None).placeholders[0].papers]

    hidden = "We use dropout and weight decay [?]."
    shown = scores("We use dropout [3] and weight decay [?].")
    assert shown == scores(hidden, other_markers=[-3]) != scores(hidden)
    assert scores(hidden, other_markers=[-99, 0, 99]) == scores(hidden)
    with pytest.raises(citewalk.InvalidInputError, match="other markers"):
        scores(hidden, other_markers=list(range(21)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Núñez et al. [?] proposed sparse attention.", "first"),
        ("Okafor et al. [?] proposed sparse attention.", "second"),
        ("We tune language models with DPO [?].", "dpo"),
        ("We tune language models with PPO [?].", "ppo"),
    ],
)
def test_an_author_or_an_acronym_tells_like_papers_apart(engine, text, expected):
    assert firsts(engine.cite(text)) == [expected]


def test_filters_keep_the_scores(engine):
    [usual], [fewer] = (engine.cite(LIST, exclude=it).placeholders[:1] for it in ([], ["dropout"]))
    assert [it.score for it in fewer.papers[:5]] == [it.score for it in usual.papers[1:6]]
