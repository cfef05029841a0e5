"""Options that several commands share."""

import os
import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import check_text
from citewalk.fronts.cli.output import notice
from citewalk.text.identifiers import find_arxiv, is_link

if TYPE_CHECKING:
    from citewalk.corpus.store import Corpus

_FILE_NAME = re.compile(
    r"\.(?:bib|bibtex|bbl|ris|json|nbib|txt|csv|tsv|enw|ciw|tex|[qr]?md|xlsx?|ods|xml|ya?ml|docx?|pdf"
    r"|typ|rnw)$|^(?:~|\.{0,2})/",
    re.IGNORECASE,
)
# With a space after the colon, it is a title.
_COLLECTION = re.compile(r"zotero:(?!\s)", re.IGNORECASE)
_TEXT_FILE_NAME = re.compile(
    r"(?:~|\.{0,2})/\S*|\S{1,1000}\.(?!js$)[a-z]{2,8}"
    r"|.{1,200}\.(?:te?xt|(?:la)?tex|[qr]?md|markdown|bib|pdf|docx?|odt|rtf|typ|rnw)",
    re.IGNORECASE,
)


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="What to print.")]
CorpusOption = Annotated[
    Path | None,
    Option(metavar="DIR", help="The corpus. Default: $CITEWALK_CORPUS, else the bundled sample."),
]
ServerOption = Annotated[
    str | None,
    Option(metavar="[tls://]HOST:PORT", help="Ask this gateway instead of opening a corpus."),
]
GatewayOption = Annotated[str, Option(metavar="[tls://]HOST:PORT", help="The gateway.")]
ExactOption = Annotated[
    bool, Option("--exact", help="Solve walks to convergence instead of by forward push.")
]
ParamOption = Annotated[
    list[str] | None,
    Option("--param", metavar="NAME=VALUE", help="Set a parameter from `citewalk methods`."),
]


def chosen_corpus(path: Path | None) -> "Corpus":
    from citewalk.corpus.store import Corpus
    from citewalk.ingest.sample import NOTICE, sample_corpus

    if named := path or os.environ.get("CITEWALK_CORPUS"):
        return Corpus(Path(named))
    notice(NOTICE)
    return sample_corpus()


def check_one_place(corpus: Path | None, server: str | None) -> None:
    if corpus is not None and server is not None:
        raise InvalidInputError(
            "Give --corpus or --server, not both: a gateway has its own corpus."
        )


def named_numbers(option: str, pairs: list[str] | None) -> dict[str, float]:
    numbers = {}
    for pair in pairs or []:
        check_text(pair)
        name, _, value = pair.rpartition("=")
        try:
            numbers[name.strip()] = float(value)
        except ValueError:
            name = ""
        if not name:
            raise InvalidInputError(f"Write {option} as NAME=NUMBER, not {pair!r}.")
    return numbers


def split_names(values: list[str] | None) -> list[str]:
    """A repeated option also takes several names between commas."""
    return [name.strip() for value in values or [] for name in value.split(",")]


def seeds_and_files(arguments: list[str]) -> tuple[list[str], list[Path | Bibliography]]:
    """A mistyped file name should be an error, not a seed that is missing from the corpus.

    A Zotero collection counts as a file, and is read here.
    """
    seeds: list[str] = []
    files: list[Path | Bibliography] = []
    for argument in arguments:
        is_identifier = re.search(r"10\.\d{4,9}/|://", argument) or find_arxiv(argument)
        is_named = _FILE_NAME.search(argument) and not is_link(argument)
        is_folder = os.path.isdir(argument)  # noqa: PTH112
        if _COLLECTION.match(argument) and not _is_file(argument):
            files.append(_zotero_collection(argument))
        elif _is_file(argument) or ((is_named or is_folder) and not is_identifier):
            files.append(Path(argument))
        else:
            seeds.append(argument)
    return seeds, files


def _zotero_collection(argument: str) -> Bibliography:
    from citewalk.fronts.python.zotero import Zotero

    name = argument[len("zotero:") :]
    is_alone = name.endswith("/.")
    return Zotero(notify=notice).read(name.removesuffix("/."), subcollections=not is_alone)


def seeds_or_paths(arguments: list[str] | None) -> list[str | Path | Bibliography]:
    seeds, files = seeds_and_files(arguments or [])
    return [*seeds, *files]


def text_or_file(argument: str) -> str | Path:
    """Likewise, a mistyped file name should not be taken for a phrase."""
    if _is_file(argument):
        return Path(argument)
    is_in_folder = " " not in argument and os.path.isdir(os.path.dirname(argument))  # noqa: PTH112, PTH120
    if is_in_folder or (_TEXT_FILE_NAME.fullmatch(argument) and "://" not in argument):
        raise InvalidInputError(
            f"There is no file {argument[:200]!r}. If it is a phrase, end it with a full stop."
        )
    return argument


def _is_file(argument: str) -> bool:
    # Unlike Path, os.path does not raise on text that is too long for a name.
    return os.path.exists(argument) and not os.path.isdir(argument)  # noqa: PTH110, PTH112


def read_bibliographies(paths: list[Path | Bibliography]) -> list[Bibliography]:
    """A draft stands for its own bibliography, and several PDFs for themselves."""
    if not paths:
        return []
    from citewalk.documents.references import bibliographies_in, with_library

    read = (bibliographies_in(it) if isinstance(it, Path) else [it] for it in with_library(paths))
    return [bibliography for bibliographies in read for bibliography in bibliographies]
