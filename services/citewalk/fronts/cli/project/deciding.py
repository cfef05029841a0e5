"""`citewalk project include`, `exclude`, `maybe`, `forget` and `undo`."""

from collections.abc import Callable
from typing import Annotated, TextIO

from typer import Argument, Option

from citewalk.fronts.cli.options import Format, FormatOption, seeds_or_paths
from citewalk.fronts.cli.output import plain, print_json
from citewalk.fronts.cli.project.listing import print_decisions
from citewalk.fronts.cli.project.place import Place, ProjectOption
from citewalk.fronts.python.project_papers import name_of
from citewalk.project.history import Event, Verdict

_UNDONE_SHOWN = 20
PapersArgument = Annotated[
    list[str],
    Argument(metavar="PAPER_OR_FILE...", help="Identifiers, titles, bibliographies or drafts."),
]


def _command(decision: Verdict, summary: str) -> Callable[..., None]:
    def command(
        papers: PapersArgument,
        note: Annotated[str | None, Option(metavar="TEXT", help="Why. It replaces a note.")] = None,
        source: Annotated[
            str, Option(metavar="TEXT", help="Where you found them, such as 'a colleague'.")
        ] = "",
        *,
        place: Place,
        output: FormatOption = Format.TABLE,
    ) -> None:
        with place.open() as project:
            made = project.decide(seeds_or_paths(papers), decision, note, source=source)
            print_decisions(made, output)

    command.__doc__ = summary
    return command


include = _command("include", "Record that papers belong.")
exclude = _command("exclude", "Record that papers do not belong.")
maybe = _command("maybe", "Put papers aside, to decide later.")


def forget(papers: PapersArgument, place: Place, output: FormatOption = Format.TABLE) -> None:
    """Withdraw the decisions on papers, so that they may be suggested again."""
    with place.open() as project:
        before = project.decisions()
        project.decide(seeds_or_paths(papers), "undecided")
        left = {it.event for it in project.decisions()}
    withdrawn = [it for it in before if it.event not in left]
    if output is Format.JSON:
        print_json({"withdrawn": withdrawn})
    else:
        print(f"Decisions withdrawn: {len(withdrawn):,}.")


def undo(project: ProjectOption = None, output: FormatOption = Format.TABLE) -> None:
    """Take back the last command's decisions. Repeat it to go further back."""
    with Place(project).open() as opened:
        undone = opened.undo()
    if output is Format.JSON:
        print_json({"undone": undone})
    else:
        print_undone(undone)


def print_undone(undone: list[Event], file: TextIO | None = None) -> None:
    for it in undone[:_UNDONE_SHOWN]:
        print(
            plain(f"Took back '{it.decision}': {name_of(it.paper) if it.paper else ''}"), file=file
        )
    if len(undone) > _UNDONE_SHOWN:
        print(f"And {len(undone) - _UNDONE_SHOWN:,} more.", file=file)
    if not undone:
        print("There is nothing to undo.", file=file)
