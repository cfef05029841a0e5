import textwrap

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
NAMED = "Why most published findings are false. Ioannidis and others\n" * 9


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
        (NAMED.replace("\n", ".\n"), 9, False),
        (NAMED.replace("\n", ". This is one that we liked.\n"), 9, False),
        (f"{NAMED}\nReferences\n{NAMED}", 18, False),
        (f"Tidal heating\n\n{textwrap.fill(PROSE, 40)}\n", 0, True),
        (f"Title\tDOI\tAbstract\nTides\t10.1234/a\t{PROSE}\n", 1, False),
        (NAMED, 9, False),
        (f"TY  - JOUR\nTI  - Tides\nAB  - {PROSE}\nER  - \n", 1, False),
    ],
    ids=[
        "abstract",
        "draft",
        "titles",
        "references",
        "full stops",
        "remarks",
        "heading",
        "wrapped",
        "table",
        "names",
        "ris",
    ],
)
def test_a_text_file_is_a_draft_only_if_it_is_prose(tmp_path, content, entries, is_draft, end):
    (path := tmp_path / "file.txt").write_bytes(content.replace("\n", end).encode())
    bibliographies, text = references_and_text(path)
    assert sum(len(it.entries) for it in bibliographies) == entries
    assert text == (f"Tidal heating. {PROSE}" if is_draft else "")


def test_prose_with_identifiers_gives_them_and_none_of_its_words(tmp_path):
    prose = f"Secret plan for tides\n\n{PROSE} Data are at doi:10.1234/x.2011.185.\n10.1234/a\n"
    (path := tmp_path / "draft.txt").write_text(prose)
    [found], text = references_and_text(path)
    assert [(it.doi, it.title, it.text, it.authors) for it in found.entries] == [
        (doi, "", "", []) for doi in ("10.1234/x.2011.185", "10.1234/a")
    ]
    assert text.startswith("Secret plan")


def test_a_short_draft_with_bullets_keeps_its_text(tmp_path):
    draft = "# Tides\n\n## Abstract\n\nWe study moons.\n\n## Plan\n\n- Do oceans last?\n"
    (path := tmp_path / "draft.md").write_text(draft)
    assert references_and_text(path)[1].startswith("Tides. We study moons.")


def test_an_uploaded_draft_opens_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.tex").write_text("Private words")
    (tmp_path / "refs.bib").write_text("@article{a, title={Private title}}")
    draft = rb"\title{Tides}\input{other}\cite{a}\bibliography{refs}"
    assert uploaded_draft("draft.tex", draft) == ([], "Tides.")
