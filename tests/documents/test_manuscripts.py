"""What holds for drafts of every format. Each format has a file of its own too."""

import re
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.documents.manuscripts import manuscript_from_text, read_manuscript

LATEX = r"""\documentclass{article}
\newcommand{\fix}[1]{\cite{?}}
\title[Short]{Walks on \emph{Graphs}\thanks{Funded.}}
\begin{document}
\begin{abstract}
We rank papers~\citep{a}.
\end{abstract}
\section{Methods}\label{methods}
Far. M{\"u}ller and Erd\H{o}s saw 5\% of $x^2$ it. Walks % not \cite{?}
% a whole line
mix \textbf{fast}~\citep[see][]{a,
  ?}. Near \cite{b}. Away.

Next\footnote{Or not [citation needed].} one.
\begin{thebibliography}{9}
\bibitem{a} Cited work.
\end{thebibliography}
\end{document}
\cite{?}
"""
MARKDOWN = """---
title: "Walks on *Graphs*"
author: Someone
abstract: >
  We rank
  papers [@a].
---

# Methods {#methods}

Far. Müller and Erd&#337;s saw 5% of $x^2$ it. [Walks](http://a.b/c_(d)) <!-- not [?] -->
mix **fast** [@a; @?]. Near [@b]. Away.

- Next (Or not \\[citation needed\\].) one.

# References

## Books

Cited work.
"""
TEXT = """Walks on Graphs

Abstract
We rank papers [1].

Methods

Far. Müller and Erdős saw 5% of it. Walks
mix fast [?]. Near (Lee, 2019). Away.

Next (Or not [CITATION NEEDED].) one.

References
[1] Cited work.
"""
TYPST = r"""#let fix = [\[?\]]
#show: article.with(
  title: [Walks on _Graphs_],
  abstract: [We rank papers @a.],
)
= Methods <methods>
Far. Müller and Erd\u{151}s saw 5% of $x^2$ it. #link("http://a.b/c")[Walks] // not [?]
// a whole line
mix *fast* #cite(<?>). Near @b[p.~2]. Away.

Next#footnote[Or not \[citation needed\].] one.
"""
SAMPLES = {
    ".tex": (LATEX, 11, 14),
    ".md": (MARKDOWN, 12, 14),
    ".txt": (TEXT, 9, 11),
    ".typ": (TYPST, 9, 11),
}
SPELLINGS = [r"\cite{?}", r"\textcite{}", r"\citet*[p.~2]{ ? }", "[@?]", "[?]", "[citation needed]"]
TYPST_SPELLINGS = ["[?]", r"\[?\]", "@?", "[@?]", "#cite(<?>)", "#text(red)[citation needed]"]
HIDDEN = {
    ".tex": [
        "% [?]",
        r"a\\% [?]",
        "\\begin{comment}\n[?]\n\\end{comment}",
        "\\begin{verbatim}\n{ [?] \\end{document}\n\n\\end{verbatim}",
        "\\begin{lstlisting}[language=C]\n[?] % \\end{lstlisting}",
        "\\begin{minted}{c}\n[?]\n\\end{minted}",
        r"\verb|[?]| \verb*+%[?]+ \lstinline{[?]} \mintinline{c}{[?]}",
        "\\iffalse [?] \\ifx ab \\else [?] \\fi $a \\iff b$\n[?] \\fi",
        r"\url{http://a/%20[?]} \nocite{} \cite[?]{a}",
        "\\renewcommand*\\a[1][x]{%\n{\\cite{?}} % }\n[?]}",
        "\\newenvironment{a}%\n{[?]}%\n{[?]}",
        r"\def\a#1{\cite{}} \let\ifdraft\iffalse",
    ],
    ".md": [
        "```tex\n[?]\n\n[?]\n```",
        "~~~~\n~~~\n[?]\n~~~~",
        "text\n\n    [?]",
        "- item\n\n  ```\n  [?]\n  ```",
        "> ```\n> [?]\n> ```",
        "`[?]` and ``a ` [?]`` and `<!--`",
        "<!--\n[?]\n\n    [?] -->",
        "a <!-- [?]\n\n[?] --> b",
        "<pre>\n[?]\n</pre>",
    ],
    ".txt": ["[3] and (why?)"],
    ".typ": [
        "// [?]",
        "/* a /* @? */\n\n[?] */",
        "`[?]` and ```typ ` @? ``` and ``",
        '$ [?] "$" \\$ @? $',
        '#image("[?] @? \\" [?]") #emph[?] \\@?',
        "#let f(x) = {\n  [a claim [?] and @?]\n}",
        "#show heading: it => [a claim [?] #it]",
    ],
}
SHOWN = {
    ".tex": [
        "5\\% of HERE",
        "\\iffalse a \\else HERE \\fi",
        "\\url{a%b} HERE",
        "\\begin{equation}\nx \\text{HERE}\n\\end{equation}",
        "\\caption{a HERE}",
        "\\section{a HERE}",
        "\\todo{HERE}",
    ],
    ".md": [
        "5% of HERE",
        "1. item\n\n    more HERE",
        "> quote\n> HERE",
        "| a |\n|---|\n| HERE |",
        "a ` b HERE",
        "\u00a0\nHERE",
        "## a HERE",
        "[^1]: HERE",
        "<div>\nHERE\n</div>",
    ],
    ".txt": ["5% of HERE", "    HERE", "a\fb\u2028c HERE"],
    ".typ": [
        "5% of https://a.b//c HERE",
        "== a HERE",
        "- item\n  + more HERE",
        '#figure(image("a)"), caption: [a [b] HERE])',
        "#if a [b] else [c HERE]",
        '#set text(lang: "en"); a 5" disk HERE',
        "#let a = 1\nb \\$ #a.b. (c HERE)",
    ],
}
FRAGMENTS = [
    *"{}[]()$%`*_<>\\?#-|&@~\"' \n\t\u00a0\ufdd1\ufdd3a1.",
    *["\n\n", "<!--", "-->", "```", "---\n", "title:", "Abstract", "References", "[?]", "[3]"],
    *[r"\cite", r"\cites{", r"\title{", r"\verb", r"\iffalse", r"\newcommand", r"\label{"],
    *[r"\begin{equation}", r"\footnote{", r"\(", r"\[", "](", "<code>", "Ab, ", "> ```\na\n"],
    *["#f(", "#emph[", "#let a = ", "/*", "= ", "#footnote"],
]


