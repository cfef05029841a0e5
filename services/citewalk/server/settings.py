"""The services' settings. They come from the environment, since a command line is public."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_data_path

from citewalk.core.errors import InvalidInputError


def text(name: str) -> str:
    return os.environ.get(f"CITEWALK_{name}", "").strip()


def path(name: str) -> Path | None:
    return Path(text(name)) if text(name) else None


def number(name: str, default: float) -> float:
    try:
        value = float(text(name) or default)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise InvalidInputError(f"Set CITEWALK_{name} to a number, or to 0 for no limit.")
    return value


def choice(name: str, choices: Sequence[str], default: str) -> str:
    if (value := text(name).lower() or default) not in choices:
        raise InvalidInputError(f"Set CITEWALK_{name} to one of: {', '.join(choices)}.")
    return value


def database_url() -> str:
    return text("DATABASE_URL") or f"sqlite:///{user_data_path('citewalk') / 'jobs.sqlite'}"


def database_urls() -> list[str]:
    """The store that is named, or else all those that services have made on this machine."""
    local = user_data_path("citewalk").glob("jobs*.sqlite")
    return [text("DATABASE_URL")] if text("DATABASE_URL") else [f"sqlite:///{it}" for it in local]
