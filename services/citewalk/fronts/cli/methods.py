"""`citewalk methods`."""

from typing import get_args

from citewalk.fronts.cli.options import Format, FormatOption
from citewalk.fronts.cli.output import print_json, print_table


def methods(output: FormatOption = Format.TABLE) -> None:
    """List the methods and their parameters."""
    from citewalk.methods.base import Needs
    from citewalk.methods.parameters import parameters_of
    from citewalk.methods.registry import all_methods

    every = [it for needs in get_args(Needs) for it in all_methods(needs).values()]
    if output is Format.JSON:
        listed = [
            {
                "name": it.name,
                "family": it.family,
                "summary": it.summary,
                "params": parameters_of(it.params),
            }
            for it in every
        ]
        print_json({"methods": listed})
        return
    rows = []
    for method in every:
        settings = [
            f"{name}={it.default:g} ({it.least:g} to {it.most:g}): {it.description}"
            for name, it in parameters_of(method.params).items()
        ]
        rows.append((method.name, method.family, [method.summary, *settings]))
    print_table({"Method": "key", "Family": "key", "What it scores, and parameters": "text"}, rows)
