import pytest

from citewalk.documents.references import bibliographies_in, references_and_text, uploaded_draft


def test_notes_give_their_list_items_and_identifiers_but_no_prose(tmp_path):
    (notes := tmp_path / "notes.md").write_text(
        "# To read\r\n\r\nMy own secret idea.\r\nAnother, from https://doi.org/10.1234/a\r\n\r\n"
        "- Tides of the inner moons\r\n2. arXiv:2001.00001\r\n"
    )
    [found] = bibliographies_in(notes)
    assert [(it.doi, it.arxiv, it.title or it.text) for it in found.entries] == [
        ("10.1234/a", "", ""),
        ("", "", "Tides of the inner moons"),
        ("", "2001.00001", ""),
    ]


PROSE = (
    "We study how tides heat the inner moons of giant planets. This heating is thought to keep "
    "oceans liquid under their ice. Our model couples the orbit to the interior, and we show that "
    "it explains the volcanoes that were seen on one of them, as well as the plumes of another."
)
TITLES = "Attention is all you need\nWhat is a tide and why are there two\nAre we alone\n" * 5


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("content", "entries", "is_draft"),
    [
        (f"Tidal heating\n\n{PROSE}\n", 0, True),
        (
            f"Tidal heating\n\n{PROSE}\n\nReferences\n\n[1] doi:10.1234/a\n[2] doi:10.1234/b\n",
            2,
            True,
        ),
        (TITLES, 15, False),
        ("Lee, K. (2001). Why we have tides. Icarus. This is it.\n" * 9, 9, False),
        (f"{PROSE}\n10.1234/a\n", 2, False),
        (f"TY  - JOUR\nTI  - Tides\nAB  - {PROSE}\nER  - \n", 1, False),
    ],
    ids=["abstract", "draft", "titles", "references", "notes", "ris"],
)
def test_a_text_file_is_a_draft_only_if_it_is_prose(tmp_path, content, entries, is_draft, end):
    (path := tmp_path / "file.txt").write_bytes(content.replace("\n", end).encode())
    bibliographies, text = references_and_text(path)
    assert sum(len(it.entries) for it in bibliographies) == entries
    assert text == (f"Tidal heating. {PROSE}" if is_draft else "")


def test_an_uploaded_draft_opens_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.tex").write_text("Private words")
    (tmp_path / "refs.bib").write_text("@article{a, title={Private title}}")
    draft = rb"\title{Tides}\input{other}\cite{a}\bibliography{refs}"
    assert uploaded_draft("draft.tex", draft) == ([], "Tides.")
