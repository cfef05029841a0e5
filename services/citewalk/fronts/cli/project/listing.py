"""`citewalk project list` and `status`."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Option

from citewalk.fronts.cli.options import Format, FormatOption
from citewalk.fronts.cli.output import plain, print_json, print_table
from citewalk.fronts.cli.project.place import Place
from citewalk.fronts.python.project_papers import name_of
from citewalk.project.decisions import Decision

if TYPE_CHECKING:
    from citewalk.fronts.python.project import ProjectStatus

_TOPIC_SHOWN = 300


class Kind(StrEnum):
    INCLUDE = "include"
    EXCLUDE = "exclude"
    MAYBE = "maybe"


def list_decisions(
    decision: Annotated[
        Kind | None, Option(case_sensitive=False, help="Only papers with this decision.")
    ] = None,
    *,
    place: Place,
    output: FormatOption = Format.TABLE,
) -> None:
    """List the decided papers, in the order first decided."""
    with place.open() as project:
        decisions = [it for it in project.decisions() if decision in (None, it.decision)]
    print_decisions(decisions, output)


def status(place: Place, output: FormatOption = Format.TABLE) -> None:
    """Show the topic, the corpus and the numbers of decisions."""
    with place.open() as project:
        print_status(project.status(), output)


def print_decisions(decisions: Sequence[Decision], output: Format) -> None:
    if output is Format.JSON:
        print_json({"decisions": decisions})
    elif decisions:
        print_table(
            {"Decision": "key", "Paper": "text", "Year": "number", "From": "text", "Day": "key"},
            (
                (it.decision, _lines(it), str(it.paper.year or ""), it.source, str(it.time.date()))
                for it in decisions
            ),
        )
    else:
        print("There are no such decisions.")


def _lines(decision: Decision) -> list[str]:
    paper = decision.paper
    facts = [*paper.authors[:1], paper.doi or decision.id, not decision.id and "not in the corpus"]
    return [
        "RETRACTED: " * paper.retracted + name_of(paper),
        ", ".join(str(it) for it in facts if it),
        decision.note and f"Note: {decision.note}",
    ]


def print_status(status: "ProjectStatus", output: Format) -> None:
    if output is Format.JSON:
        print_json(status)
        return
    snapshot = f"snapshot {status.snapshot}" if status.snapshot else "not there"
    lines = {
        "Project": status.folder,
        "Topic": status.topic[:_TOPIC_SHOWN] + "..." * (len(status.topic) > _TOPIC_SHOWN),
        "Corpus": f"{status.corpus or 'none chosen'} ({snapshot})",
        "Decided": f"{status.included:,} included, {status.excluded:,} excluded, "
        f"{status.maybe:,} maybe"
        + (f"; not in the corpus: {status.not_in_corpus:,}" if status.not_in_corpus else ""),
        "From": ", ".join(f"{source} ({count:,})" for source, count in status.sources.items()),
    }
    for name, value in lines.items():
        if value:
            print(f"{name + ':':9}{plain(value)}")
