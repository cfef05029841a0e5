import pytest

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.matching import match_among
from citewalk.documents.bibliography.seeds import entry_for
from citewalk.text.folding import fold

TITLE = "Duality of N=2 gauge theories on AdS5, part I"
PAPER = Entry(title=TITLE, authors=["Anna Müller", "Bo van der Berg"], year=2001)


def status(paper=PAPER, **fields):
    entry = Entry(**({"title": TITLE, "authors": PAPER.authors, "year": 2001} | fields))
    return match_among(entry, [paper]).status


@pytest.mark.parametrize(
    "spellings",
    [
        ["Über Straße", r"{\"U}ber Stra\ss e", r"\"{u}ber STRASSE", "&Uuml;ber Stra&#223;e"],
        ["AdS5 x S5", r"$AdS_5\times S^5$", "AdS₅×S⁵", "AdS<sub>5</sub> x <i>S</i>5"],  # noqa: RUF001
        ["{BERT} & α-helices", r"BERT \& $\alpha$ helices", "bert &amp; alpha helices"],  # noqa: RUF001
        ["N=2", r"${\cal N} = 2$", r"\(\mathcal{N}=2\)"],
    ],
)
def test_spellings_fold_alike(spellings):
    assert len({fold(text) for text in spellings}) == 1


@pytest.mark.parametrize(
    "noise",
    [
        {"title": TITLE.upper()},
        {"title": r"Duality of {$\mathcal{N}=2$} Gauge Theories on {$AdS_5$}. Part 1"},
        {"title": TITLE.replace("theories", "thoeries")},
        {"authors": ["Mueller, A.", "Berg, B. van der"]},
        {"authors": ["Muller A", "van der Berg B"]},
        {"authors": ["A. Müller"]},
        {"authors": ["The Example Collaboration"]},
        {"authors": [], "year": None},
        {"year": 2002},
        {"year": 1999, "doi": "10.48550/arxiv.hep-th/9901001"},
    ],
)
def test_ordinary_noise_still_matches(noise):
    assert status(**noise) == "matched"


@pytest.mark.parametrize(
    "difference",
    [
        {"title": TITLE + "I"},
        {"title": TITLE.replace("N=2", "N=4")},
        {"title": TITLE.replace(", part I", "")},
        {"title": TITLE.replace("gauge", "non-gauge")},
        {"title": "Erratum: " + TITLE},
        {"title": "Comment on " + TITLE},
        {"authors": ["Carl Other"]},
        {"year": 2011},
    ],
)
def test_a_sibling_is_not_matched(difference):
    assert status(**difference) != "matched"


def test_a_stock_title_needs_its_authors_and_year():
    editorial = Entry(title="Editorial", authors=PAPER.authors, year=2001)
    assert status(editorial, title="Editorial") == "matched"
    assert status(editorial, title="Editorial", year=2002) != "matched"
    assert status(editorial, title="Editorial", authors=[]) != "matched"


def test_twins_are_ambiguous_unless_they_are_one_work_or_the_venue_tells():
    twins = [Entry(title=TITLE, authors=PAPER.authors, year=2001, venue=it) for it in "AB"]
    assert match_among(PAPER, twins) == ("ambiguous", [0, 1], "")
    assert match_among(PAPER, twins, works=[7, 7]).status == "matched"
    assert match_among(twins[1], twins).places == [1]


def test_a_formatted_reference_matches_only_its_whole_title():
    entry = entry_for(f"A. Müller, B. van der Berg, {TITLE}, J. Examples 12, 34 (2001)")
    beginning = Entry(title="Duality of N=2 gauge", authors=PAPER.authors, year=2001)
    assert match_among(entry, [beginning, PAPER]).places == [1]
    assert match_among(entry, [beginning]).status != "matched"
