"""Fuzzes the reading of Zotero's replies, and the items that are made from them."""

import json

from citewalk.zotero.collections import with_paths
from citewalk.zotero.duplicates import WorkIndex
from citewalk.zotero.items import entry_of, item_for, note_words
from citewalk.zotero.replies import Stored, decoded

_CREATORS = [{"creatorType": "author", "firstName": "Ana", "lastName": "Moreno"}, {"name": "WHO"}]
_DATA = [
    {"itemType": "preprint", "title": "<i>A</i> $x$: b", "archiveID": "arXiv:1901.01234"},
    {"itemType": "book", "creators": _CREATORS, "extra": "Citation Key: a\nDOI: 10.1234/a"},
    {"itemType": "note", "note": "<p>a &amp; &#98;</p>", "collections": ["ABCD2345"]},
    {"name": "Thesis", "parentCollection": False},
]
SEEDS = [json.dumps([{"key": "ABCD2345", "version": 1, "data": it}]) for it in _DATA]


def read(data):
    objects = decoded(data, list[Stored])
    with_paths(objects)
    index = WorkIndex()
    for at, it in enumerate(objects):
        note_words(it)
        entry = entry_of(Stored(item_for(entry_of(it))))
        index.add(at, entry)
        assert index.find(entry).same
