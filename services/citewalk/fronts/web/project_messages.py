"""What the page asks of the open project, and what it is told. Nothing here is a path."""

from datetime import datetime

from msgspec import Struct, field

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.core.validation import check_identifiers, check_range
from citewalk.operations.messages.recommend import Paper
from citewalk.operations.messages.screen import Stopping
from citewalk.project.history import Verdict


class Shown(Struct, kw_only=True, forbid_unknown_fields=True):
    shown: str = ""
    """The id of the paper that the user is reading."""


class DecideRequest(Shown, kw_only=True, forbid_unknown_fields=True):
    decision: Verdict
    papers: list[str]
    snapshot: str
    """The one whose ids `papers` are."""
    source: str = ""
    note: str | None = None

    def __post_init__(self) -> None:
        check_identifiers("papers", self.papers, limits.SEEDS)
        check_range("The note's length", len(self.note or ""), 0, limits.FIELD_CHARACTERS)
        check_range("The source's length", len(self.source), 0, limits.FIELD_CHARACTERS)


class ChangeRequest(Shown, kw_only=True, forbid_unknown_fields=True):
    event: str
    """Names the decision, whose paper the corpus may lack."""
    decision: Verdict
    note: str | None = None

    def __post_init__(self) -> None:
        check_range("The note's length", len(self.note or ""), 0, limits.FIELD_CHARACTERS)


class UndoRequest(Struct, forbid_unknown_fields=True):
    command: str
    """The step that the page showed as the last."""


class FileRequest(Shown, kw_only=True, forbid_unknown_fields=True):
    name: str
    content: bytes

    def __post_init__(self) -> None:
        check_range("A file name's length", len(self.name), 0, limits.FIELD_CHARACTERS)
        check_range("The size of the file in bytes", len(self.content), 1, limits.UPLOAD_BYTES)


class ChaseRequest(Shown, kw_only=True, forbid_unknown_fields=True):
    online: bool = False


class DownloadRequest(Struct, forbid_unknown_fields=True):
    format: str
    """One of csv, ris and report."""


class Step(Struct, kw_only=True):
    """The decisions that an undo would take back."""

    command: str
    count: int
    decision: Verdict | None
    title: str


class ProjectState(Struct, kw_only=True):
    version: str
    """It changes whenever the project's files or its corpus do."""
    name: str
    topic: str
    takes_records: bool
    uses_records: bool
    can_fetch: bool
    """Whether links from OpenAlex can be added to its corpus."""
    has_corpus: bool
    """Whether it has a corpus, which added records would replace."""
    counts: dict[str, int]
    last: Step | None
    screened: int
    found_at: list[int]
    """How many papers had been screened when each of the included ones was found."""
    snapshot: str = ""
    remaining: int = 0
    stopping: Stopping | None = None
    paper: Paper | None = None
    abstract: str = ""
    is_shown_undecided: bool = False
    problem: str = ""
    """Why no paper can be suggested."""
    hints: list[str] = field(default_factory=list)
    """About this suggestion."""
    notices: list[str] = field(default_factory=list)
    """About what has happened. They are told only once."""


class DecisionRow(Struct, kw_only=True):
    event: str
    id: str | None
    paper: Entry
    decision: Verdict
    note: str
    source: str
    time: datetime
