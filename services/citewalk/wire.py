"""Between protobuf messages and the API's types, whose fields have the same names."""

from typing import Any, TypeVar

import msgspec
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from citewalk.api.validation import parse

M = TypeVar("M", bound=Message)
T = TypeVar("T")


def to_message(value: msgspec.Struct, kind: type[M]) -> M:
    return kind(**msgspec.to_builtins(value, builtin_types=[bytes]))


def from_message(message: Message, kind: type[T]) -> T:
    """A field that is not set takes the default of `kind`."""
    return parse(_fields(message), kind)


def _fields(message: Message) -> dict[str, Any]:
    return {field.name: _plain(field, value) for field, value in message.ListFields()}


def _plain(field: FieldDescriptor, value: Any) -> Any:
    if field.message_type is None:
        return list(value) if field.is_repeated else value
    if field.message_type.GetOptions().map_entry:
        return dict(value)
    return [_fields(item) for item in value] if field.is_repeated else _fields(value)
