"""Reads what a draft, or a file that holds an abstract, is about."""

from pathlib import Path

from citewalk.core.errors import InvalidInputError
from citewalk.documents.manuscripts import DRAFT_SUFFIXES, Manuscript, plain, read_manuscript
from citewalk.documents.manuscripts.files import read_text

LEAST_ABSTRACT_WORDS = 20
"""A shorter abstract is probably a note to write one."""


def about_in(path: Path) -> str:
    """The text about a work in a file. One without a suffix, such as a pipe, is plain text."""
    if path.suffix and path.suffix.lower() not in DRAFT_SUFFIXES:
        raise InvalidInputError(
            f"{path} cannot be read. Paste its title and abstract in place of its name, or save "
            "it as .docx, .pdf, .txt or .md."
        )
    manuscript = read_manuscript(path) if path.suffix else plain.read(None, read_text(path), True)
    if not (text := about_of(manuscript)):
        raise InvalidInputError(f"{path} has no title, abstract or other prose.")
    return text


def about_of(manuscript: Manuscript) -> str:
    """Its title as a first sentence, then its abstract, and its body if that is missing or tiny."""
    title, prose = manuscript.title, manuscript.abstract
    if len(prose.split()) < LEAST_ABSTRACT_WORDS:
        prose = f"{prose}\n\n{manuscript.body}".strip()
    # A plain file with no title has its first line as both title and prose.
    if prose.startswith(title):
        return prose
    return f"{title}{'' if title.endswith(('.', '?', '!')) else '.'} {prose}".strip()
