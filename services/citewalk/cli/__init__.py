"""The command line. Commands import what they need when they run, so that it starts quickly."""

import io
import sys
from typing import Annotated

import typer

from citewalk.cli import bulk, catalog, cite, corpus, harvest, jobs, recommend, services, train
from citewalk.cli.output import notice
from citewalk.errors import CitewalkError

_SERVICE_FAULTS = ("INTERNAL", "UNAVAILABLE", "RESOURCE_EXHAUSTED", "DEADLINE_EXCEEDED")

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(recommend.recommend)
app.command()(cite.cite)
app.command()(catalog.resolve)
app.command()(catalog.search)
app.command()(recommend.methods)
app.command()(harvest.harvest)
app.command("import")(corpus.import_corpus)
app.command()(corpus.verify)
app.command()(train.train)
app.command()(bulk.evaluate)
app.command()(bulk.evaluate_contexts)
app.command()(bulk.recommend_many)
app.add_typer(jobs.app, name="jobs")
app.command()(services.serve)
app.command()(services.gateway)
app.command()(services.worker)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"citewalk {version('citewalk')}")
        raise typer.Exit


@app.callback()
def citewalk(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Says what to read and cite, including papers that following references never finds."""


def main() -> None:
    """Bad input exits with 2, and a service that fails with 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A title must not crash a terminal whose locale lacks its letters.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="citewalk")
    except CitewalkError as error:
        notice(f"Error: {error}")
        sys.exit(1 if error.status in _SERVICE_FAULTS else 2)
