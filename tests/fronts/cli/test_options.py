import pytest

from citewalk import InvalidInputError
from citewalk.fronts.cli.options import text_or_file


@pytest.mark.parametrize("name", ["abstrct.txt", "my draft.tex", "a.pdf", "./gone", "drafts/gone"])
def test_a_mistyped_file_name_is_no_phrase(name, tmp_path, monkeypatch):
    (tmp_path / "drafts").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidInputError, match="There is no file"):
        text_or_file(name)


@pytest.mark.parametrize(
    "text", ["AdS/CFT", "D3.js", "ASP.NET.", "GPT-3.5", "word " * 2000, "x" * 5000]
)
def test_a_phrase_may_look_a_little_like_a_file(text):
    assert text_or_file(text) == text
