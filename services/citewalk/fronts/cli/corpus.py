"""`citewalk embed` and `citewalk verify`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from citewalk.core.errors import InvalidInputError
from citewalk.fronts.cli.options import CorpusOption, Format, FormatOption, chosen_corpus
from citewalk.fronts.cli.output import notice, plain, print_json, progress_display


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
