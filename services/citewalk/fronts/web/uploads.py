"""A draft and its bibliographies as the page sends them, and what they read as.

Nothing here opens a file.
"""

import re
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from msgspec import Struct, field, structs

from citewalk.core import limits
from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import check_range, some_of
from citewalk.documents.applying.draft import SUFFIXES, syntax_of_citations
from citewalk.documents.bibliography.readers import parse_bibliography
from citewalk.documents.manuscripts import (
    Manuscript,
    manuscript_from_content,
    manuscript_from_text,
)
from citewalk.documents.manuscripts.files import BINARY_FORMATS, format_of
from citewalk.text.decoding import decode_with_encoding

LINE_END = re.compile(r"(\r\n?|\n)")


class Upload(Struct, forbid_unknown_fields=True):
    name: str = ""
    """Typed text has none, unless the user has chosen its format."""
    content: bytes = b""
    text: str | None = None
    """What the editor holds, if that was typed or edited."""

    def __post_init__(self) -> None:
        check_range("A file name's length", len(self.name), 0, limits.FIELD_CHARACTERS)
        check_range("The size of the file in bytes", len(self.content), 0, limits.UPLOAD_BYTES)
        check_range("The text's length", len(self.text or ""), 0, limits.DRAFT_CHARACTERS)


class Uploads(Struct, kw_only=True, forbid_unknown_fields=True):
    draft: Upload
    bibliographies: list[Upload] = field(default_factory=list)

    def __post_init__(self) -> None:
        count = len(self.bibliographies)
        check_range("The number of bibliographies", count, 0, limits.BIBLIOGRAPHIES // 2)


@dataclass(frozen=True)
class UploadedDraft:
    """The files with their edits. Typed text has a name too, whose suffix tells its syntax."""

    name: str
    content: bytes
    manuscript: Manuscript
    bibliographies: dict[str, bytes]
    encoding_notices: list[str]

    @property
    def has_syntax(self) -> bool:
        """Whether citations can be written in its text."""
        return format_of(Path(self.name)) not in ("plain", *BINARY_FORMATS)

    @property
    def lacking_bibliographies(self) -> list[str]:
        """Files under other names may stand for those that it names, as "refs (1).bib" does."""
        files = self.manuscript.bibliography_files
        named = {PureWindowsPath(it).name: str(it) for it in files}
        lacking = [path for name, path in named.items() if name not in self.bibliographies]
        others = len(self.bibliographies.keys() - named.keys()) + len(
            self.manuscript.bibliographies
        )
        return lacking if others < len(lacking) else []

    @property
    def notices(self) -> list[str]:
        notices = list(self.encoding_notices)
        if lacking := self.lacking_bibliographies:
            notices.append(
                f"The draft names a bibliography that is not here: {some_of(lacking)}. Add it, so "
                "that its entries are checked and keep their keys."
            )
        if inputs := self.manuscript.unread_inputs:
            notices.append(
                f"The draft takes in files that were not read: {some_of(inputs)}. Their gaps and "
                "citations are left out. Open each of them as a draft of its own."
            )
        return notices

    def cited_entries(self) -> list[Bibliography]:
        """Those of the uploaded bibliographies. If the draft cites none of them, all count."""
        cited = {it.key.casefold() for it in self.manuscript.citations}
        read = self._entries(cited if cited and "*" not in cited else None)
        has_some = any(it.entries for it in [*read, *self.manuscript.bibliographies])
        return read if has_some else self._entries(None)

    def _entries(self, keys: set[str] | None) -> list[Bibliography]:
        return [parse_bibliography(it, name, keys=keys) for name, it in self.bibliographies.items()]


def read_uploads(uploads: Uploads, *, is_audit: bool = False) -> UploadedDraft:
    notices: list[str] = []
    name, content = uploads.draft.name, _with_edits(uploads.draft, notices)
    bibliographies = {it.name: _with_edits(it, notices) for it in uploads.bibliographies}
    if name:
        manuscript = manuscript_from_content(Path(name), content, cited_only=not is_audit)
    else:
        text = uploads.draft.text or ""
        manuscript = manuscript_from_text(text)
        name = "draft" + SUFFIXES.get(manuscript.format, ".txt")
        if is_audit or _is_whole_without_gaps(manuscript):
            manuscript = manuscript_from_content(Path(name), content, cited_only=not is_audit)
        elif manuscript.format == "plain" and not manuscript.bibliographies:
            # A snippet shows no structure, so only its citations can tell its syntax.
            name = "draft" + SUFFIXES[syntax_of_citations(text) or "latex"]
    _check_names(name, [it.name for it in uploads.bibliographies])
    own = [structs.replace(it, name=name) for it in manuscript.bibliographies]
    manuscript = replace(manuscript, bibliographies=own)
    return UploadedDraft(name, content, manuscript, bibliographies, notices)


def _check_names(draft: str, bibliographies: list[str]) -> None:
    """Files are told apart by their names without folders."""
    seen = {PureWindowsPath(draft).name}
    for name in (PureWindowsPath(it).name for it in bibliographies):
        if not name:
            raise InvalidInputError("A bibliography has no file name. Give it one.")
        if name in seen:
            raise InvalidInputError(f"Two files are named {some_of([name])}. Rename one of them.")
        seen.add(name)


def _is_whole_without_gaps(manuscript: Manuscript) -> bool:
    """A lone claim with no placeholder wants a citation at its end, and a longer text does not."""
    is_unmarked = any(it.span.start == it.span.end for it in manuscript.gaps)
    return is_unmarked and (len(manuscript.paragraphs) > 1 or bool(manuscript.bibliographies))


def _with_edits(file: Upload, notices: list[str]) -> bytes:
    """The editor's text in the file's own encoding. A line that was there keeps its own end."""
    if file.text is None or not file.content:
        return file.content if file.text is None else file.text.encode()
    before = decode_with_encoding(file.content)
    parts = LINE_END.split(before.text)
    ends: defaultdict[str, deque[str]] = defaultdict(deque)
    for line, end in zip(parts[::2], parts[1::2], strict=False):
        ends[line].append(end)
    [(usual, _)] = Counter(parts[1::2] or ["\n"]).most_common(1)
    *lines, last = file.text.split("\n")
    text = "".join(it + (ends[it].popleft() if ends.get(it) else usual) for it in lines) + last
    try:
        return before.bom + text.encode(before.encoding)
    except UnicodeEncodeError as error:
        notices.append(
            f"{file.name} was in {before.encoding}, which cannot hold \u201c{text[error.start]}"
            "\u201d, so it comes back as UTF-8. To keep its encoding, remove that character."
        )
        return text.encode()
