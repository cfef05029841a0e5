"""Reads a method's parameters off its typed `Params`, and sets them within their bounds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

from msgspec.structs import fields

from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import check_range
from citewalk.methods.base import P, Params


@dataclass(frozen=True)
class Parameter:
    whole: bool
    default: float
    least: float
    most: float
    description: str


def parameters_of(params: type[Params]) -> dict[str, Parameter]:
    parameters = {}
    for field in fields(params):
        kind, meta = get_args(field.type)
        parameters[field.name] = Parameter(
            kind is int, field.default, meta.ge, meta.le, meta.description
        )
    return parameters


def set_parameters(params: type[P], given: Mapping[str, float]) -> P:
    values = {}
    for name, value in given.items():
        parameter = parameters_of(params)[name]
        check_range(name, value, parameter.least, parameter.most)
        if parameter.whole and value % 1:
            raise InvalidInputError(f"{name} must be a whole number, not {value}.")
        values[name] = int(value) if parameter.whole else value
    return params(**values)
