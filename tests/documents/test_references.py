from citewalk.documents.references import bibliographies_in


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
