"""Checks the count of a request's values, taken before parsing, against the protobuf library."""

from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from citewalk import _native
from citewalk.operations.messages.jobs import JobRequest
from citewalk.server import wire
from citewalk.v1.jobs_pb2 import CreateJobRequest

_OUTLINE = wire._outline(CreateJobRequest.DESCRIPTOR)
_GROUP = 3
_REQUEST = {
    "seeds": ["a", "b"],
    "weights": {"a": 2},
    "k": 300,
    "diversity": 0.5,
    "bibliographies": [{"name": "n", "entries": [{"title": "T", "authors": ["A"], "year": 1}]}],
}
MESSAGES = [
    CreateJobRequest(**fields).SerializeToString()
    for fields in (
        {"request_id": "r", "recommendations": {"requests": [_REQUEST] * 2}},
        {"evaluation": {"queries": [{"query": "q", "seeds": ["a"], "hidden": ["b"]}], "seed": 1}},
    )
]


def check_weighing(data):
    fits = _native.message_fits(data, _OUTLINE, 10 * len(data))
    assert fits is not False, "no value is shorter than a byte"
    try:
        message = CreateJobRequest.FromString(data)
    except DecodeError:
        message = None
    if message is not None and fits:
        weight = _weight(message)
        assert not (weight and _native.message_fits(data, _OUTLINE, weight - 1)), (
            "weighed too light"
        )
        written = message.SerializeToString()
        assert _native.message_fits(written, _OUTLINE, 10 * len(written)), "refused when rewritten"
    elif message is not None:
        # Groups are obsolete, and the weigher refuses them. A later field may have hidden one.
        assert any(byte & 7 == _GROUP for byte in data), "refused a sound message"
    wire.from_message(wire.decode(data, CreateJobRequest.DESCRIPTOR), JobRequest)


def _weight(message):
    total = len(UnknownFieldSet(message))
    for field, value in message.ListFields():
        items = value if field.is_repeated else [value]
        if field.message_type is None:
            total += len(items)
        elif field.message_type.GetOptions().map_entry:
            total += 10 * len(items)
        else:
            total += sum(10 + _weight(item) for item in items)
    return total
