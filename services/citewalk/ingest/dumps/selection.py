"""The filters of an import: years, fields of study and kinds of OpenAlex work."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from citewalk.core.errors import InvalidInputError

NO_FIELDS = "--field does not apply to files that give no fields of study: their papers are kept."


@dataclass(frozen=True)
class Selection:
    min_year: int | None = None
    max_year: int | None = None
    fields: tuple[str, ...] = ()
    xpac: bool = False
    paratext: bool = False
    updated_since: date | None = None
    """OpenAlex's folders of earlier updates are not read."""

    def __post_init__(self) -> None:
        if self.min_year and self.max_year and self.min_year > self.max_year:
            raise InvalidInputError(
                f"--min-year {self.min_year} is after --max-year {self.max_year}."
            )

    @property
    def limits_years(self) -> bool:
        return self.min_year is not None or self.max_year is not None

    def has_year(self, year: int | None) -> bool:
        if year is None:
            return not self.limits_years
        return (self.min_year or year) <= year <= (self.max_year or year)

    def has_field(self, names_and_ids: Iterable[str | None]) -> bool:
        return not self.fields or not self._wanted.isdisjoint(
            map(_field_key, filter(None, names_and_ids))
        )

    @cached_property
    def _wanted(self) -> frozenset[str]:
        return frozenset(map(_field_key, self.fields))


EVERYTHING = Selection()


def _field_key(name: str) -> str:
    """A field's name in lower case, or its number, which is unique across OpenAlex's levels."""
    name = name.strip().casefold()
    is_id = "openalex.org/" in name or name.startswith(("domains/", "fields/", "subfields/"))
    return name.rpartition("/")[2] if is_id else name
