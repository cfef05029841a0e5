"""Checks that every way in shares."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar

import msgspec

from citewalk.core import limits
from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError

T = TypeVar("T")


def parse(fields: Any, kind: type[T]) -> T:
    """Build a request from plain values, checking their types."""
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        if isinstance(error.__cause__, InvalidInputError):
            raise error.__cause__ from None
        raise InvalidInputError(f"{error}.".replace("`$.", "`")) from None


def plain(value: object) -> Any:
    """Structs become dicts, and NumPy's numbers and arrays become Python's."""

    def from_numpy(item: Any) -> Any:
        if not hasattr(item, "tolist"):
            raise InvalidInputError(f"A request cannot hold a {type(item).__name__}.")
        return item.tolist()

    try:
        return msgspec.to_builtins(value, enc_hook=from_numpy)
    except TypeError as error:
        raise InvalidInputError(f"{error}.") from None


def as_list(items: str | Iterable[str] | None) -> list[str]:
    """One item or several as a list of strings.

    One string is one item, not a list of its characters. Ids may be numbers, as in a corpus.
    """
    several = items if isinstance(items, Iterable) and not isinstance(items, str) else [items]
    return [str(item) for item in several if item is not None]


def check_range(name: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        raise InvalidInputError(f"{name} must be from {least:,} to {most:,}, not {value}.")


def check_identifiers(what: str, identifiers: Sequence[str], most: int) -> None:
    if len(identifiers) > most:
        raise InvalidInputError(f"Give at most {most:,} {what}, not {len(identifiers):,}.")
    for identifier in identifiers:
        if len(identifier) > limits.IDENTIFIER_CHARACTERS:
            raise InvalidInputError(
                f"{identifier[:40]!r}... is too long for an id or a DOI, which have at most "
                f"{limits.IDENTIFIER_CHARACTERS:,} characters."
            )
        check_text(identifier)


def check_bibliographies(bibliographies: Sequence[Bibliography]) -> None:
    if not bibliographies:
        return
    check_range("The number of bibliographies", len(bibliographies), 0, limits.BIBLIOGRAPHIES)
    size = sum(len(it.content) for it in bibliographies)
    check_range("The size of the files in bytes", size, 0, limits.UPLOAD_BYTES)
    entries = [entry for it in bibliographies for entry in it.entries]
    check_range("The number of entries", len(entries), 0, limits.ENTRIES)
    for bibliography in bibliographies:
        if bibliography.content and bibliography.entries:
            raise InvalidInputError("Give a bibliography's content or its entries, not both.")
        check_range("A file name's length", len(bibliography.name), 0, limits.FIELD_CHARACTERS)
    for it in entries:
        check_range("The number of an entry's authors", len(it.authors), 0, limits.ENTRY_AUTHORS)
        texts = (it.key, it.id, it.title, it.venue, it.doi, it.arxiv, it.pmid, it.text, *it.authors)
        details = (it.type, it.volume, it.issue, it.pages, it.publisher)
        longest = max(len(check_text(text)) for text in (*texts, *details))
        check_range("The length of an entry's field", longest, 0, limits.FIELD_CHARACTERS)


def check_text(text: str) -> str:
    """Refuse text that is not valid Unicode.

    Python turns undecodable command-line bytes into lone surrogates.
    """
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidInputError(f"{text[:80]!r} is not valid Unicode text.") from None
    return text


def unknown_name(what: str, name: str, known: Collection[str]) -> InvalidInputError:
    name = name[:80]
    hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, n=1))
    choices = f"Choose from: {', '.join(known)}." if known else "There are none to choose from."
    return InvalidInputError(f"Unknown {what} {name!r}.{hint} {choices}")


def some_of(names: Sequence[str], most: int = 10) -> str:
    """Names for a message, cut short so that it fits a terminal and gRPC's trailers."""
    shown = ", ".join(repr(name[:80]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
