"""The keys that a draft cites."""

import re

_OPTIONS = r"(?:\s*+(?:\[[^\[\]]{0,300}+\]|\([^()]{0,300}+\)|<[^<>]{0,300}+>)){0,4}+"
_KEYS = rf"{_OPTIONS}\s*+\{{[^{{}}]*+\}}"
_COMMAND = re.compile(
    rf"\\[a-z]{{0,10}}?cite(?!style)(?:s\*?(?:{_KEYS})++|[a-z]{{0,10}}+\*?{_KEYS})", re.IGNORECASE
)
_GROUP = re.compile(r"\[[^\[\]]{0,300}+\]|\{([^{}]*+)\}")
_PANDOC = re.compile(r"(?<![\w\\])@(?:\{([^{}]*+)\}|(\*|\w(?:\w|[:.#$%&+?<>~/-](?=\w))*+))")


def cited_keys(text: str, *, pandoc: bool) -> set[str] | None:
    """Case-folded keys, or None if it cites nothing or asks for everything."""
    keys = {
        key.strip().casefold()
        for command in _COMMAND.findall(text)
        for group in _GROUP.findall(command)
        for key in group.split(",")
    }
    if pandoc:
        keys |= {(braced or bare).casefold() for braced, bare in _PANDOC.findall(text)}
    keys = {key for key in keys if key.strip("?")}
    return keys if keys and "*" not in keys else None
