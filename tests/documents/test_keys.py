"""Every work and person here is made up."""

import re

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.documents.export.keys import citation_key, citation_keys

PAPER = Entry(id="W1", title="Designing walks for people", authors=["Wang, Dana"], year=2019)


def keys(*titles, reserved=()):
    entries = [replace(PAPER, id=str(number), title=it) for number, it in enumerate(titles)]
    return citation_keys(entries, "bibtex", reserved)


@pytest.mark.parametrize(
    ("surname", "spellings"),
    [
        ("wang", ["Wang, Dana", "D. Wang", "Dana WANG", "Wang DJ", "Dana Wang Jr."]),
        ("li", ["Li, Jie", "J. LI", "LI J"]),
        ("muller", [r"M{\"u}ller, J.", "Jo Müller", "Jo Mu\u0308ller", "J. Muller"]),
        ("lokke", [r"{\L}{\o}kke, A.", "A. Łøkke"]),
        ("roe", ["van der Roe, R.", "Rik Van Der Roe", "Roe, Rik van der"]),
        ("ivanov", ["Иванов, Иван", "I. Ivanov"]),
        ("walks", ["The Walks Collaboration"]),
    ],
)
def test_a_name_gives_one_key_however_it_is_spelt(surname, spellings):
    found = {citation_key(replace(PAPER, id=name, authors=[name, "Zed, A."])) for name in spellings}
    assert found == {f"{surname}2019designing"}


@pytest.mark.parametrize(
    ("word", "titles"),
    [
        ("etudes", [r"On the {\'E}tudes", "RETRACTED: On the <i>études</i>"]),
        ("cocitation", ["Co-citation maps", "Cocitation maps"]),
        ("decay", [r"$\beta$-decay", "\N{GREEK SMALL LETTER BETA} decay"]),
        ("ads5", ["$AdS_5$ strings", "AdS₅ strings"]),
        ("1984", ["1984"]),
        ("untitled", ["", "?!"]),
    ],
)
def test_the_first_significant_word(word, titles):
    assert {citation_key(replace(PAPER, title=it)) for it in titles} == {f"wang2019{word}"}


def test_missing_authors_and_years():
    assert citation_key(replace(PAPER, authors=[])) == "anon2019designing"
    assert citation_key(replace(PAPER, year=None)) == "wangdesigning"


def test_a_clash_is_settled_by_words_and_then_by_letters():
    def endings(*titles, **options):
        return [key.removeprefix("wang2019designing") for key in keys(*titles, **options)]

    assert endings("Designing walks", "Designing the graphs") == ["walks", "graphs"]
    assert endings("Designing walks: part I", "Designing walks: part II") == ["i", "ii"]
    assert endings("Designing walks", "Designing walks again") == ["", "again"]
    assert endings("Designing walks", "Designing walks.") == ["a", "b"]
    assert endings("Designing walks", reserved=["Wang2019Designing"]) == ["walks"]
    assert endings("Designing", reserved=["wang2019designing"]) == ["a"]


def test_an_own_key_is_kept_once_and_only_where_it_fits():
    entries = [replace(PAPER, key=key, year=year) for year, key in enumerate(["k", "k", "a b"], 1)]
    assert citation_keys(entries, "bibtex") == ["k", "wang2designing", "wang3designing"]
    assert citation_keys(entries, "ris") == ["k", "wang2designing", "a b"]


titles = st.lists(st.sampled_from(["ab", "aba", "a", "b", "abb", "é}", "1"]), max_size=3)


@seed(1)
@given(st.lists(titles.map(" ".join), max_size=40), st.randoms())
def test_keys_are_distinct_and_plain_in_any_order(titles, random):
    entries = [replace(PAPER, id=str(number), title=it) for number, it in enumerate(titles)]
    shuffled = random.sample(entries, len(entries))
    first, second = (
        dict(
            zip((it.id for it in order), citation_keys(order, "ris", ["wang2019abb"]), strict=True)
        )
        for order in (entries, shuffled)
    )
    assert first == second
    assert len({*first.values(), "wang2019abb"}) == len(entries) + 1
    assert all(re.fullmatch("[a-z][a-z0-9]+", key) for key in first.values())
