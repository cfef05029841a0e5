"""What the page and its server say to each other about a harvest."""

from msgspec import Struct, field

from citewalk.core import limits
from citewalk.core.entry import Bibliography, Entry
from citewalk.core.validation import check_bibliographies, check_identifiers, check_range


class HarvestName(Struct, forbid_unknown_fields=True):
    name: str


class HarvestRequest(Struct, forbid_unknown_fields=True):
    entries: list[Entry]
    name: str = ""
    """The harvest to continue or extend. By default, the one with the most similar entries."""
    title: str = ""
    """What to list it as, unless it has a title already."""
    works: list[str] = field(default_factory=list)
    """Identifiers of works to fetch too, which are not the user's own."""
    key: str = ""
    """For OpenAlex. It is held in memory, and only until this run ends."""
    about: str = ""
    """Text about the work, whose start is sent to OpenAlex."""
    sentences: bool = False
    """Whether to fetch citing sentences from Semantic Scholar too."""

    def __post_init__(self) -> None:
        check_bibliographies([Bibliography(entries=self.entries)])
        check_identifiers("works", self.works, limits.RESULTS)
        check_range("The title's length", len(self.title), 0, limits.FIELD_CHARACTERS)


class HarvestState(Struct, frozen=True):
    running: bool = False
    step: str = ""
    share: float | None = None
    corpus: str = ""
    """Once it has succeeded, the name by which the page asks for its corpus."""
    notices: list[str] = field(default_factory=list)
    error: str = ""
    name: str = ""
    """What `corpus` will be. The harvest is described and continued by this name."""
    remarks: list[str] = field(default_factory=list)
    """The notices, without those that DescribeHarvest gives in full."""
