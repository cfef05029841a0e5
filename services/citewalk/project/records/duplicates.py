"""Finds each new record's duplicates. It is compared only with the few that share a key."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from citewalk.documents.bibliography.authors import people_in
from citewalk.documents.bibliography.titles import Similarity, Title, title_similarity
from citewalk.project.records.record import Record, by_work, content_digest
from citewalk.project.records.sameness import IDENTIFIERS, are_distinct, could_be_same, evidence

MOST_COMPARED = 12
"""For one key or one work. Hundreds of abstracts may share the DOI of their supplement."""
_KEY_LETTERS = 20


class RecordIndex:
    """A project's records, to which more can be added. Earlier ids and merges never change."""

    def __init__(self, records: Sequence[Record] = ()) -> None:
        self._records = {it.id: it for it in records}
        self._order = {it.id: place for place, it in enumerate(records)}
        self._copies = {work: [it.id for it in all_] for work, all_ in by_work(records).items()}
        self._works = {copy: work for work, copies in self._copies.items() for copy in copies}
        self._having: dict[str, list[str]] = {}
        self._repeats: dict[str, int] = {}
        for record in records:
            self._index(record, _keys(record))

    @property
    def records(self) -> list[Record]:
        return list(self._records.values())

    def work_of(self, record_id: str) -> str:
        return self._works[record_id]

    def find(self, record: Record) -> str | None:
        """The id of the work that a record from outside is a copy of."""
        if matches := self._matches(record, _keys(record)):
            return next(iter(matches))
        # A screening tool's export may have kept little more than the title.
        alike = self._having.get(f"title {Title(record.title).letters}", [])[: MOST_COMPARED + 1]
        works = {self._works[it] for it in alike if could_be_same(record, self._records[it])}
        return works.pop() if len(works) == 1 and len(alike) <= MOST_COMPARED else None

    def add(self, records: Iterable[Record], *, by_id_only: bool = False) -> list[str]:
        """Adds the records of one file, and gives their ids.

        `by_id_only` is for those that a project exported, which has already told them apart.
        """
        given = list(records)
        ids = [""] * len(given)
        # A bare title that fits two fuller records must meet both, so that it joins neither.
        for place in sorted(range(len(given)), key=lambda it: _sparseness(given[it])):
            ids[place] = self._add(given[place], by_id_only)
        return ids

    def _add(self, record: Record, by_id_only: bool) -> str:
        keys = _keys(record)
        matches = self._same_id(record) if by_id_only else self._matches(record, keys)
        work, how = min(matches.items(), key=lambda it: self._order[it[0]], default=("", ""))
        record = replace(record, id=self._new_id(record), duplicate_of=work, merged_by=how)
        self._records[record.id], self._order[record.id] = record, len(self._order)
        work = work or record.id
        joined = [record.id]
        # It may have one earlier record's DOI, and another's PMID.
        for other in sorted(matches.keys() - {work}):
            merged = replace(self._records[other], duplicate_of=work, merged_by=matches[other])
            self._records[other] = merged
            joined += self._copies.pop(other)
        self._copies.setdefault(work, []).extend(joined)
        self._works.update(dict.fromkeys(joined, work))
        self._index(record, keys)
        return record.id

    def _index(self, record: Record, keys: list[str]) -> None:
        for key in keys:
            self._having.setdefault(key, []).append(record.id)

    def _same_id(self, record: Record) -> dict[str, str]:
        own = self._records.get(record.id)
        return {self._works[own.id]: "id"} if own and _is_exported_from(record, own) else {}

    def _matches(self, record: Record, keys: list[str]) -> dict[str, str]:
        """The works that it is a copy of, each with the evidence."""
        if by_id := self._same_id(record):
            return by_id
        if same := self._having.get(keys[0]):
            return {self._works[same[0]]: "every field"}
        found: dict[str, str] = {}
        near = (it for key in keys for it in self._having.get(key, [])[-MOST_COMPARED:])
        for other in dict.fromkeys(near):
            if found.get(work := self._works[other]) not in IDENTIFIERS.values():
                how = evidence(record, self._records[other])
                if how and (how in IDENTIFIERS.values() or not self._rules_out(work, record)):
                    found[work] = how
        certain = {work: how for work, how in found.items() if how in IDENTIFIERS.values()}
        return next(filter(self._can_join, (found, certain)), {})

    def _rules_out(self, work: str, record: Record) -> bool:
        copies = self._copies[work][:MOST_COMPARED]
        return any(are_distinct(record, self._records[it]) for it in copies)

    def _can_join(self, matches: dict[str, str]) -> bool:
        """Whether the record settles that all these works are one, and is not just ambiguous."""
        if len(matches) < 2:
            return True
        ways = list(matches.values())
        if len(set(ways)) < len(ways) or sum(it not in IDENTIFIERS.values() for it in ways) > 1:
            return False
        return not any(
            self._rules_out(work, self._records[copy])
            for work in matches
            for other in matches.keys() - {work}
            for copy in self._copies[other][:MOST_COMPARED]
        )

    def _new_id(self, record: Record) -> str:
        """Its identifier or else a digest of it, with a number if another record has that."""
        named = [f"{name}:{value}" for name in IDENTIFIERS if (value := getattr(record, name))]
        name = base = next(filter(_is_id, [record.id, *named]), f"record:{content_digest(record)}")
        while name in self._records:
            self._repeats[base] = self._repeats.get(base, 1) + 1
            name = f"{base}#{self._repeats[base]}"
        return name


def _is_id(name: str) -> bool:
    # A bare number is a row's, and would be taken for a PMID.
    return 0 < len(name) < 200 and name.isprintable() and " " not in name and not name.isdigit()


def _is_exported_from(record: Record, own: Record) -> bool:
    """Another project or tool may have given the same id to another paper."""
    if not (record.title and own.title) or record.id.startswith("record:"):
        return True
    return title_similarity(Title(record.title), Title(own.title)) >= Similarity.SHORTENED


def _sparseness(record: Record) -> tuple[bool, bool, bool]:
    return not (record.doi or record.pmid or record.arxiv), not record.pages, not record.venue


def _keys(record: Record) -> list[str]:
    """Its digest first. A typo leaves a title's start or its end as it was."""
    title = Title(record.title)
    letters = "".join(title.content_words)
    family = next((it.family for it in people_in(record.authors[:1])), "")
    # Two bare "Editorial" rows are alike, but need not be one.
    is_telling = title.is_distinctive or record.doi or record.pmid or record.arxiv or record.pages
    keys = [
        content_digest(record)
        if is_telling or record.abstract
        else f"row {record.file} {record.line}"
    ]
    keys += [f"{name}:{value}" for name in IDENTIFIERS if (value := getattr(record, name))]
    if letters:
        keys.append(f"title {title.letters}")
        keys.append(f"start {family} {letters[:_KEY_LETTERS]}")
        keys.append(f"end {family} {letters[-_KEY_LETTERS:]}")
    if record.volume and record.pages:
        keys.append(f"page {record.year} {record.volume} {record.pages.partition('-')[0]}")
    return keys
