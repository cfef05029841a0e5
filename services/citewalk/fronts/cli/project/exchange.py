"""`citewalk project export`, `import` and `report`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from citewalk.core.errors import InvalidInputError
from citewalk.fronts.cli.options import Format, FormatOption, split_names
from citewalk.fronts.cli.output import notice, print_json
from citewalk.fronts.cli.project.place import Place

_CONFLICTS_SHOWN = 20


class ExportFormat(StrEnum):
    CSV = "csv"
    RIS = "ris"


class ReportFormat(StrEnum):
    MARKDOWN = "markdown"
    JSON = "json"


def export(
    *,
    decision: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Only these of include, exclude, maybe and undecided."),
    ] = None,
    file: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write this, not to stdout.")
    ] = None,
    kind: Annotated[
        ExportFormat | None,
        Option("--format", case_sensitive=False, help="Default: by the file's suffix, or csv."),
    ] = None,
    place: Place,
) -> None:
    """Write the records with their abstracts, notes and labels, as ASReview reads them."""
    from citewalk.project.sheet import SHEET

    suffix = file.suffix.lower().removeprefix(".") if file else "csv"
    if not kind and suffix not in ("csv", "ris"):
        raise InvalidInputError(f"{file} should end in .csv or .ris, or else give --format.")
    with place.open() as project:
        own = (SHEET, "project.json", "history.jsonl", "records.jsonl", "openalex.jsonl")
        if file and file.resolve() in (project.folder / name for name in own):
            raise InvalidInputError(f"{file} is one of the project's own files. Use another name.")
        text = project.export(kind or suffix, [it.lower() for it in split_names(decision)])
    if not file:
        sys.stdout.buffer.write(text.encode())
        return
    try:
        # Without a byte-order mark, Excel misreads UTF-8.
        file.write_bytes(text.encode("utf-8-sig" if (kind or suffix) == "csv" else "utf-8"))
    except OSError as error:
        raise InvalidInputError(f"Cannot write to {file}: {error.strerror}.") from None


def import_decisions(
    file: Annotated[Path, Argument(help="A labelled export of ASReview, Rayyan or citewalk.")],
    *,
    overrule: Annotated[
        bool, Option("--overrule", help="Where you decided otherwise, take the file's decision.")
    ] = False,
    place: Place,
    output: FormatOption = Format.TABLE,
) -> None:
    """Take the decisions in a labelled export, as one step that `undo` takes back."""
    with place.open() as project:
        result = project.import_decisions(file, overrule=overrule)
    for message in result.notices:
        notice(message)
    if conflicts := result.conflicts:
        outcome = "were overruled" if overrule else "stay, unless you give --overrule"
        notice(f"Decisions of yours that differ from the file's {outcome}: {len(conflicts):,}.")
        for it in conflicts[:_CONFLICTS_SHOWN]:
            notice(f"  yours {it.yours}, the file's {it.imported}: {it.title[:80] or it.id}")
        if conflicts[_CONFLICTS_SHOWN:]:
            notice("  --format json lists them all.")
    if output is Format.JSON:
        print_json(result)
    else:
        print(
            f"Recorded {result.recorded:,} decisions; {result.unchanged:,} were already there. "
            f"Added {result.records_added:,} records."
        )


def report(
    place: Place,
    output: Annotated[
        ReportFormat, Option("--format", case_sensitive=False, help="What to print.")
    ] = ReportFormat.MARKDOWN,
) -> None:
    """Print the counts for a PRISMA diagram, and what is needed to repeat the search."""
    with place.open() as project:
        made = project.report()
    if output is ReportFormat.JSON:
        print_json(made)
    else:
        sys.stdout.buffer.write(made.markdown().encode())
