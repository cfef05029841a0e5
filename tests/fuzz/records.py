"""Fuzzes the reading and merging of database exports, their labels, and a project's records."""

import msgspec

from citewalk.project.exchange.labels import labelled
from citewalk.project.exchange.writing import FORMATS, write
from citewalk.project.records.duplicates import RecordIndex
from citewalk.project.records.reading import read_export
from citewalk.project.records.record import by_work, combined
from citewalk.project.records.storage import parse_records
from tests.project.test_exchange import LABELLED, NOTE
from tests.project.test_records import FULL, TRIAL, encoded
from tests.support import exports

_PAPERS = [FULL | {"abstract": "Risk fell."}, TRIAL]
_ROWS = [labelled(it) for it in read_export(encoded(exports.ris(_PAPERS)), "ris").rows]
_OWN = [
    msgspec.structs.replace(
        it, record=msgspec.structs.replace(it.record, id="record:a"), decision="maybe", note=NOTE
    )
    for it in _ROWS
]
# A workbook starts a child process, and has a target of its own.
EXPORTS = [
    *(writer(_PAPERS) for writer in exports.WRITERS if writer is not exports.sheet),
    *(it for it in LABELLED if isinstance(it, str)),
    *(write(_OWN, format) for format in FORMATS),
]
STORED = [
    b'{"kind":"file","name":"a","sha256":"","added":""}\n' + msgspec.json.encode(_OWN[0].record)
]


def merge(data):
    rows = list(map(labelled, read_export(data, "export").rows))
    index = RecordIndex()
    ids = index.add(it.record for it in rows)
    stored = parse_records(msgspec.json.Encoder().encode_lines(index.records), "records").records
    works = by_work(stored)
    assert len(set(ids)) == len(stored) == len(rows)
    assert all(index.work_of(copy.id) == work for work, copies in works.items() for copy in copies)
    for copies in works.values():
        combined(copies)
    for format in FORMATS:
        write(rows, format).encode()


def stored(data):
    records = parse_records(data, "records").records
    RecordIndex(records).add(map(combined, by_work(records).values()))
