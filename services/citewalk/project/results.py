"""What adding records, fetching their references and importing decisions give back."""

from msgspec import Struct


class Added(Struct, frozen=True, kw_only=True):
    read: int
    """The records of the files that had not been added before."""
    duplicates: int
    new: int
    total: int
    """The project's records, without duplicates."""
    notices: list[str] = []


class MergedRecord(Struct, frozen=True, kw_only=True):
    id: str
    file: str
    line: int | None
    title: str
    year: int | None
    venue: str
    merged_by: str
    """Such as "DOI". Empty for the first record of a work."""


class Merge(Struct, frozen=True, kw_only=True):
    """The records that were taken for one work."""

    id: str
    records: list[MergedRecord]


class FetchReport(Struct, frozen=True, kw_only=True):
    """`credits` and `searched` are this run's. The other counts are the whole project's."""

    total: int
    found: int
    without_references: int
    abstracts_added: int
    waiting: int
    """The records that are still to be asked for."""
    searched: int
    """By their titles."""
    credits: int
    budget: int
    notices: list[str] = []


class Conflict(Struct, frozen=True, kw_only=True):
    """A paper that the project and the imported file decide differently."""

    id: str
    title: str
    yours: str
    imported: str


class Imported(Struct, frozen=True, kw_only=True):
    recorded: int
    """The decisions that are new or changed, or that gained a note."""
    unchanged: int
    records_added: int
    conflicts: list[Conflict] = []
    """Yours were kept, unless they were to be overruled."""
    notices: list[str] = []
