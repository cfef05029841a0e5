"""The command line. Commands import what they need when they run, so that it starts quickly."""

import io
import sys
from pkgutil import resolve_name
from typing import Annotated

import typer

from citewalk.core.errors import CitewalkError
from citewalk.fronts.cli.groups import expand_groups
from citewalk.fronts.cli.output import notice

_SERVICE_FAULTS = ("INTERNAL", "UNAVAILABLE", "RESOURCE_EXHAUSTED", "DEADLINE_EXCEEDED")

_COMMANDS = {
    "recommend": "recommend:recommend",
    "cite": "cite:cite",
    "audit": "audit:audit",
    "links": "links:links",
    "project": "project:app",
    "resolve": "catalog:resolve",
    "search": "catalog:search",
    "show": "show:show",
    "zotero": "zotero:app",
    "methods": "methods:methods",
    "harvest": "harvest:harvest",
    "import": "corpus:import_corpus",
    "embed": "corpus:embed",
    "verify": "corpus:verify",
    "doctor": "doctor:doctor",
    "train": "train:train",
    "evaluate": "bulk:evaluate",
    "evaluate-contexts": "bulk:evaluate_contexts",
    "recommend-many": "bulk:recommend_many",
    "jobs": "jobs:app",
    "serve": "services:serve",
    "gateway": "services:gateway",
    "worker": "services:worker",
    "status": "operate:status",
    "activate": "operate:activate",
    "clean": "operate:clean",
    "migrate": "operate:migrate",
}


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


def _app(wanted: list[str]) -> typer.Typer:
    """With only the wanted command if there is one, since building them all is slow."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=citewalk,
    )
    for name in _COMMANDS.keys() & wanted or _COMMANDS:
        command = resolve_name(f"citewalk.fronts.cli.{_COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(expand_groups(command))
    return app


def main() -> None:
    """Bad input exits with 2, and a service that fails with 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A title must not crash a terminal whose locale lacks its letters.
        sys.stdout.reconfigure(errors="replace")
    try:
        _app(sys.argv[1:2])(prog_name="citewalk")
    except CitewalkError as error:
        notice(f"Error: {error}")
        sys.exit(1 if error.status in _SERVICE_FAULTS else 2)
