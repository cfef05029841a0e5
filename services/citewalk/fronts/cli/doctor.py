"""`citewalk doctor`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from citewalk.fronts.cli.options import Format, FormatOption
from citewalk.fronts.cli.output import notice, print_json, print_table


def doctor(
    online: Annotated[
        bool, Option("--online", help="Also try OpenAlex, for at most 15 credits.")
    ] = False,
    corpus: Annotated[
        Path | None,
        Option(metavar="DIR", envvar="CITEWALK_CORPUS", help="Default: the bundled sample."),
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Check the installation, corpus, model, broker and job store. Exits with 1 if any fails."""
    from citewalk.fronts.doctor import diagnose

    checks = diagnose(corpus, online=online)
    if output is Format.JSON:
        print_json({"checks": checks})
    else:
        print_table(
            {"Check": "key", "Result": "key", "Details": "text"},
            ((it.name, "ok" if it.ok else "FAILED", it.found or it.advice) for it in checks),
        )
    if not online:
        notice("OpenAlex was not asked. Add --online to try it.")
    if not all(check.ok for check in checks):
        raise Exit(1)
