"""Turns the records of Word's source manager, Citavi and Paperpile into CSL items."""

from collections.abc import Iterator
from typing import Any

from citewalk.documents.manuscripts.word.package import Element

Item = dict[str, Any]

_WORD_FIELDS = {
    "citation-key": ("Tag",),
    "type": ("SourceType",),
    "title": ("Title",),
    "year": ("Year",),
    "container-title": ("JournalName", "ConferenceName", "BookTitle", "PeriodicalTitle"),
    "volume": ("Volume",),
    "issue": ("Issue",),
    "page": ("Pages",),
    "publisher": ("Publisher", "Institution"),
    "doi": ("DOI",),
    "url": ("URL",),
    "note": ("StandardNumber",),
}
_TYPES = {
    "ConferenceProceedings": "paper-conference",
    "ArticleInAPeriodical": "article-journal",
    "Contribution": "chapter",
    "PP_ARTICLE": "article-journal",
    "PP_CONFERENCE_PAPER": "paper-conference",
}


def from_word(source: Element) -> Item:
    """A `Source` of the bibliography that Word keeps in the document."""
    item: Item = {
        field: next(filter(None, (source.findtext(f"{{*}}{name}") for name in names)), "")
        for field, names in _WORD_FIELDS.items()
    }
    roles = (source.find(f"{{*}}Author/{{*}}{role}") for role in ("Author", "Editor"))
    people = next((it for it in roles if it is not None), source.makeelement("none"))
    item["author"] = [
        _person(*(person.findtext(f"{{*}}{part}") for part in ("Last", "First", "Middle")))
        for person in people.iter("{*}Person")
    ] or [people.findtext("{*}Corporate")]
    return item | {"type": _type(item["type"])}


def from_citavi(placeholder: object) -> list[Item]:
    """The references of a placeholder. An object that comes again is only a `$ref` to its `$id`."""
    objects = {str(it["$id"]): it for it in _objects(placeholder) if "$id" in it}

    def resolved(value: object) -> Item:
        found = _dict(value)
        return objects.get(str(found.get("$ref")), found)

    def listed(value: object) -> list[Item]:
        return [resolved(it) for it in _list(_dict(value).get("$values", value))[:100]]

    def item(reference: Item) -> Item:
        people = listed(reference.get("Authors")) or listed(reference.get("Editors"))
        parent = resolved(reference.get("ParentReference"))
        titles = (reference.get(name) for name in ("Title", "Subtitle"))
        return {
            "id": reference.get("Id"),
            "type": _type(reference.get("ReferenceType")),
            "title": ": ".join(it[:1000] for it in titles if it and isinstance(it, str)),
            "author": [
                _person(it.get("LastName"), it.get("FirstName"), it.get("MiddleName"))
                for it in people
            ],
            "year": reference.get("Year") or reference.get("Date") or parent.get("Year"),
            "container-title": resolved(reference.get("Periodical")).get("Name")
            or parent.get("Title"),
            "volume": reference.get("Volume"),
            "issue": reference.get("Number"),
            "doi": reference.get("Doi"),
            "pmid": reference.get("PubMedId"),
            "url": reference.get("OnlineAddress"),
        }

    entries = listed(_dict(placeholder).get("Entries"))
    return [item(resolved(entry.get("Reference"))) for entry in entries]


def from_paperpile(records: object) -> list[Item]:
    return [
        {
            "id": record.get("_id"),
            "citation-key": record.get("citekey"),
            "type": _type(record.get("pubtype")),
            "title": record.get("title"),
            "author": [
                _person(it.get("last") or it.get("collective"), it.get("first"))
                for it in map(_dict, _list(record.get("author")))
            ],
            "year": _dict(record.get("published")).get("year"),
            "container-title": record.get("journalfull") or record.get("journal"),
            **{name: record.get(name) for name in ("volume", "issue", "pages", "doi", "pmid")},
            "arxiv": record.get("arxivid"),
            "url": record.get("url"),
        }
        for record in map(_dict, _list(records))
    ]


def _person(family: object, *given: object) -> Item:
    names = [it[:200] if isinstance(it, str) else "" for it in (family, *given)]
    return {"family": names[0], "given": " ".join(names[1:]).strip()}


def _type(name: object) -> str:
    return _TYPES.get(name, name.removeprefix("PP_")) if isinstance(name, str) else ""


def _objects(value: object) -> Iterator[Item]:
    waiting = [value]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            yield value
            waiting += value.values()
        else:
            waiting += _list(value)


def _dict(value: object) -> Item:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else []
