"""Works that borrow a paper's title or DOI, and papers that only their pages tell."""

import pytest

import citewalk
from citewalk import InvalidInputError
from tests.support import word
from tests.support.corpora import import_papers
from tests.support.pdfs import Text, column, pdf
from tests.support.processes import cli_json

TITLE = "Tides of the inner moons and what they do to the rings"
PAPERS = [
    ("tides", TITLE, "Ada Quill", "3", "11-19"),
    ("bees", "Insects: Bees of the far north", "Bo Reed", "4", "21-29"),
    ("untitled", "", "Cy Thorn", "5", "31-39"),
]
BIB = f"@misc{{k, title={{{TITLE}}}, author={{Quill, Ada}}, year=2020, %s}}"
CASES = {
    "@article{k, author={Quill, A.}, volume=3, pages=11, doi={10.1000/bees}}": None,
    "@article{k, author={Quill, A.}, volume=3, pages=11, doi={10.1000/tides}}": "tides",
    BIB % "titleaddon={Erratum}": None,
    BIB % "titleaddon={in German}": "tides",
    BIB % "journal={GitHub repository}": None,
    BIB % "url={https://github.com/a/b}": None,
    f"Re: {TITLE}": None,
    f"Doe J. Re: Quill A. {TITLE}. Lunar Letters 2020;3:11-9. Moons. 2020;70:12.": None,
    f"Quill, A. (2020). {TITLE} [Review of the book by A. Quill]. Moons 48, 29.": None,
    f"Title\n{TITLE} | Erratum": None,
    "Lunar Letters 3, 11-19 (2020). https://doi.org/10.1000/tides": "tides",
    "Lunar Letters. 2020 Apr 23;3(7548):11-9. doi: 10.1000/tides": "tides",
    "Lunar Letters 4, 21-29 (2020). https://doi.org/10.1000/tides": None,
    f'"{TITLE}" by Quill': "tides",
    f'"{TITLE}",Quill,2020': "tides",
    f'"{TITLE}" by Quill, MIT Press': None,
    "Name,DOI\nmy note about this one,10.1000/tides": "tides",
    f"Name,DOI\n{TITLE},10.1000/bees": None,
    "Reed, B. (2020). Bees of the far north. Lunar Letters, 4(1), 21-29.": "bees",
    "Reed, B. (2020). Bees of the far north. Lunar Letters, 7(1), 50-59.": None,
    f"Quill, A. (2020). Planets: {TITLE}. Lunar Letters, 3, 11-19.": "tides",
    f"Quill, A. (2020). Erratum: {TITLE}. Lunar Letters, 3, 11-19.": None,
    "Quill, A. (2023). " + TITLE + ": a long look. Lunar Letters, 3, 11-19.": "tides",
    "Thorn, C. (2020). Knots in three easy dimensions. Lunar Letters, 5, 31-39.": "untitled",
    "Thorn, C. (2020). Knots in three easy dimensions. Lunar Letters, 5, 41-49.": None,
    "Thorn, C. (2020). Knots in dimensions (vol 5, pg 31, 2020). Lunar Letters, 6, 1.": None,
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moons")
    shared = {"year": 2020, "venue": "Lunar Letters", "type": "article"}
    papers = [
        {"id": id, "doi": f"10.1000/{id}", "title": title, "authors": [author]}
        | {"volume": volume, "pages": pages, **shared}
        for id, title, author, volume, pages in PAPERS
    ]
    import_papers(folder, papers)
    return folder


def matched(corpus, files):
    return [it.id for it in citewalk.open(corpus).resolve(files).entries]


def paper(path, title, author, label=""):
    prose = column(72, 200, ["The moons go round, and so do the rings about them."] * 9, width=90)
    lines = [Text(72, 90, label)] * bool(label) + [Text(72, 120, title, 14), Text(72, 150, author)]
    path.write_bytes(pdf([*lines, *prose]))
    return path


@pytest.mark.parametrize("text", CASES)
def test_an_entry_matches_only_the_paper_itself(corpus, tmp_path, text):
    (path := tmp_path / "refs").write_text(text)
    assert matched(corpus, path) == [CASES[text]]


def test_a_wrong_guess_of_the_title_does_not_hide_the_paper(corpus):
    entry = citewalk.Entry(title="Zz", text=f"Zz, B., & Quill, A. (2020). {TITLE}. Lunar Letters.")
    assert matched(corpus, citewalk.Bibliography(entries=[entry])) == ["tides"]


def test_a_label_above_a_pdfs_title_makes_it_another_work(corpus, tmp_path):
    labels = ["COMMENT", "ERRATUM", "Book Review", "Comment on", "Supplementary Materials for"]
    for number, label in enumerate(labels):
        paper(tmp_path / f"{number}.pdf", TITLE, "Ada Quill", label)
    assert matched(corpus, tmp_path) == ["tides", None, None, None, None]


def test_several_pdfs_are_a_library(corpus, tmp_path):
    files = [paper(tmp_path / f"{id}.pdf", title, name) for id, title, name, *_ in PAPERS[:2]]
    (broken := tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4")
    assert matched(corpus, [broken, *files]) == ["tides", "bees"]
    answer = cli_json("resolve", *files, broken, "--corpus", corpus)
    assert [it["id"] for it in answer["entries"]] == ["tides", "bees"]
    assert "broken.pdf is damaged" in answer["notices"][0]
    with pytest.raises(InvalidInputError, match="give its folder"):
        matched(corpus, files[0])
    with pytest.raises(InvalidInputError, match="no file"):
        matched(corpus, [*files, tmp_path / "typo.pdf"])


def test_a_word_list_with_line_breaks_and_unicode_hyphens(corpus, tmp_path):
    names = ["Quill", "Mart\u00edn\u2010Ruiz", "Paul\u2011Roe"]
    runs = (word.run(f"{it}, A. (2020). {TITLE}. Lunar Letters, 3, 11-19.") for it in names)
    listed = f"<w:p>{'<w:r><w:br/></w:r>'.join(runs)}</w:p>"
    (path := tmp_path / "a.docx").write_bytes(word.document(word.heading("References"), listed))
    assert matched(corpus, path) == ["tides", None, None]