def summary(found):
    return found.title, found.abstract, found.body, [(it.line, it.context) for it in found.gaps]


def source_of(found, span):
    return found.sources[span.file][span.start : span.end]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drafts")

    def read(content, suffix):
        path = folder / f"draft{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_manuscript(path)

    return read


@pytest.mark.parametrize("suffix", SAMPLES)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_every_format_gives_the_same_draft(read, suffix, mark, newline):
    source, first_line, second_line = SAMPLES[suffix]
    assert summary(read(mark + source.replace("\n", newline), suffix.upper())) == (
        "Walks on Graphs",
        "We rank papers.",
        "Methods\n\nFar. Müller and Erdős saw 5% of it. Walks mix fast. Near. Away.\n\n"
        "Next (Or not.) one.",
        [
            (first_line, "Müller and Erdős saw 5% of it. Walks mix fast [?]. Near."),
            (second_line, "Next (Or not [?].) one."),
        ],
    )


@pytest.mark.parametrize("suffix", SAMPLES)
@seed(1)
@settings(deadline=None, database=None)
@given(data=st.data())
def test_only_placeholders_in_prose_are_found_on_their_lines(read, suffix, data):
    pieces = data.draw(st.lists(st.sampled_from(HIDDEN[suffix] + SHOWN[suffix]), max_size=12))
    source = "\n\nProse.\n\n".join(pieces)
    lines = [source.count("\n", 0, here.start()) + 1 for here in re.finditer("HERE", source)]
    source = source.replace("\n", data.draw(st.sampled_from(["\n", "\r\n", "\r"])))
    spellings = TYPST_SPELLINGS if suffix == ".typ" else SPELLINGS
    edited = source.replace("HERE", data.draw(st.sampled_from(spellings)))
    gaps = read(edited, suffix).gaps
    assert [gap.line for gap in gaps] == lines
    for gap in reversed(gaps):
        edited = f"{edited[: gap.span.start]}HERE{edited[gap.span.end :]}"
    assert edited == source


@pytest.mark.parametrize("suffix", SAMPLES)
@seed(1)
@settings(deadline=None, database=None, max_examples=200)
@given(pieces=st.lists(st.sampled_from(FRAGMENTS), min_size=10, max_size=60))
def test_broken_markup_still_gives_sound_contexts(read, suffix, pieces):
    source = "".join(pieces)
    draft = read(source, suffix)
    assert "\\ufdd" not in repr([draft.paragraphs, draft.gaps, draft.citations])
    for placeholder in draft.gaps:
        assert placeholder.context.count("[?]") == 1
        assert re.search(r"\[|\\cite|@\?", source.split("\n")[placeholder.line - 1])
        written = source_of(draft, placeholder.span)
        assert re.fullmatch(r"(?s)(\\?\[|\\cite).*[]}]|@\?.*", written)
    assert all(source_of(draft, paragraph.span) for paragraph in draft.paragraphs)


