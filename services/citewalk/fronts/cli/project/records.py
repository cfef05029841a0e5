"""`citewalk project add` and `duplicates`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from citewalk.core.errors import InvalidInputError
from citewalk.fronts.cli.options import Format, FormatOption
from citewalk.fronts.cli.output import notice, print_json, print_table, progress_display
from citewalk.fronts.cli.project.place import Place

if TYPE_CHECKING:
    from citewalk.project.results import Added, FetchReport


def add(
    files: Annotated[
        list[Path] | None,
        Argument(help="Database exports, such as RIS, MEDLINE or CSV.", show_default=False),
    ] = None,
    *,
    database: Annotated[
        str, Option(metavar="NAME", help="Their source, for the report. Default: as they say.")
    ] = "",
    online: Annotated[
        bool,
        Option(
            "--online",
            help="Fetch references and missing abstracts from OpenAlex, which is sent the "
            "records' identifiers, or words of their titles. Without files, go on from last time.",
        ),
    ] = False,
    budget: Annotated[
        int | None,
        Option(metavar="CREDITS", min=0, help="With --online: the most credits to spend."),
    ] = None,
    place: Place,
    output: FormatOption = Format.TABLE,
) -> None:
    """Add database exports as the records to screen, and merge their duplicates."""
    if not (files or online):
        raise InvalidInputError("Name a database export, or give --online to fetch references.")
    if budget is not None and not online:
        raise InvalidInputError("--budget needs --online.")
    added, fetched = None, None
    with place.open() as project:
        if files:
            added = project.add(files, database=database)
            _tell(added.notices, _added(added), output)
        if online:
            with progress_display() as progress:
                fetched = project.fetch_references(budget=budget, progress=progress)
            _tell(fetched.notices, _fetched(fetched), output)
    if output is Format.JSON:
        print_json({"added": added, "fetched": fetched})


def duplicates(place: Place, output: FormatOption = Format.TABLE) -> None:
    """List the records that were merged, with their files and the evidence."""
    with place.open() as project:
        merges = project.merges()
    if output is Format.JSON:
        print_json({"merges": merges})
    elif merges:
        print_table(
            {"Work": "number", "Record": "text", "From": "text", "Same": "text"},
            (
                (
                    str(number),
                    [it.title, ", ".join(filter(None, [it.venue, str(it.year or ""), it.id]))],
                    f"{it.file}, line {it.line}",
                    it.merged_by,
                )
                for number, merge in enumerate(merges, 1)
                for it in merge.records
            ),
        )
    else:
        print("No records were merged.")


def _tell(notices: list[str], summary: str, output: Format) -> None:
    for message in notices:
        notice(message)
    if output is not Format.JSON:
        print(summary, flush=True)


def _added(it: "Added") -> str:
    listing = " `citewalk project duplicates` lists them." if it.duplicates else ""
    return (
        f"Read {it.read:,} records and merged {it.duplicates:,} duplicates.{listing} "
        f"The project has {it.total:,} records."
    )


def _fetched(it: "FetchReport") -> str:
    return (
        f"Found on OpenAlex: {it.found:,} of {it.total:,} records. "
        f"Abstracts filled in: {it.abstracts_added:,}. "
        f"Still without references: {it.without_references:,}. "
        f"Spent {it.credits:,} of {it.budget:,} credits."
    )
