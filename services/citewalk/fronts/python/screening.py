"""Reads the papers and files that `Recommender.screen` is given."""

from collections.abc import Iterable
from typing import Any

from citewalk.core.errors import InvalidInputError
from citewalk.fronts.python.seeds import (
    Seed,
    Text,
    seeds_and_bibliographies,
    starting_points,
    unwanted_papers,
)

Papers = Seed | Iterable[Seed]


def screening_fields(
    included: Papers, excluded: Papers, skipped: Papers, pool: Papers | None, about: Text | None
) -> dict[str, Any]:
    """A request's papers and topic.

    Of a screening table, `included` takes the kept rows, `excluded` the rejected ones, and
    `skipped` and `pool` every row.
    """
    fields = {"about": starting_points((), about).get("about", "")}
    fields["included"], fields["included_bibliographies"] = seeds_and_bibliographies(included)
    others = {"excluded": excluded, "skipped": skipped, "pool": pool}
    for name, papers in others.items():
        option = "unlike" if name == "excluded" else "exclude"
        read = unwanted_papers(**{option: papers})
        fields[name] = read[option]
        fields[f"{name}_bibliographies"] = read.get(f"{option}_bibliographies", [])
    if pool is not None and not (fields["pool"] or fields["pool_bibliographies"]):
        raise InvalidInputError("The pool is empty. Name its papers, or leave it out.")
    return fields
