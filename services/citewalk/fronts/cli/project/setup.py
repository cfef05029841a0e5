"""`citewalk project init`, `set` and `harvest`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import citewalk
from citewalk.core.errors import InvalidInputError
from citewalk.fronts.cli.options import Format, FormatOption, seeds_or_paths, text_or_file
from citewalk.fronts.cli.output import notice, plain, print_json, progress_display
from citewalk.fronts.cli.project.listing import print_status
from citewalk.fronts.cli.project.place import Place, ProjectOption, print_notices

_ENTRIES_EXPLAINED = 10
TopicOption = Annotated[
    str | None,
    Option(
        "--topic",
        "--about",
        metavar="TEXT_OR_FILE",
        help="What the search is about: a phrase, an abstract or a draft.",
    ),
]


def init(
    seeds: Annotated[
        list[str] | None,
        Argument(metavar="[SEED_OR_FILE]...", help="Papers that you know belong, to include."),
    ] = None,
    topic: TopicOption = None,
    corpus: Annotated[
        Path | None,
        Option(metavar="DIR", envvar="CITEWALK_CORPUS", help="The corpus. Or harvest one later."),
    ] = None,
    project: Annotated[
        Path, Option(metavar="DIR", help="Where to keep it. Default: this folder.")
    ] = Path(),
    output: FormatOption = Format.TABLE,
) -> None:
    """Start a project."""
    made = citewalk.Project.create(
        project, text_or_file(topic or ""), corpus=corpus, seeds=seeds_or_paths(seeds)
    )
    print_status(made.status(), output)
    print_notices(made)
    if not made.corpus:
        notice(
            "For a corpus of its own, run `citewalk project harvest`, or `citewalk project set "
            "--corpus DIR`."
        )


def set_settings(
    topic: TopicOption = None,
    corpus: Annotated[
        str | None, Option(metavar="DIR", help='The corpus to use from now on, or "" for none.')
    ] = None,
    project: ProjectOption = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Change the topic or the corpus. Decisions are kept."""
    if topic is None and corpus is None:
        raise InvalidInputError("Give --topic, --corpus or both.")
    with Place(project).open() as opened:
        opened.set(topic=topic and text_or_file(topic), corpus=corpus)
        print_status(opened.status(), output)


def harvest(
    sentences: Annotated[
        bool,
        Option(
            "--sentences", help="Also fetch citing sentences from Semantic Scholar, in minutes."
        ),
    ] = False,
    budget: Annotated[
        int | None, Option(metavar="CREDITS", min=0, max=1_000_000, help="The most to spend.")
    ] = None,
    project: ProjectOption = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Build or extend the project's own corpus. OpenAlex is sent its included papers and topic."""
    with Place(project).open() as opened:
        notice(
            "OpenAlex is sent the included papers' identifiers and titles"
            + (", and the topic's first 1,500 characters." if opened.topic else ".")
            + " Semantic Scholar is sent identifiers." * sentences
        )
        with progress_display() as progress:
            report = opened.harvest(sentences=sentences, budget=budget, progress=progress)
    for message in report.notices:
        notice(message)
    for it in [it for it in report.unmatched if it.status != "waiting"][:_ENTRIES_EXPLAINED]:
        notice(f"  {it.entry[:80]}: {it.cause} {it.remedy}")
    if output is Format.JSON:
        print_json(report)
    else:
        print(
            f"Spent {report.credits:,} of {report.budget:,} credits. {plain(report.corpus)} holds "
            f"{report.papers:,} papers and {report.citations:,} citations."
        )
