"""Between protobuf messages and the API's types, whose fields have the same names."""

from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import msgspec
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from citewalk import _native, limits
from citewalk.api.validation import parse
from citewalk.errors import BusyError, InvalidInputError

M = TypeVar("M", bound=Message)
T = TypeVar("T")


def to_message(value: msgspec.Struct, kind: type[M]) -> M:
    return kind(**msgspec.to_builtins(value, builtin_types=[bytes]))


def from_message(message: Message, kind: type[T]) -> T:
    """A field that is not set takes the default of `kind`."""
    return parse(_fields(message), kind)


def decode(data: bytes, kind: Descriptor) -> Message:
    """A request, which is weighed before it is built."""
    fits = _native.message_fits(data, _outline(kind), limits.MESSAGE_VALUES)
    if fits is False:
        raise BusyError(f"A request holds at most {limits.MESSAGE_VALUES:,} values. Split it.")
    if fits:
        with suppress(DecodeError):
            return GetMessageClass(kind).FromString(data)
    raise InvalidInputError(f"The request is not a {kind.full_name}.")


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
    if field.message_type is None:
        return list(value) if field.is_repeated else value
    if field.message_type.GetOptions().map_entry:
        return dict(value)
    return [_fields(item) for item in value] if field.is_repeated else _fields(value)
