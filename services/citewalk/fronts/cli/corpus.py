"""`citewalk import`, `citewalk embed` and `citewalk verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from citewalk.core.errors import InvalidInputError
from citewalk.fronts.cli.options import CorpusOption, Format, FormatOption, chosen_corpus
from citewalk.fronts.cli.output import notice, plain, print_json, progress_display

if TYPE_CHECKING:
    from citewalk.ingest.build.records import ImportReport

BROKEN_LINES_SHOWN = 20
OTHER_EXAMPLES_SHOWN = 3
HEADINGS = {"undescribed_ids": "Ids that no record describes, and so outside the corpus"}


def import_corpus(
    corpus: Annotated[
        Path, Option(metavar="DIR", envvar="CITEWALK_CORPUS", help="Where to build it.")
    ],
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE...",
            exists=True,
            help="Native, OpenAlex, AMiner, Semantic Scholar, SNAP, CSV, Parquet, JATS, TEI or "
            "unarXive; or folders.",
        ),
    ] = None,
    contexts: Annotated[
        list[Path] | None,
        Option(metavar="FILE", exists=True, dir_okay=False, help="Native citation contexts."),
    ] = None,
    append: Annotated[bool, Option("--append", help="Add to the corpus, not replace it.")] = False,
    allow_partial: Annotated[
        bool, Option("--allow-partial", help="Import even if most lines are broken.")
    ] = False,
    min_year: Annotated[
        int | None, Option(metavar="YEAR", min=1, max=9999, help="Leave out earlier papers.")
    ] = None,
    max_year: Annotated[
        int | None, Option(metavar="YEAR", min=1, max=9999, help="Leave out later papers.")
    ] = None,
    field: Annotated[
        list[str] | None,
        Option(metavar="NAME_OR_ID", help="Keep a dump's papers in this field. Repeatable."),
    ] = None,
    xpac: Annotated[bool, Option("--xpac", help="Keep OpenAlex's expansion corpus.")] = False,
    paratext: Annotated[
        bool, Option("--paratext", help="Keep OpenAlex's covers, contents and the like.")
    ] = False,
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
    memory: Annotated[
        float, Option(metavar="GB", min=0.25, max=4096, help="Sorts and joins spill past this.")
    ] = 2.5,
    output: FormatOption = Format.TABLE,
) -> None:
    """Build a new snapshot from files of papers, and make it the corpus's current one."""
    from citewalk.corpus.store import Corpus
    from citewalk.ingest.dumps.selection import Selection
    from citewalk.ingest.importer import import_files

    with progress_display() as progress:
        report = import_files(
            Corpus(corpus),
            files or [],
            contexts or [],
            append=append,
            allow_partial=allow_partial,
            selection=Selection(min_year, max_year, tuple(field or ()), xpac, paratext),
            keywords=keywords and keywords.lower(),
            embeddings=embeddings,
            memory_gb=memory,
            progress=progress,
        )
    _tell_what_was_skipped(report)
    if output is Format.JSON:
        print_json(report)
    else:
        print(
            f"Imported {report.papers:,} papers, {report.citations:,} citations, "
            f"{report.contexts:,} contexts, {report.authors:,} authors, {report.venues:,} venues "
            f"and {report.keywords:,} keywords\n"
            f"into {plain(str(corpus))} as snapshot {report.snapshot}."
        )


def _tell_what_was_skipped(report: "ImportReport") -> None:
    for kind, skipped in report.skipped.items():
        # Dangling references are kept, or else are listed again under the reason why not.
        if skipped.count and kind != "dangling_references":
            most = (
                BROKEN_LINES_SHOWN
                if kind in ("broken_lines", "unreadable_fields")
                else OTHER_EXAMPLES_SHOWN
            )
            heading = HEADINGS.get(kind, f"Skipped {kind.replace('_', ' ')}")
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


def embed(
    corpus: Annotated[
        Path | None, Option(metavar="DIR", envvar="CITEWALK_CORPUS", help="The corpus's folder.")
    ] = None,
    model_only: Annotated[
        bool, Option("--model-only", help="Download the model, and change no corpus.")
    ] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Give each paper a vector, so that --about matches by meaning. Needs citewalk[embeddings]."""
    from citewalk.corpus.store import Corpus
    from citewalk.ingest.build.vectors import add_vectors
    from citewalk.text.embedding_model import install_model

    result: object
    with progress_display() as progress:
        if model_only:
            folder = install_model(progress)
            result, summary = {"folder": str(folder)}, f"The embedding model is in {folder}."
        elif corpus:
            result = report = add_vectors(Corpus(corpus), progress)
            summary = (
                f"All {report.papers:,} papers have vectors, of which {report.encoded:,} are new, "
                f"in {corpus} as snapshot {report.snapshot}."
            )
            snapshot = Corpus(corpus).open()
            if "models.fusion-text" in snapshot and "models.fusion-meaning" not in snapshot:
                notice("Your model for text knows no vectors. Run `citewalk train` again.")
        else:
            raise InvalidInputError("Name a corpus with --corpus DIR, or give --model-only.")
    if output is Format.JSON:
        print_json(result)
    else:
        print(plain(summary))


def verify(corpus: CorpusOption = None, output: FormatOption = Format.TABLE) -> None:
    """Check every file of the current snapshot against its checksum."""
    snapshot = chosen_corpus(corpus).open(checksums=True)
    if output is Format.JSON:
        counts = {"papers": snapshot.size, "citations": snapshot.citation_count}
        print_json({"snapshot": snapshot.id, **counts})
    else:
        print(
            f"Snapshot {snapshot.id} is whole: {snapshot.size:,} papers and "
            f"{snapshot.citation_count:,} citations."
        )
