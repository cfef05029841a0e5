import pytest

from citewalk.core import limits
from citewalk.documents.manuscripts import read_manuscript

BIB = "".join(f"@article{{{key}, title = {{Work {key}}}}}\n" for key in "abc")


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    write_file("refs.bib", BIB)
    write_file("more refs.bib", "@book{d, title = {Work d}}")
    return write_file


def bibliographies(path):
    return read_manuscript(path).bibliographies


def keys(path):
    return "".join(entry.key for found in bibliographies(path) for entry in found.entries)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\citep[see][]{A, ?}\textcites{c}[1]{d}\bibliography{refs, more refs}", "acd"),
        ("\\cite{a} % \\cite{b}\\bibliography{more refs}\n\\addbibresource[x]{refs.bib}", "a"),
        (r"\cite{a}\bibliography{refs,more refs}", "a"),
        (r"\cite{a}\nocite{*}\bibliography{refs}", "abc"),
        (r"\cite{?}\bibliography{refs}", "abc"),
        (r"\cite{other}\bibliography{refs}", "abc"),
        (r"\cite{y} \begin{thebibliography}{9}\bibitem{x} One.\bibitem{y} Two.", "y"),
        (r"\cite{a}\bibliographystyle{refs}", ""),
    ],
)
def test_latex(write, text, expected):
    assert keys(write("paper.tex", text)) == expected


@pytest.mark.parametrize(
    "named",
    ["refs.bib # mine", '["refs.bib", more refs.bib]', "\n  - refs.bib\n  - 'more refs.bib'"],
)
def test_markdown(write, named):
    text = f"---\nbibliography: {named}\ntitle: T\n---\n@a says [@c, p. 1]. `@b`, me@b.\n"
    assert keys(write("paper.qmd", text)) == "ac"


def test_a_trailing_reference_list(write):
    text = "# T\n\nText.\n\n## References\n\n1. Doe, J. (2001). *Walks on\n   graphs*. J.\n2. Two\n"
    (found,) = bibliographies(write("paper.md", text + "\n## Appendix\n\nMore.\n"))
    assert [(e.line, e.title) for e in found.entries] == [(7, "Walks on graphs"), (9, "Two")]
    assert bibliographies(write("paper.txt", "No list.")) == []


def test_a_missing_file_is_a_problem_unless_a_bbl_stands_in(write):
    draft = write("paper.tex", r"\bibliography{gone}")
    assert "gone.bib: there is no such file" in bibliographies(draft)[0].problems[0]
    write("paper.bbl", r"\bibitem{x} One.")
    assert keys(draft) == "x"


def test_the_limit_counts_only_what_is_cited(write, monkeypatch):
    monkeypatch.setattr(limits, "ENTRIES", 2)
    assert keys(write("paper.tex", r"\cite{b}\bibliography{refs}")) == "b"
    (found,) = bibliographies(write("paper.tex", r"\bibliography{refs}"))
    assert "over 2 entries" in found.problems[0]


def test_inputs_are_followed_once_and_keep_the_drafts_lines(write):
    write(
        "parts/one.tex", "\n\n\nInner \\cite{?} and \\cite{b}.\n\\input{paper}\\input parts/two\n"
    )
    write("parts/two.tex", "\\bibliography{refs}\\include{parts/one}")
    draft = write("paper.tex", "Top.\n\n\\input{parts/one}\n\nOuter \\cite{?}.\n\\input{gone}")
    placeholders = read_manuscript(draft).gaps
    assert [(found.line, found.context[:5]) for found in placeholders] == [
        (3, "Inner"),
        (5, "Outer"),
    ]
    assert keys(draft) == "b"
    assert bibliographies(draft)[-1].problems[0].startswith("line 6: Cannot read")
