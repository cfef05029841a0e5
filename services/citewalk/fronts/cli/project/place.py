"""The options that say which project a command is for."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

import citewalk
from citewalk.fronts.cli.groups import Source
from citewalk.fronts.cli.options import ServerOption
from citewalk.fronts.cli.output import notice

ProjectOption = Annotated[
    Path | None,
    Option(metavar="DIR", help="The project. Default: this folder, or the nearest one above it."),
]


@dataclass(frozen=True)
class Place:
    project: ProjectOption = None
    corpus: Annotated[
        Path | None, Option(metavar="DIR", help="Use this corpus for once, not the project's.")
    ] = None
    server: ServerOption = None

    @contextmanager
    def open(self) -> Iterator["citewalk.Project"]:
        """The project, whose notices are printed at the end."""
        from citewalk.project.settings import find_project

        folder = self.project or find_project(Path())
        with ExitStack() as stack:
            source = Source(self.corpus, self.server)
            given = stack.enter_context(source.open()) if self.corpus or self.server else None
            project = citewalk.Project(folder, given)
            stack.callback(print_notices, project)
            yield project


def print_notices(project: "citewalk.Project") -> None:
    for message in project.take_notices():
        notice(message)
