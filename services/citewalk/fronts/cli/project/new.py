"""`citewalk project new`."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from citewalk.core.errors import UnavailableError
from citewalk.core.progress import no_progress
from citewalk.fronts.cli.output import notice, print_json, progress_display
from citewalk.fronts.cli.project.place import Place
from citewalk.project.news.items import DEFAULT_MIN_RELEVANCE, News


class NewsFormat(StrEnum):
    MARKDOWN = "markdown"
    ATOM = "atom"
    JSON = "json"


def new(
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write this .md or .atom file, with the earlier lists too."),
    ] = None,
    format: Annotated[
        NewsFormat | None,
        Option(case_sensitive=False, help="Default: by the file's name, or else markdown."),
    ] = None,
    quiet: Annotated[
        bool, Option("--quiet", help="For cron: print nothing but new papers and failures.")
    ] = False,
    since: Annotated[
        datetime | None,
        Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Go back to this day."),
    ] = None,
    min_relevance: Annotated[
        float, Option(metavar="0..2", help="Raise it for fewer and closer papers.")
    ] = DEFAULT_MIN_RELEVANCE,
    budget: Annotated[
        int | None,
        Option(metavar="CREDITS", min=0, help="The most to spend on a harvest. Default: 10."),
    ] = None,
    *,
    place: Place,
) -> None:
    """List relevant new papers, and included ones since retracted. A harvest is refreshed first."""

    def show(news: News, text: Callable[[str], str]) -> None:
        if output or (quiet and not (news.papers or news.retracted)):
            return
        try:
            if format is NewsFormat.JSON:
                print_json(news)
            else:
                sys.stdout.buffer.write(text(format or NewsFormat.MARKDOWN).encode())
            sys.stdout.flush()
        except OSError as error:
            raise UnavailableError(
                f"Cannot print the list: {error.strerror}. The next run will have its papers."
            ) from None

    display = nullcontext(no_progress) if quiet or not output else progress_display()
    with place.open() as project, display as progress:
        news = project.new(
            output,
            format=format and format.value,
            since=since.date() if since else None,
            min_relevance=min_relevance,
            budget=budget,
            progress=progress,
            show=show,
        )
    if not quiet:
        for message in news.notices:
            notice(message)
        notice(
            f"New: {len(news.papers):,}. Retracted: {len(news.retracted):,}. "
            f"Credits spent: {news.credits:,}."
        )
    if news.stopped:
        raise UnavailableError(f"The refresh is not complete. {news.stopped}")
