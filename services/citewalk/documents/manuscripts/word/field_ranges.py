"""Pairs the starts and ends of fields, which may nest and may cross runs and paragraphs."""

from typing import NamedTuple

from citewalk.core import limits
from citewalk.documents.manuscripts.word.content import Field
from citewalk.documents.manuscripts.word.package import TOO_DEEP, DocumentError


class _Open(NamedTuple):
    field: Field
    omissions: int


class FieldRanges:
    """The fields found so far. One that is never ended covers no text."""

    def __init__(self) -> None:
        self.fields: list[Field] = []
        self.omissions = 0
        """How often deleted or hidden text has been passed over."""
        self._complex: list[_Open] = []
        self._named: dict[object, _Open] = {}

    def open(self, name: object, field: Field) -> None:
        """Starts a range whose code is known, and whose end will give the same `name`."""
        self._named[name] = self._add(field)

    def close(self, name: object, offset: int) -> None:
        if opened := self._named.pop(name, None):
            self._finish(opened, offset)

    def begin(self, field: Field) -> None:
        """Starts a complex field, whose code follows."""
        if len(self._complex) >= limits.WORD_FIELD_DEPTH:
            raise DocumentError(TOO_DEEP)
        if self._complex and field.data and not self._complex[-1].field.data:
            self._complex[-1].field.data = field.data
        self._complex.append(self._add(field))

    def add_code(self, code: str, *, deleted: bool) -> None:
        # Updating a field while changes are tracked leaves its old code beside the new.
        if self._complex and (self._complex[-1].field.deleted or not deleted):
            self._complex[-1].field.code_parts.append(code)

    def end(self, offset: int) -> None:
        if self._complex:
            self._finish(self._complex.pop(), offset)

    def _add(self, field: Field) -> _Open:
        if len(self.fields) >= limits.WORD_FIELDS:
            raise DocumentError(f"has over {limits.WORD_FIELDS:,} fields and links. Split it up.")
        self.fields.append(field)
        return _Open(field, self.omissions)

    def _finish(self, opened: _Open, offset: int) -> None:
        field = opened.field
        field.end = offset
        field.deleted = field.start == offset and (
            field.deleted or self.omissions > opened.omissions
        )
