"""Methods that other packages offer through the entry point group `citewalk.methods`."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from citewalk.core.errors import InvalidInputError
from citewalk.methods.base import FAMILIES, Method
from citewalk.methods.parameters import parameters_of

GROUP = "citewalk.methods"


@cache
def installed() -> dict[str, EntryPoint]:
    """The entry points by name. None of them is imported yet."""
    return {it.name.lower(): it for it in sorted(entry_points(group=GROUP))}


@cache
def load(name: str) -> Method[Any]:
    """Import an installed method, or say what is wrong with it."""
    entry = installed()[name]
    try:
        method = entry.load()
        if not isinstance(method, Method):
            raise TypeError("it is not a citewalk.methods.Method")
        if method.name != name:
            raise ValueError(f"it calls itself {method.name!r}, not {name!r}")
        if method.family not in FAMILIES:
            raise ValueError(f"its family is not one of {', '.join(FAMILIES)}")
        parameters_of(method.params)
    except Exception as error:  # noqa: BLE001
        raise InvalidInputError(
            f"The method {name} ({entry.value}) cannot be loaded: {error}. Mend or uninstall it."
        ) from None
    return method
