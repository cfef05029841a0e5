"""Between protobuf messages and the API's types, whose fields have the same names."""

from functools import cache
from typing import Any, TypeVar

import msgspec
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from citewalk import _native
from citewalk.core import limits
from citewalk.core.errors import BusyError, InvalidInputError
from citewalk.core.validation import parse

M = TypeVar("M", bound=Message)
T = TypeVar("T")

_VALUE_BYTES = 100
_LONGEST_LIST = 2 * max(limits.EXCLUSIONS, limits.JOB_QUERIES)
"""Far past every limit, a list is refused before it is copied, which takes seconds."""
_TOO_MANY = f"A request holds at most {limits.MESSAGE_VALUES:,} values. Split it."


def to_message(value: object, kind: type[M]) -> M:
    return kind(**msgspec.to_builtins(value, builtin_types=[bytes]))


def from_message(message: Message, kind: type[T]) -> T:
    """A protobuf message as a struct of the same fields, checked.

    A field that is not set takes the default of `kind`.
    """
    return parse(_fields(message), kind)


def weigh(data: bytes, kind: Descriptor) -> int:
    """About the most bytes of memory that a request will take, found without building it.

    No limit on bytes would do: 2 MiB of empty entries take 257 MiB once protobuf has parsed them,
    and requests may carry 8 MiB of files.
    """
    for halvings in range(14, -1, -1):
        values = limits.MESSAGE_VALUES >> halvings
        if fits := _native.message_fits(data, _outline(kind), values):
            # It is held as a message, as a struct and as JSON.
            return 3 * len(data) + _VALUE_BYTES * values
        if fits is None:
            raise _malformed(kind)
    raise BusyError(_TOO_MANY)


def weigh_json(data: bytes) -> int:
    """The same for JSON, in which a comma in a string counts too."""
    values = data.count(b",") + 10 * (data.count(b"{") + data.count(b"["))
    if values > limits.MESSAGE_VALUES:
        raise BusyError(_TOO_MANY)
    return 3 * len(data) + _VALUE_BYTES * values


def decode(data: bytes, kind: Descriptor) -> Message:
    try:
        return GetMessageClass(kind).FromString(data)
    except DecodeError:
        raise _malformed(kind) from None


def _malformed(kind: Descriptor) -> InvalidInputError:
    return InvalidInputError(f"The request is not a {kind.full_name}.")


@cache
def _outline(root: Descriptor) -> list[list[tuple[int, int]]]:
    kinds, outline = [root], []
    for kind in kinds:
        nested = {field.number: field.message_type for field in kind.fields if field.message_type}
        kinds += set(nested.values()).difference(kinds)
        outline.append([(number, kinds.index(inner)) for number, inner in nested.items()])
    return outline


def _fields(message: Message) -> dict[str, Any]:
    return {field.name: _plain(field, value) for field, value in message.ListFields()}


def _plain(field: FieldDescriptor, value: Any) -> Any:
    if field.is_repeated and len(value) > _LONGEST_LIST:
        raise InvalidInputError(f"{len(value):,} items are too many for `{field.name}`. Split it.")
    if field.message_type is None:
        return list(value) if field.is_repeated else value
    if field.message_type.GetOptions().map_entry:
        return dict(value)
    return [_fields(item) for item in value] if field.is_repeated else _fields(value)