@pytest.mark.parametrize("suffix", SAMPLES)
@pytest.mark.parametrize("opening", ["{", "[", "(", r"\cite{", r"\emph{", r"\cite[", "> ", "[a]("])
def test_unclosed_markup_hides_nothing(read, suffix, opening):
    (placeholder,) = read(opening * 5_000 + "\n\nA claim [?].", suffix).gaps
    assert (placeholder.line, placeholder.context) == (3, "A claim [?].")


@pytest.mark.parametrize(
    ("suffix", "gaps", "keys"),
    [
        (".tex", ["\\citep[see][]{a,\r\n  ?}", "[citation needed]"], ["a", "a", "b"]),
        (".md", ["[@a; @?]", r"\[citation needed\]"], ["a", "a", "b"]),
        (".txt", ["[?]", "[CITATION NEEDED]"], []),
        (".typ", ["#cite(<?>)", r"\[citation needed\]"], ["a", "b"]),
    ],
)
def test_spans_slice_the_source(read, suffix, gaps, keys):
    source = SAMPLES[suffix][0].replace("\n", "\r\n")
    found = read("\ufeff" + source, suffix)
    assert list(found.sources.values()) == [source]
    assert [source_of(found, gap.span) for gap in found.gaps] == gaps
    keyed = [it for it in found.citations if not it.is_typed]
    assert [(it.key, source_of(found, it.span)) for it in keyed] == [(k, k) for k in keys]
    (paragraph,) = (it for it in found.paragraphs if it.text.startswith("Far."))
    written = source[source.index("Far.") :].split("\r\n\r\n")[0]
    assert source_of(found, paragraph.span).removeprefix("\\label{methods}\r\n") == written
    for span in (it.span for it in (*found.paragraphs, *found.gaps, *found.citations)):
        assert span.line == source.count("\n", 0, span.start) + 1


def test_pasted_text_opens_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("part.tex", "part.md", "part.typ"):
        (tmp_path / name).write_text("Private [?].")
    (tmp_path / "refs.bib").write_text("@book{a, title = {Private}}")
    (tmp_path / "_quarto.yml").write_text("bibliography: refs.bib")
    for format, text in {
        "latex": r"\section{A}\input{part.tex}\bibliography{refs}",
        "sweave": "<<child='part.tex'>>=\n@\n\\bibliography{refs}",
        "markdown": "---\nbibliography: refs.bib\n---\n{{< include part.md >}}",
        "typst": '#include "part.typ"\n#bibliography("refs.bib")',
    }.items():
        found = manuscript_from_text(text)
        assert (found.format, found.bibliography_files) == (format, [Path("refs.bib")])
        assert [Path(name).stem for name in found.unread_inputs] == ["part"]
        assert (found.sources, found.gaps, found.bibliographies) == ({None: text}, [], [])


def test_a_text_file_without_a_title_keeps_its_first_sentence_whole(read):
    assert read("Walks mix\nfast [?].", ".txt").gaps[0].context == "Walks mix fast [?]."


def test_a_long_sentence_is_cut_between_words():
    (placeholder,) = manuscript_from_text("walking " * 900 + "[?]" + " walking" * 900).gaps
    assert 1_900 < len(placeholder.context) < 2_010
    assert set(placeholder.context.split()) == {"walking", "[?]"}


@pytest.mark.parametrize(
    ("text", "contexts"),
    [
        (r"5% \emph{of} $5 [?] or $6 \cite{}.", ["5% of $5 [?] or $6.", "5% of $5 or $6 [?]."]),
        ("One [3].\n\nTwo. Three. Four.", ["One. Two. Three. Four."]),
        ("", [""]),
    ],
)
def test_text_from_the_command_line(text, contexts):
    assert summary(manuscript_from_text(text)) == ("", "", "", [(None, it) for it in contexts])


@pytest.mark.parametrize(
    ("content", "suffix", "cause"),
    [
        pytest.param(b"a" * (limits.DRAFT_BYTES + 1), ".txt", "larger than 8 MiB", id="large"),
        pytest.param(b"[?]" * 100_001, ".txt", "100,000 placeholders", id="placeholders"),
        pytest.param(b"a\0b\0" * 9, ".tex", "is not text", id="binary"),
        pytest.param(b"a", ".odt", r"one of \.tex", id="suffix"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, suffix, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(content, suffix)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match="No such file"):
        read_manuscript(tmp_path / "draft.tex")
