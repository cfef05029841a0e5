"""`citewalk import` and `citewalk update`."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from citewalk.fronts.cli.options import Format, FormatOption
from citewalk.fronts.cli.output import notice, plain, print_json, progress_display

if TYPE_CHECKING:
    from citewalk.ingest.build.records import ImportReport

BROKEN_LINES_SHOWN = 20
OTHER_EXAMPLES_SHOWN = 3
HEADINGS = {
    "undescribed_ids": "Ids that no record describes, and so outside the corpus",
    "unknown_papers": "Skipped changes to papers that have no record in the corpus",
    "empty_changes": "Skipped lines that change no known field",
    "deleted_works": "Removed, as OpenAlex has deleted them",
    "impossible_merges": "Skipped merges",
}
UPDATE_HEADINGS = HEADINGS | {"duplicate_papers": "Records that another of the same id supersedes"}


@dataclass(frozen=True)
class Reading:
    """What both commands take."""

    corpus: Annotated[
        Path, Option(metavar="DIR", envvar="CITEWALK_CORPUS", help="The corpus's folder.")
    ]
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE...",
            exists=True,
            help="Native, OpenAlex, AMiner, Semantic Scholar, SNAP, CSV, Parquet, JATS, TEI or "
            "unarXive; or folders.",
        ),
    ] = None
    contexts: Annotated[
        list[Path] | None,
        Option(metavar="FILE", exists=True, dir_okay=False, help="Native citation contexts."),
    ] = None
    allow_partial: Annotated[
        bool, Option("--allow-partial", help="Import even if most lines are broken.")
    ] = False
    min_year: Annotated[
        int | None, Option(metavar="YEAR", min=1, max=9999, help="Leave out earlier papers.")
    ] = None
    max_year: Annotated[
        int | None, Option(metavar="YEAR", min=1, max=9999, help="Leave out later papers.")
    ] = None
    field: Annotated[
        list[str] | None,
        Option(metavar="NAME_OR_ID", help="Keep a dump's papers in this field. Repeatable."),
    ] = None
    xpac: Annotated[bool, Option("--xpac", help="Keep OpenAlex's expansion corpus.")] = False
    paratext: Annotated[
        bool, Option("--paratext", help="Keep OpenAlex's covers, contents and the like.")
    ] = False
    memory: Annotated[
        float, Option(metavar="GB", min=0.25, max=4096, help="Sorts and joins spill past this.")
    ] = 2.5
    no_disk_check: Annotated[
        bool, Option("--no-disk-check", help="Start even if the disk seems too small.")
    ] = False

    def run(self, **options: Any) -> "ImportReport":
        from citewalk.corpus.store import Corpus
        from citewalk.ingest.dumps.selection import Selection
        from citewalk.ingest.importer import import_files

        fields = tuple(self.field or ())
        with progress_display() as progress:
            report = import_files(
                Corpus(self.corpus),
                self.files or [],
                self.contexts or [],
                allow_partial=self.allow_partial,
                selection=Selection(self.min_year, self.max_year, fields, self.xpac, self.paratext),
                memory_gb=self.memory,
                check_disk=not self.no_disk_check,
                progress=progress,
                **options,
            )
        _tell_what_was_skipped(report, UPDATE_HEADINGS if options.get("correct") else HEADINGS)
        return report


def import_corpus(
    reading: Reading,
    append: Annotated[bool, Option("--append", help="Add to the corpus, not replace it.")] = False,
    keywords: Annotated[
        str | None,
        Option(
            metavar="STRATEGY",
            help="given (default), titles, kpminer+titles or kpminer+propagation.",
        ),
    ] = None,
    embeddings: Annotated[
        bool,
        Option("--embeddings", help="Give each paper a vector. Needs citewalk[embeddings]."),
    ] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Build a new snapshot from files of papers, and make it the corpus's current one."""
    report = reading.run(
        append=append, keywords=keywords and keywords.lower(), embeddings=embeddings
    )
    if append and report.skipped["duplicate_papers"].count:
        notice("To change papers that the corpus has, use `citewalk update`.")
    if output is Format.JSON:
        print_json(report)
    else:
        print(
            f"Imported {_contents(report)}\n"
            f"into {plain(str(reading.corpus))} as snapshot {report.snapshot}."
        )


def update(
    reading: Reading,
    only_newer: Annotated[
        bool,
        Option(
            "--only-newer",
            help="Skip OpenAlex's updated_date folders from before the corpus's newest record.",
        ),
    ] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Add, correct, retract, merge or delete papers, as a new snapshot.

    A native line or a table's row changes the fields that it gives, as in
    {"id": "a", "retracted": true}, {"id": "a", "merged_into": "b"} or {"id": "a", "deleted": true}.
    """
    from citewalk.corpus.store import Corpus

    corpus, name = Corpus(reading.corpus), plain(str(reading.corpus))
    corpus.current_id()  # A mistyped folder should not be created.
    if corpus.is_locked():
        notice(f"Waiting for another import into {name} to end.")
    report = reading.run(append=True, correct=True, only_newer=only_newer, wait=True)
    if output is Format.JSON:
        print_json(report)
    elif report.snapshot == report.previous_snapshot:
        print(f"Nothing changed. {name} is still snapshot {report.snapshot}.")
    else:
        before = corpus.open(report.previous_snapshot)
        if changes := ", ".join(f"{count:,} {kind}" for kind, count in report.changes.items()):
            print(f"Papers: {changes}.")
        print(
            f"{name} went from {before.size:,} to {_contents(report)}.\n"
            f"It is now snapshot {report.snapshot}. "
            f"`citewalk activate {before.id} --corpus {shlex.quote(name)}` goes back."
        )


def _contents(report: "ImportReport") -> str:
    return (
        f"{report.papers:,} papers, {report.citations:,} citations, {report.contexts:,} contexts, "
        f"{report.authors:,} authors, {report.venues:,} venues and {report.keywords:,} keywords"
    )


def _tell_what_was_skipped(report: "ImportReport", headings: dict[str, str]) -> None:
    for kind, skipped in report.skipped.items():
        # Dangling references are kept, or else are listed again under the reason why not.
        if skipped.count and kind != "dangling_references":
            most = (
                BROKEN_LINES_SHOWN
                if kind in ("broken_lines", "unreadable_fields")
                else OTHER_EXAMPLES_SHOWN
            )
            heading = headings.get(kind, f"Skipped {kind.replace('_', ' ')}")
            notice(f"{heading}: {skipped.count:,}")
            for example in skipped.examples[:most]:
                notice(f"  {example[:300]}")
            if skipped.count > most:
                notice(f"  and {skipped.count - most:,} more (--format json lists up to 1,000)")
    if report.outside_references:
        notice(
            f"Kept references to works outside the corpus: {report.outside_references:,} "
            f"(distinct works: {report.outside_works:,})"
        )
    if report.merged.count:
        notice(f"Records merged into another of the same paper: {report.merged.count:,}")
        for example in report.merged.examples[:OTHER_EXAMPLES_SHOWN]:
            notice(f"  {example[:300]}")
    if report.filtered:
        notice(f"Left out by year or field, or as xpac or paratext: {report.filtered:,}")
    for message in report.notices:
        notice(message)
    if report.undated_papers:
        notice(f"Papers with no date or year, and so in no past view: {report.undated_papers:,}")
    if not report.citations:
        notice(
            'No citations: each paper needs "references", a list of ids of imported papers, or a '
            "file of citations must name them."
        )
