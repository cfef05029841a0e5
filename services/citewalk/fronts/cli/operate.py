"""`citewalk status`, `citewalk activate`, `citewalk clean` and `citewalk migrate`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import citewalk
from citewalk.core.address import DEFAULT_ADDRESS
from citewalk.core.validation import check_range
from citewalk.fronts.cli.options import Format, FormatOption, GatewayOption
from citewalk.fronts.cli.output import notice, print_json, print_table

_CorpusOption = Annotated[Path, Option(metavar="DIR", envvar="CITEWALK_CORPUS", help="The corpus.")]


def status(server: GatewayOption = DEFAULT_ADDRESS, output: FormatOption = Format.TABLE) -> None:
    """Show which families are up, on which snapshot, and how many tasks wait."""
    with citewalk.connect(server) as client:
        found = client.status()
    if output is Format.JSON:
        print_json(found)
        return
    print_table(
        {
            "family": "key",
            "lane": "key",
            "workers": "number",
            "waiting": "number",
            "snapshot": "key",
            "problem": "text",
        },
        [
            (it.family, it.lane, str(it.workers), f"{it.waiting:,}", it.snapshot, it.problem)
            for it in found.queues
        ],
        f"citewalk {found.version} at {server}",
    )
    for problem in found.problems:
        notice(problem)


def activate(
    snapshot: Annotated[str, Argument(metavar="SNAPSHOT", help="Its id.")], corpus: _CorpusOption
) -> None:
    """Verify an earlier or copied snapshot, and make it the corpus's current one."""
    from citewalk.corpus.store import Corpus

    print(f"Snapshot {Corpus(corpus).activate(snapshot).id} is whole, and is now current.")


def clean(
    corpus: _CorpusOption,
    keep_hours: Annotated[
        float, Option(metavar="HOURS", help="Keep those that were replaced more recently.")
    ] = 24,
    output: FormatOption = Format.TABLE,
) -> None:
    """Remove old snapshots, except those of unfinished jobs in $CITEWALK_DATABASE_URL."""
    from citewalk.corpus.store import Corpus
    from citewalk.server import settings
    from citewalk.server.jobs.database import Database
    from citewalk.server.jobs.upkeep import snapshots_in_use
    from citewalk.server.telemetry import logs

    check_range("--keep-hours", keep_hours, 0, 1_000_000)
    logs.start("clean")
    in_use: set[str] = set()
    for url in settings.database_urls():
        with closing(Database(url)) as database:
            database.migrate()
            in_use |= snapshots_in_use(database)
    removed = Corpus(corpus).remove_old(in_use, keep_hours * 3600)
    if output is Format.JSON:
        print_json({"removed": removed})
    else:
        print(f"Removed {', '.join(removed)}." if removed else "No snapshot is due for removal.")


def migrate() -> None:
    """Create or upgrade the job store at $CITEWALK_DATABASE_URL."""
    from citewalk.server import settings
    from citewalk.server.jobs.database import Database
    from citewalk.server.telemetry import logs

    logs.start("migrate")
    with closing(Database(settings.database_url())) as database:
        database.migrate()
    print("The job store is up to date.")
