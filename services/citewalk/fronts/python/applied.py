"""What applying citations to a draft reports."""

from msgspec import Struct, field

from citewalk.operations.messages.recommend import Paper

DEFAULT_MIN_CONFIDENCE = 0.5
"""From here on, a suggestion is more likely right than wrong: docs/benchmarks.md#confidence."""


class AppliedGap(Struct, frozen=True, kw_only=True):
    """What became of one placeholder."""

    file: str
    line: int
    """In the file as it was read. In a Word document, the paragraph."""
    context: str
    keys: list[str] = field(default_factory=list)
    """Those that were written, one for each of `papers`."""
    papers: list[Paper] = field(default_factory=list)
    reason: str = ""
    """Why it was left, if it was."""


class AppliedCitations(Struct, frozen=True, kw_only=True):
    """The gaps that were filled or left, and the files that were written."""

    gaps: list[AppliedGap] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    """The keys of the new entries."""
    files: list[str] = field(default_factory=list)
    """The files that were written with a change."""
    backups: list[str] = field(default_factory=list)
    diff: str = ""
    """If nothing was to be written, the changes. Its files' encodings are not kept."""
    notices: list[str] = field(default_factory=list)
