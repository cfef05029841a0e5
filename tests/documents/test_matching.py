import pytest
from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.matching import contradicts, match_among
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
        {"authors": ["Robert Müller"]},
        {"authors": ["World Health Organization"]},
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


ARTICLE = Entry(
    title="Tidal heating of the inner moons",
    authors=["Anna Müller 0002", "Bo van der Berg"],
    year=2001,
    venue="Journal of Lunar Research",
    type="article",
    volume="12",
    pages="345-360",
    doi="10.1000/jlr.345",
)


@pytest.mark.parametrize(
    "reference",
    [
        "Müller, A., & van der Berg, B. (2001). {}. Journal of Lunar Research, 12(3), 345-360.",
        "A. Mueller and B. van der Berg, “{},” J. Lunar Res., vol. 12, pp. 345-360, 2001.",
        "Muller A, van der Berg B. {}. J Lunar Res. 2002;12(3):345-60.",
        "Müller, Anna, et al. “{}.” Journal of Lunar Research 12 (2001): 345.",
        "Müller A and van der Berg B 2001 {} J. Lunar Res. 12 345",
        "MÜLLER, A.; BERG, B. van der: {}, in: Proc. Moons, Springer, 2001.",
        "Müller, A., and van der Berg, B., 2001, {}: v. 12, p. 345-360.",
        "{}. A. Müller and B. van der Berg. 2001",
        "A. Müller and B. van der Berg, J. Lunar Res. 12, 345 (2001).",
        "Müller, A. (2001). {}. doi:10.1000/jl",
    ],
)
def test_a_reference_matches_in_any_style_but_only_with_its_authors(reference):
    reference = reference.format(ARTICLE.title)
    assert match_among(entry_for(reference), [ARTICLE]).status == "matched"
    strangers = replace(ARTICLE, authors=["Carl Other", "Dana Else"])
    assert match_among(entry_for(reference), [strangers]).status != "matched"


@pytest.mark.parametrize(
    "rest",
    [
        "Correction to: {}. J. Lunar Res.",
        "Response to comment on “{}”. J. Lunar Res.",
        "{}: the authors respond. J. Lunar Res.",
        "{}. Reply. J. Lunar Res.",
        "{} (vol 12, pg 345, 2001). J. Lunar Res.",
        "{}. II. The outer ones. J. Lunar Res.",
        "{} and of their planets. J. Lunar Res.",
        "{} in a vacuum. J. Lunar Res.",
        "{}: 10 years later. J. Lunar Res.",
        "{}: Routledge.",
        "Orbits: {}. J. Lunar Res.",
        "Data from: {}. Dryad.",
        "{} [Data set]. Zenodo.",
        "{} (2nd ed.). Sage.",
        "{}. Littlehouse.",
        "{}. PhD thesis, University of Tycho.",
        "J. Lunar Res. 12, 999.",
    ],
)
@pytest.mark.parametrize("byline", ["Müller, A., & van der Berg, B. (2001).", "A. Müller,"])
def test_another_work_by_the_same_authors_is_not_matched(byline, rest):
    entry = entry_for(f"{byline} {rest.format(ARTICLE.title)}")
    assert match_among(entry, [ARTICLE]).status != "matched"


@pytest.mark.parametrize("kind", ["book", "thesis", "dataset", "erratum"])
def test_an_entry_of_another_type_is_not_the_article(kind):
    entry = Entry(title=ARTICLE.title, authors=ARTICLE.authors, year=2001, type=kind)
    assert match_among(entry, [ARTICLE]).status == "ambiguous"
    assert match_among(entry, [entry]).status == "matched"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Other, C. (1999). Bees of the far north. Apiary, 3, 1-9.", True),
        ("Müller, A. (2001). Bees of the far north. Apiary, 3, 1-9.", True),
        ("Müller, A. (2001). Erratum: Tidal heating of the inner moons. Moons, 3, 9.", True),
        ("C. Other, Apiary 3, 1 (1999).", True),
        ("A. Müller, J. Lunar Res. 12, 345 (2001).", False),
        ("Müller, A. (2001). Gezeitenheizung der inneren Monde. J. Lunar Res., 12, 345.", False),
        ("the one that my supervisor liked", False),
        ("Müller 2001", False),
    ],
)
def test_the_rest_of_a_reference_may_contradict_its_doi(text, expected):
    assert contradicts(entry_for(f"{text} https://doi.org/{ARTICLE.doi}"), ARTICLE) == expected
