import pytest

from citewalk import Entry, InvalidInputError, NotFoundError, Zotero
from citewalk.core import limits


def titles(name, **options):
    return [it.title for it in Zotero().read(name, **options).entries]


@pytest.fixture
def keys(server):
    """Each collection holds one item, whose title is the collection's path."""
    keys, library = {}, server.library
    for path in ["Thesis", "Thesis>Methods", "Thesis>Methods>Café", "Talk", "Talk>Methods", "I/O"]:
        above, _, name = path.rpartition(">")
        keys[path] = library.add_collection(name, keys.get(above, ""))
        library.add(path, collections=[keys[path]])
    trashed = library.add_collection("Talk", deleted=True)
    library.add_collection("Café", trashed)
    group = server.add_group(77, "Reef / Lab")
    group.add("Shared", collections=[group.add_collection("Methods")])
    return keys


def test_a_collection_is_found_by_name_path_key_or_link(keys):
    assert titles("thesis") == ["Thesis", "Thesis>Methods", "Thesis>Methods>Café"]
    assert titles("Thesis", subcollections=False) == ["Thesis"]
    assert titles("CAFE\u0301") == titles("Methods/Café/") == ["Thesis>Methods>Café"]
    key = keys["Talk>Methods"]
    for name in (
        "Talk/Methods",
        "/Talk/Methods",
        key,
        f"zotero://select/library/collections/{key}",
    ):
        assert titles(name) == ["Talk>Methods"]
    assert titles("I/O") == ["I/O"]
    assert titles("/") == list(keys)
    for name in ("@reef / lab/Methods", "@77/Methods", "@77", "@Reef / Lab"):
        assert titles(name) == ["Shared"]


def test_every_listed_path_can_be_read(keys):
    listed = [it.path for it in Zotero().collections()]
    assert listed == [
        *("/I/O", "/Talk", "/Talk/Methods", "/Thesis", "/Thesis/Methods", "/Thesis/Methods/Café"),
        "@Reef / Lab/Methods",
    ]
    assert all(len(titles(it, subcollections=False)) == 1 for it in listed)


def test_an_unclear_name_is_explained(keys):
    with pytest.raises(InvalidInputError, match=rf"/Talk/Methods \({keys['Talk>Methods']}\); /The"):
        titles("Methods")
    with pytest.raises(NotFoundError, match=r"Did you mean /Thesis\?"):
        titles("Thesys")
    with pytest.raises(NotFoundError, match=r"Reef / Lab \(@77\)"):
        titles("@Other/Methods")
    with pytest.raises(InvalidInputError, match="whole library"):
        titles("")


def test_items_become_entries(server):
    library = server.library
    people = [
        {"creatorType": "editor", "firstName": "E.", "lastName": "Ditor"},
        {"creatorType": "author", "firstName": "Ana", "lastName": "de Sá"},
        {"creatorType": "author", "name": "Reef Consortium"},
    ]
    extra = "Citation Key: sa2019\nDOI: 10.1234/ABC\nPMID: 31234567\narXiv:1901.01234 [cs]"
    fields = {"creators": people, "date": "March 3, 2019", "bookTitle": "Reefs", "extra": extra}
    parent = library.add("<i>Acropora</i> in heat", "bookSection", **fields)
    library.add("Early", "preprint", archiveID="arXiv:2101.00001", citationKey="early")
    library.add("Later", PMID="123456", DOI="https://doi.org/10.1234/X")
    library.add(itemType="note", note="Alone")
    library.add(itemType="note", note="Child", parentItem=parent)
    library.add("scan.pdf", "attachment")
    library.add("Trashed", deleted=True)
    empty = library.add()
    read = Zotero().read()
    assert read.entries == [
        Entry(
            key="sa2019",
            title="Acropora in heat",
            authors=["de Sá, Ana", "Reef Consortium"],
            year=2019,
            venue="Reefs",
            doi="10.1234/abc",
            arxiv="1901.01234",
            pmid="31234567",
            type="chapter",
        ),
        Entry(key="early", title="Early", arxiv="2101.00001", type="preprint"),
        Entry(title="Later", pmid="123456", doi="10.1234/x", type="article"),
    ]
    assert read.problems == [f"The item {empty} has no title, author or identifier."]


def test_no_item_is_missed_when_one_is_deleted_between_pages(web):
    keys = [web.library.add(f"Paper {it}") for it in range(205)]

    def delete_the_first(request):
        if len(web.requests) == 2:
            web.library.save(web.library.items, {"key": keys[0], "deleted": True})

    web.interfere = delete_the_first
    assert titles("/") == [f"Paper {it}" for it in range(1, 205)]


def test_too_many_items_are_refused_at_the_first_page(web, monkeypatch):
    monkeypatch.setattr(limits, "ENTRIES", 50)
    for number in range(101):
        web.library.add(f"Paper {number}")
    with pytest.raises(InvalidInputError, match="has over"):
        titles("/")
    assert len(web.requests) == 1


def test_the_library_may_be_a_group(server, monkeypatch):
    server.add_group(77, "Lab").add("Shared")
    monkeypatch.setenv("CITEWALK_ZOTERO_LIBRARY", "groups/77")
    assert titles("/") == ["Shared"]
