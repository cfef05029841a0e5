"""`citewalk project screen`: one paper at a time, in a terminal."""

import shutil
import sys
import textwrap
from collections import Counter
from typing import TYPE_CHECKING

import typer

from citewalk.core.errors import InvalidInputError
from citewalk.fronts.cli.options import Format, FormatOption
from citewalk.fronts.cli.output import notice, plain
from citewalk.fronts.cli.papers import paper_lines
from citewalk.fronts.cli.project.deciding import print_undone
from citewalk.fronts.cli.project.listing import print_status
from citewalk.fronts.cli.project.place import Place
from citewalk.fronts.cli.project.suggesting import ConfidenceOption, RecallOption
from citewalk.operations.messages.recommend import Paper
from citewalk.operations.messages.screen import DEFAULT_CONFIDENCE, DEFAULT_RECALL, Screening
from citewalk.project.history import Verdict

if TYPE_CHECKING:
    from citewalk import Project

_DECISIONS: dict[str, Verdict] = {"i": "include", "e": "exclude", "m": "maybe"}
_PROMPT = "[i]nclude  [e]xclude  [m]aybe  [n]ote first  [u]ndo  [q]uit: "
_WIDEST = 100


def screen(
    recall: RecallOption = DEFAULT_RECALL,
    confidence: ConfidenceOption = DEFAULT_CONFIDENCE,
    *,
    place: Place,
    output: FormatOption = Format.TABLE,
) -> None:
    """Screen one paper at a time, with single keys. Each decision is saved at once."""
    if not sys.stdin.isatty():
        raise InvalidInputError(
            "This needs a terminal. In a script, use `citewalk project next`, `include` and "
            "`exclude`."
        )
    with place.open() as project:
        told: set[str] = set()
        while True:
            found = project.next(recall=recall, confidence=confidence)
            for message in (it for it in found.notices if it not in told):
                told.add(message)
                notice(message)
            _show(project, found)
            if not _ask(project, next(iter(found.papers), None)):
                break
        print_status(project.status(), output)


def _show(project: "Project", found: Screening) -> None:
    counts = Counter(it.decision for it in project.decisions())
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    paragraphs = ["There is no undecided paper left."]
    for paper in found.papers[:1]:
        title, *facts = paper_lines(paper)
        abstract = project.recommender.describe(paper.id).abstract or "There is no abstract."
        heading = f"{title} ({paper.year})" if paper.year else title
        paragraphs = [heading, *filter(None, facts), "", abstract]
    progress = (
        f"{counts['include']:,} included, {counts['exclude']:,} excluded, {counts['maybe']:,} "
        f"maybe, {found.remaining:,} undecided."
    )
    for paragraph in ["", "-" * width, *paragraphs, "", progress, found.stopping.message]:
        print(textwrap.fill(plain(paragraph), width), file=sys.stderr)


def _ask(project: "Project", paper: Paper | None) -> bool:
    """Act on one key. False if the user quits."""
    note = None
    while True:
        print(_PROMPT if paper else "[u]ndo  [q]uit: ", end="", file=sys.stderr, flush=True)
        try:
            key = typer.getchar().lower()
        except (EOFError, KeyboardInterrupt):
            key = "q"
        notice(key if key.isalpha() else "")
        if key in ("q", ""):
            return False
        if key == "u":
            print_undone(project.undo(), sys.stderr)
            return True
        if paper and key == "n":
            print("Note: ", end="", file=sys.stderr, flush=True)
            note = sys.stdin.readline().strip().encode(errors="replace").decode()
        elif paper and key in _DECISIONS:
            project.decide(paper, _DECISIONS[key], note, source="screening")
            return True
