"""The batches of records that readers give the snapshot builder, and the import's report."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import msgspec
import pyarrow as pa
from msgspec import Struct

from citewalk.corpus.snapshot import TEXT_DETAILS
from citewalk.ingest.build.line_counts import LineCounts

EXAMPLES_KEPT = 1000
DETAILS = (*TEXT_DETAILS, "worldwide_citations")

# What only a dump's records have. It is null in the others.
DUMP_TYPE = pa.struct(
    {
        # The database, and after a colon the release or file where those number papers apart.
        "source": pa.string(),
        # A partial record, which only adds citations, a date or an abstract to the paper of its id.
        "part": pa.bool_(),
        # An ISO time. Of several records with one id, the newest wins.
        "updated": pa.string(),
        "other_id": pa.string(),
        # One for each author, null where the source has none.
        "author_ids": pa.list_(pa.string()),
        "venue_id": pa.string(),
    }
)

PAPER_SCHEMA = pa.schema(
    {
        "line": pa.int64(),
        "id": pa.string(),
        "title": pa.string(),
        "year": pa.int32(),
        "date": pa.date32(),
        "authors": pa.list_(pa.string()),
        "venue": pa.string(),
        "keywords": pa.list_(pa.string()),
        "references": pa.list_(pa.string()),
        "doi": pa.string(),
        "abstract": pa.string(),
        "body": pa.string(),
        "retracted": pa.bool_(),
        "arxiv": pa.string(),
        "pmid": pa.string(),
        # Known only from a reference list, and so to be merged with other records of the work.
        "cited_only": pa.bool_(),
        "dump": DUMP_TYPE,
        **dict.fromkeys(TEXT_DETAILS, pa.string()),
        "worldwide_citations": pa.int32(),
    }
)

# A record that a snapshot keeps also has the names of those that an update merged into it.
KEPT_SCHEMA = PAPER_SCHEMA.append(pa.field("merged_ids", pa.list_(pa.string())))

# A record that changes those of its paper. docs/corpora.md gives the rules.
CORRECTION_SCHEMA = pa.schema(
    [
        *PAPER_SCHEMA,
        pa.field("deleted", pa.bool_()),
        pa.field("merged_into", pa.string()),
        # The ids of the paper's records, and of the survivor's. The paper's own id is first.
        pa.field("targets", pa.list_(pa.string())),
        pa.field("survivor", pa.string()),
    ]
)

# One row for each marker and cited paper. Offsets count code points, and ends are exclusive.
CONTEXT_SCHEMA = pa.schema(
    {
        "line": pa.int64(),
        "citing": pa.string(),
        "cited": pa.string(),
        "text": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "sentence": pa.list_(pa.int32()),
        "markers": pa.list_(pa.list_(pa.int32())),
    }
)

# Works that OpenAlex no longer has, as 123 for W123. A deleted one has no survivor.
REMOVED_SCHEMA = pa.schema({"number": pa.uint64(), "survivor": pa.uint64()})


class Skipped(Struct):
    """How many things of one kind were left out, and the first of them."""

    count: int = 0
    examples: list[str] = []

    def add(self, count: int, examples: Iterable[str]) -> None:
        self.count += count
        self.examples += islice(examples, EXAMPLES_KEPT - len(self.examples))


@dataclass(frozen=True)
class Batch:
    """Some records, and the problems met in reading them. A `file` column overrides `file`."""

    file: str
    papers: pa.Table = field(default_factory=PAPER_SCHEMA.empty_table)
    broken: Skipped = field(default_factory=Skipped)
    contexts: pa.Table = field(default_factory=CONTEXT_SCHEMA.empty_table)
    unreadable: Skipped = field(default_factory=Skipped)
    """Fields that were left empty, in records that were kept."""
    filtered: int = 0
    """Papers that the user did not ask for."""
    notices: tuple[str, ...] = ()
    removed: pa.Table = field(default_factory=REMOVED_SCHEMA.empty_table)
    line_counts: LineCounts = field(default_factory=LineCounts)
    """Empty for the records of the snapshot that is appended to, so that only new lines count."""
    corrections: pa.Table = field(default_factory=CORRECTION_SCHEMA.empty_table)


class ImportReport(Struct, kw_only=True):
    snapshot: str
    papers: int
    citations: int
    authors: int
    venues: int
    keywords: int
    contexts: int
    texts_tokenised: int
    undated_papers: int
    skipped: dict[str, Skipped]
    merged: Skipped = msgspec.field(default_factory=Skipped)
    """Records of dumps that became one paper with another record."""
    filtered: int = 0
    notices: list[str] = []
    changes: dict[str, int] = {}
    """How many papers an update's corrections added, corrected, merged and deleted."""
    previous_snapshot: str | None = None
    """The one that was added to."""
    outside_works: int = 0
    outside_references: int = 0
    """References to works outside the corpus, which are kept though `skipped` has them too."""
