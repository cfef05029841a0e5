import pytest

from citewalk.core.errors import InvalidInputError
from citewalk.documents.manuscripts import manuscript_from_text
from tests.support.drafts import cited, entries, gaps, notices, read_files

PAPER = {
    "main.typ": r"""#import "lib/template.typ": article
#set heading(numbering: "1.")
#set math.equation(numbering: "(1)")
#show: article.with(
  title: "Walks on Graphs",
  authors: ((name: "A", email: "a@uni.edu"),),
  abstract: include "abstract.typ",
  bibliography: bibliography(("refs.bib", "/lib/more.yml"), title: [Works], style: "apa"),
)
#outline(title: [Contents])
= Start <start>
As @a. In @start and @plot: see @b[p.~3], or write to me\@uni.edu // @hidden
or https://social.example/@name. #cite(<c>, form: "prose") and #cite(label("e")) agree [?].
$ a < b "@hidden" $ <sum>
#figure(`@hidden`, caption: [After @sum and @d.]) <plot>
#{
  let n = 2 /* @hidden */
  include "ch/one.typ"
}
""",
    "lib/template.typ": "#let article(title: [], authors: (), abstract: [], bibliography: [], it)"
    " = {\n  title; abstract; it; bibliography\n}",
    "lib/more.yml": "e:\n  type: article\n  title: Work e\nf:\n  type: book\n  title: Work f\n",
    "abstract.typ": "We *walk*.",
    "ch/one.typ": '== One\nSee @start and word@f \\[?\\].\n#include "/ch/two.typ"',
    "ch/two.typ": "\r\n#for i in (1,) [Two @a [citation needed].]",
}


def test_a_paper_of_several_files(tmp_path):
    found = read_files(tmp_path, PAPER)
    assert (found.title, found.abstract) == ("Walks on Graphs", "We walk.")
    assert (cited(found), entries(found)) == ("a b c e d f a", "a b c d e f")
    assert gaps(found) == [("main.typ", 13), ("one.typ", 2), ("two.typ", 2)]
    assert found.bibliography_files == [tmp_path / "refs.bib", tmp_path / "lib/more.yml"]
    assert [(it.text, it.level) for it in found.paragraphs if it.level] == [
        ("Start", 1),
        ("One", 2),
    ]
    assert notices(found, tmp_path) == []


def test_a_chapter_gets_what_its_main_file_has(tmp_path):
    found = read_files(tmp_path, {"ch/one.typ": "", **PAPER})
    assert (found.title, cited(found), entries(found)) == ("Walks on Graphs", "f a", "a f")
    assert found.root == tmp_path / "main.typ"
    assert read_files(tmp_path, {"other.typ": "@a"}).bibliographies == []


@pytest.mark.parametrize(
    "front",
    [
        '#set document(title: "Walks")\n= Abstract\nWe walk.\n= Start',
        "#title[Walks]\n#abstract[We walk.]",
        "#show: doc => conf(title: [Walks], abstract: [We walk.], doc)",
        '#let name = "Walks"\n#let summary = [We walk.]\n'
        "#show: a.with(title: name, abstract: summary)",
        "#front(title: text(17pt)[Walks], abstract: [We walk.])",
        "#set document(title: [Walks])\n#heading(numbering: none)[Abstract]\nWe walk.\n= Start",
    ],
)
def test_ways_to_give_the_title_and_the_abstract(tmp_path, front):
    found = read_files(tmp_path, {"a.typ": f"{front}\nBody."})
    assert (found.title, found.abstract, found.body[-5:]) == ("Walks", "We walk.", "Body.")


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        ('#show: a.with(bibliography-file: "refs.bib")', "a"),
        ('#let file = "refs.bib"\n#bibliography(file)', "a"),
        ('#bibliography("refs.bib", full: true)', "a b c d"),
        ('#import "lib.typ": *', "a"),
        ("#bibliography(bytes(```bib\n@book{a, title={A}}\n```.text))", "a"),
        ('// #bibliography("refs.bib")', ""),
    ],
)
def test_ways_to_name_a_bibliography(tmp_path, named, expected):
    files = {
        "a.typ": f"@a, by me@uni.edu\n{named}",
        "lib.typ": '#let end() = bibliography("refs.bib")',
    }
    found = read_files(tmp_path, files)
    assert (entries(found), cited(found).strip(" *")) == (expected, "a")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('#include "gone.typ"', "Cannot read gone.typ"),
        ('#include "ch/" + name + ".typ"', "whose name is computed"),
        ("#bibliography(sys.inputs.file)", "name is computed"),
        ("It costs $5.", "This $ is never closed"),
        ("#figure(a", "This ( is never closed"),
    ],
)
def test_what_cannot_be_read_is_reported(tmp_path, text, cause):
    (notice,) = notices(read_files(tmp_path, {"a.typ": f"Text.\n{text}\n"}), tmp_path)
    assert notice.startswith("a.typ line 2: ")
    assert cause in notice


def test_other_ways_to_cite(tmp_path):
    text = """#citet(<a>) #ref(<b>) @c[see @d] $#text[@e]$ #quote(attribution: <f>)[Words.]
    #figure(rect(), caption: "Old [?]") #label("plot") @plot #ref(<plot>) #link(<far>)[there]"""
    found = read_files(tmp_path, {"a.typ": text})
    assert (cited(found), [gap.context for gap in found.gaps]) == ("a b c d e f", ["Old [?]"])


def test_deep_nesting_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match="over 50 deep"):
        read_files(tmp_path, {"a.typ": "#a[" * 60})


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("= Start\nAs @a shows [?].", "typst"),
        ("#set text(11pt)\nA claim [?].", "typst"),
        ('#include "stdio.h"\nA claim [?].', "plain"),
        ("We found p\n= 0.05 for #set sizes [?].", "plain"),
    ],
)
def test_pasted_typst_is_recognised(text, format):
    assert manuscript_from_text(text).format == format
