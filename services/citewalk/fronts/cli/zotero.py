"""`citewalk zotero collections` and `send`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import citewalk
from citewalk.core.errors import InvalidInputError
from citewalk.fronts.cli.options import (
    CorpusOption,
    Format,
    FormatOption,
    ServerOption,
    seeds_or_paths,
)
from citewalk.fronts.cli.output import notice, plain, print_json, print_table
from citewalk.zotero.results import SendReport, SentPaper

app = Typer(
    no_args_is_help=True,
    help="List Zotero's collections, or send papers to one. As a seed, write zotero:NAME.",
)


@app.command()
def collections(output: FormatOption = Format.TABLE) -> None:
    """List the collections of your library and your groups."""
    found = citewalk.Zotero(notify=notice).collections()
    if output is Format.JSON:
        print_json({"collections": found})
    elif found:
        print_table({"Key": "key", "Path": "text"}, ((it.key, it.path) for it in found))
    else:
        notice("There are no collections. As a seed, zotero:/ is the whole library.")


@app.command()
def send(
    to: Annotated[str, Option(metavar="COLLECTION", help="Its name, path or key.")],
    papers: Annotated[
        list[str] | None,
        Argument(
            metavar="[PAPER_OR_FILE]...",
            help="Default: the project's included papers, with their notes.",
        ),
    ] = None,
    create: Annotated[bool, Option("--create", help="Make the collection if need be.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would change.")] = False,
    project: Annotated[
        Path | None, Option(metavar="DIR", help="Default: this folder, or the nearest above it.")
    ] = None,
    corpus: CorpusOption = None,
    server: ServerOption = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Put papers in a collection, without making duplicates. Exits with 1 if any is not saved."""
    from citewalk.fronts.cli.groups import Source
    from citewalk.fronts.cli.project.place import Place

    zotero = citewalk.Zotero(notify=notice)
    if papers and project:
        raise InvalidInputError("Give papers or --project, not both.")
    if papers:
        with Source(corpus, server).open() as recommender:
            chosen = seeds_or_paths(papers)
            report = zotero.send(
                chosen, to, recommender=recommender, create=create, dry_run=dry_run
            )
    else:
        with Place(project, corpus, server).open() as opened:
            report = zotero.send(opened, to, create=create, dry_run=dry_run)
    if output is Format.JSON:
        print_json(report)
    else:
        rows = ((it.outcome, it.key, [it.title, _remark(it)]) for it in report.papers)
        print_table({"Result": "key", "Item": "key", "Paper": "text"}, rows)
        print(plain(_summary(report)))
    if any(it.error for it in report.papers):
        raise Exit(1)


def _remark(paper: SentPaper) -> str:
    similar = f"It resembles the library's {', '.join(paper.similar)}." if paper.similar else ""
    return paper.error or similar


def _summary(report: SendReport) -> str:
    counts = Counter(it.outcome for it in report.papers)
    return (
        f"{'Dry run, so nothing was changed. ' * report.dry_run}"
        f"{report.collection}{' (new)' * report.collection_created}: "
        f"{counts['created']:,} created, {counts['added']:,} added from the library, "
        f"{counts['present']:,} already there, {counts['failed']:,} failed. "
        f"New notes: {sum(it.notes for it in report.papers):,}."
    )
