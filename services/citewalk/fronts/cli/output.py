"""Results go to stdout; progress and notices go to stderr."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal

import msgspec

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def plain(text: str) -> str:
    """Text from a corpus must not move the cursor or recolour the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def notice(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def print_table(
    columns: Mapping[str, Literal["number", "key", "text"]],
    rows: Iterable[Sequence[str | Sequence[str]]],
    title: str | None = None,
) -> None:
    """A cell may be several lines, of which all but the first are dim. Only text is wrapped."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(content: str | Sequence[str]) -> Text:
        first, *rest = [content] if isinstance(content, str) else content
        return Text.assemble(plain(first), *((f"\n{plain(line)}", "dim") for line in rest if line))

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, title_justify="left")
    table.title = Text(plain(title), "bold") if title else None
    for name, kind in columns.items():
        justify: Literal["right", "left"] = "right" if kind == "number" else "left"
        table.add_column(name, justify=justify, no_wrap=kind != "text", overflow="fold")
    for row in rows:
        table.add_row(*map(cell, row))
    # A pipe has no width, and wrapping would split titles for whoever searches the output.
    console = Console(width=None if sys.stdout.isatty() else 200)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


@contextmanager
def progress_display() -> Iterator[Callable[[str, float | None], None]]:
    """A bar on a terminal, and otherwise a line for each step and each tenth of it."""
    if not sys.stderr.isatty():
        shown: set[tuple[str, int | None]] = set()

        def log_line(step: str, share: float | None) -> None:
            mark = (step, None if share is None else int(share * 10))
            if mark not in shown:
                shown.add(mark)
                notice(step if share is None else f"{step}: {share:.0%}")

        yield log_line
        return

    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    ) as bar:

        def draw(step: str, share: float | None) -> None:
            if not bar.tasks or bar.tasks[0].description != plain(step):
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(plain(step), total=None if share is None else 1)
            bar.update(bar.task_ids[0], completed=share)

        yield draw
