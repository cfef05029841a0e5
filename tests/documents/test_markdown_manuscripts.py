import pytest

from citewalk.documents.manuscripts import manuscript_from_text
from tests.support.drafts import BIB, cited, entries, gaps, notices, read_files

BOOK = {
    "_quarto.yml": """project: {type: book}
book:
  title: "Walks on *Graphs*"
  abstract: |
    We walk.
  chapters:
    - index.qmd
    - part: "First things"
      chapters: [ch/one.qmd]
  appendices: [two.qmd]
bibliography: refs.bib
""",
    "index.qmd": "# Preface\n\nSee @c.",
    "ch/_metadata.yml": "bibliography: [more.bib]",
    "ch/more.bib": "@book{e, title = {Work e}}",
    "ch/one.qmd": "# One\r\n\r\n@a and @e [@?].\r\n\r\n{{< include /_shared.qmd >}}\r\n",
    "_shared.qmd": "\nShared @b [?].",
    "two.qmd": "# Two\n\n@d",
}


def test_a_chapter_gets_the_books_title_and_bibliographies(tmp_path):
    found = read_files(tmp_path, {"ch/one.qmd": "", **BOOK})
    assert (found.title, found.abstract, entries(found)) == ("Walks on Graphs", "We walk.", "a b e")
    assert gaps(found) == [("one.qmd", 3), ("_shared.qmd", 2)]
    assert found.bibliography_files == [tmp_path / "refs.bib", tmp_path / "ch/more.bib"]
    assert (found.root, notices(found, tmp_path)) == (tmp_path / "_quarto.yml", [])


def test_the_index_stands_for_the_book(tmp_path):
    found = read_files(tmp_path, {"index.qmd": "", **BOOK})
    assert (cited(found), len(found.gaps), found.root) == ("c a e b d", 2, None)
    assert entries(found) == "a b c d e"


def test_includes_are_followed_from_prose_only(tmp_path):
    main = """---
bibliography: refs.bib
---
Before @a.
{{< include "parts/my one.qmd" >}}
After [?].

```{.python}
{{< include code.py >}}
```

<!-- {{< include old.qmd >}} --> `{{< include old.qmd >}}` {{< pagebreak >}}

{{< include gone.qmd >}}
"""
    files = {
        "paper.qmd": main,
        "parts/my one.qmd": "One [?].\n\n{{< include parts/two.qmd >}}\n{{< include paper.qmd >}}",
        "parts/two.qmd": "@b",
    }
    found = read_files(tmp_path, files)
    assert entries(found) == "a b"
    assert [(it.line, it.context) for it in found.gaps] == [(5, "One [?]."), (6, "After [?].")]
    (notice,) = notices(found, tmp_path)
    assert notice.startswith("paper.qmd line 14: Cannot read gone.qmd")


@pytest.mark.parametrize(
    "chunk",
    [
        "```{r, child='ch/one.Rmd'}\n```",
        '```{r a, child = c("ch/one.Rmd"), echo=FALSE}\n```',
        "```{r}\n#| child: ch/one.Rmd\n```",
        "```{r}\n# knit_child('gone.Rmd')\ncat(knitr::knit_child('ch/one.Rmd', quiet = TRUE))\n```",
        "`r knitr::knit_child('ch/one.Rmd')`",
    ],
)
def test_knitr_children(tmp_path, chunk):
    found = read_files(tmp_path, {"a.Rmd": f"Text.\n\n{chunk}\n", "ch/one.Rmd": "\nOne [?]."})
    assert (gaps(found), found.gaps[0].line, found.bibliographies) == ([("one.Rmd", 2)], 3, [])


def test_bookdown(tmp_path):
    files = {
        "01-one.Rmd": "# One\n\nSee \\@ref(fig:x) and @a [?].",
        "index.Rmd": "---\ntitle: Walks\nsite: bookdown::bookdown_site\n"
        "bibliography: [refs.bib]\n---",
        "02-two.Rmd": "@b",
        "_notes.Rmd": "@c",
    }
    found = read_files(tmp_path, files)
    assert (found.title, entries(found), found.gaps[0].context) == ("Walks", "a", "See and [?].")
    assert entries(read_files(tmp_path, {"index.Rmd": "", **files})) == "a b"


@pytest.mark.parametrize(
    "named",
    [
        "bibliography:\n- refs.bib\n",
        "title: Not: YAML\n'bibliography': >-\n  refs.bib\n",
        "format:\n  pdf:\n    bibliography: refs.bib\n",
        "metadata-files: [meta.yml]\n",
    ],
)
def test_ways_to_name_a_bibliography(tmp_path, named):
    files = {"a.qmd": f"---\n{named}---\n@a", "meta.yml": "bibliography: refs.bib"}
    assert entries(read_files(tmp_path, files)) == "a"


@pytest.mark.parametrize("value", ["[refs.bib", "[" * 2_000, "a" * 100_001], ids=len)
def test_a_broken_field_is_reported(tmp_path, value):
    found = read_files(tmp_path, {"a.md": f"---\ntitle: T\nbibliography: {value}\n---\n@a"})
    (notice,) = notices(found, tmp_path)
    assert notice.startswith("a.md line 3: The field `bibliography` was not read")


def test_a_bibliography_is_read_once_by_any_name(tmp_path):
    files = {"p/a.qmd": "---\nbibliography: ../refs.bib\n---\n@a", "refs.bib": BIB}
    assert entries(read_files(tmp_path, files | {"_quarto.yml": "bibliography: refs.bib"})) == "a"


@pytest.mark.parametrize("layout", ["---\ntitle: T\n{}---\n@x", "# T\n\n@x\n\n---\n{}...\n"])
def test_references_in_the_metadata(layout):
    listed = "references:\n- id: x\n  title: One @y [?]\n- id: y\n  title: Two\n"
    found = manuscript_from_text(layout.format(listed))
    assert (entries(found), cited(found), found.gaps) == ("x", "x", [])


def test_cross_references_are_not_citations():
    text = "# T\n\n(@good) A.\n\n@Fig-a.b, [@tbl-x; @a], @eq:1, @lem-x, (@good), @lem-1961, http://b/@c"
    assert cited(manuscript_from_text(text)) == "a lem-1961"


def test_headings_give_the_title_and_the_abstract_and_an_appendix_is_body():
    source = "# Walks\n## Abstract\nOne.\n\nTwo.\n## 7. References\nWork.\n## Proofs\nThree."
    found = manuscript_from_text(source)
    assert (found.title, found.abstract, found.body) == (
        "Walks",
        "One.\n\nTwo.",
        "Proofs\n\nThree.",
    )
