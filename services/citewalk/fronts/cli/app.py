"""Makes the Typer application from the table of commands."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Annotated

import typer

from citewalk.fronts.cli.groups import expand_groups


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"citewalk {version('citewalk')}")
        raise typer.Exit


def citewalk(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Says what to read and cite, including papers that following references never finds."""


def make_app(commands: Mapping[str, str], wanted: list[str]) -> typer.Typer:
    """With only the wanted command if there is one, since building them all is slow."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=citewalk,
    )
    for name in commands.keys() & wanted or commands:
        command = resolve_name(f"citewalk.fronts.cli.{commands[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(expand_groups(command))
    return app
