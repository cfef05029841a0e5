import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from citewalk.text.markers import mask_markers, split_context

MARKERS = [
    "[3]",
    "[3, 7-9]",
    "[3]\u2013[5], [8]",
    "[3, p. 12]",
    "(Smith et al., 2020; Lee & Kim 2019a)",
    "(see, e.g., van der Maaten and Hinton, 2008, p. 4)",
    "(Müller 2019, 2020a,b)",
    "(Smith, Lee, & Kim, 2019)",
    "[LeCun et al., 1998]",
    "(WHO, 2020)",
    "Smith et al. (2020)",
    "Lee and Kim (2019a)",
    r"\citep[see][p.~3]{a,b}",
    r"\cites[1]{a}[2]{b}",
    "[see @smith2020, p. 3; -@lee]",
]
PLACEHOLDERS = [
    "[?]",
    "[ ?? ]",
    "[3, ?]",
    "[@?]",
    "[@a; @?]",
    "[Citation Needed]",
    r"\cite{}",
    r"\Citep* [see] [] { ? }",
    r"\autocite{a, ?, b}",
    r"\cites{a}{?}",
]


@pytest.mark.parametrize("marker", MARKERS + PLACEHOLDERS)
def test_a_marker_leaves_no_trace(marker):
    assert mask_markers(f"Walks {marker} mix fast {marker}.") == "Walks mix fast."


@pytest.mark.parametrize(
    "text",
    [
        "A model (BERT) appeared (in 2020).",
        "It lies in [0, 1] and calls f() [sic].",
        "We use ImageNet (2012) at (NeurIPS 2020) in (March 2020).",
        "Write to [a@b.org] about [recall@10] (why?).",
    ],
)
def test_ordinary_brackets_stay(text):
    assert mask_markers(text) == text


def test_prose_that_shares_brackets_with_a_marker_stays():
    assert mask_markers("A model (BERT; Devlin et al., 2019) won.") == "A model (BERT) won."


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_a_context_splits_at_its_first_placeholder(placeholder):
    text = f"One [1]. Two {placeholder} three [?]. Four."
    assert split_context(text) == ("One.", "Two", "three.", "Four.")


@pytest.mark.parametrize("marker", [*MARKERS, r"\cite[why?]{a}", r"\cite[{}]{a}", r"\cite{a,}"])
def test_without_a_placeholder_everything_is_the_second_part(marker):
    assert split_context(f"One {marker}. Two.") == ("", "One. Two.", "", "")


@pytest.mark.parametrize("space", ["", " "])
def test_a_placeholder_after_a_full_stop_belongs_to_the_sentence_before(space):
    assert split_context(f"One. Two.{space}[?] Three.") == ("One.", "Two.", "", "Three.")


def test_a_masked_subject_still_starts_a_sentence():
    assert split_context("One. Li et al. (2020) saw it [?].") == ("One.", "saw it", ".", "")


@seed(1)
@settings(deadline=None, database=None)
@given(st.lists(st.sampled_from([*MARKERS, *PLACEHOLDERS, *"[](){}.,; ?\\\ufdd1", "Ab", "c"])))
def test_the_four_parts_make_up_the_masked_text(pieces):
    text = "".join(pieces)
    assert "".join(split_context(text)).replace(" ", "") == mask_markers(text).replace(" ", "")


def test_a_placeholder_can_open_a_sentence():
    parts = split_context(r"Adam converges. \citet{?} showed that dropout helps.")
    assert parts == ("Adam converges.", "", "showed that dropout helps.", "")
