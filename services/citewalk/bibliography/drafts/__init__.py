"""Reading a draft: what it is about, and where it wants a citation."""

from pathlib import Path

from citewalk.bibliography.drafts import latex, markdown, plain
from citewalk.bibliography.drafts.draft import Draft, Placeholder, assemble
from citewalk.errors import InvalidInputError
from citewalk.text.markers import without_reserved

__all__ = ["DRAFT_SUFFIXES", "Draft", "Placeholder", "draft_from_text", "read_draft"]

DRAFT_BYTES = 8 << 20
_READERS = {
    **dict.fromkeys((".tex", ".ltx", ".latex"), latex.blocks),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".qmd", ".rmd"), markdown.blocks),
    **dict.fromkeys((".txt", ".text"), plain.blocks),
}
DRAFT_SUFFIXES = tuple(_READERS)


def read_draft(path: Path) -> Draft:
    """The draft in a LaTeX, Markdown or text file."""
    blocks = _READERS.get(path.suffix.lower())
    if blocks is None:
        raise InvalidInputError(f"{path} is not a draft. Use one of {', '.join(DRAFT_SUFFIXES)}.")
    return assemble(blocks(_normalised(_read_text(path))))


def draft_from_text(text: str) -> Draft:
    """A sentence or paragraph as a draft. With no placeholder, all of it wants one citation."""
    paragraphs = plain.paragraphs(_normalised(text))
    contexts = [placeholder.context for placeholder in assemble(paragraphs).placeholders]
    contexts = contexts or [" ".join(filter(None, (block.masked().text for block in paragraphs)))]
    return Draft("", "", "", [Placeholder(None, context) for context in contexts])


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(DRAFT_BYTES + 1)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > DRAFT_BYTES:
        raise InvalidInputError(f"{path} is larger than {DRAFT_BYTES >> 20} MiB. Split it up.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        cause = f"line {line} has the byte 0x{error.object[error.start]:02x}"
    else:
        if "\0" not in text:
            return text
        cause = "it has NUL bytes"
    raise InvalidInputError(f"{path} is not UTF-8 text: {cause}. Save it as UTF-8.")


def _normalised(text: str) -> str:
    return without_reserved(text).replace("\r\n", "\n").replace("\r", "\n")
