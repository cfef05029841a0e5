"""Says what to read and cite, including papers that following references never finds."""

import os
from typing import TYPE_CHECKING

from citewalk.core.entry import Bibliography, Entry
from citewalk.core.errors import (
    AlreadyExistsError,
    BusyError,
    CitewalkError,
    CorpusError,
    DeadlineExceededError,
    InvalidInputError,
    NotFoundError,
    StateError,
    UnauthenticatedError,
    UnavailableError,
)
from citewalk.fronts.python.recommender import Recommender
from citewalk.operations.messages.catalog import Export, Match, Resolution, SearchResult
from citewalk.operations.messages.cite import Citations, Suggestions
from citewalk.operations.messages.describe import Description
from citewalk.operations.messages.evaluate import (
    BulkRequest,
    ContextEvaluationRequest,
    EvaluationRequest,
    HiddenQuery,
)
from citewalk.operations.messages.jobs import Job
from citewalk.operations.messages.recommend import (
    Comparison,
    Failure,
    Group,
    Paper,
    Recommendation,
    RecommendRequest,
)
from citewalk.operations.messages.status import Status

if TYPE_CHECKING:
    from citewalk.fronts.client import Client

__all__ = [
    "AlreadyExistsError",
    "Bibliography",
    "BulkRequest",
    "BusyError",
    "Citations",
    "CitewalkError",
    "Comparison",
    "ContextEvaluationRequest",
    "CorpusError",
    "DeadlineExceededError",
    "Description",
    "Entry",
    "EvaluationRequest",
    "Export",
    "Failure",
    "Group",
    "HiddenQuery",
    "InvalidInputError",
    "Job",
    "Match",
    "NotFoundError",
    "Paper",
    "RecommendRequest",
    "Recommendation",
    "Recommender",
    "Resolution",
    "SearchResult",
    "StateError",
    "Status",
    "Suggestions",
    "UnauthenticatedError",
    "UnavailableError",
    "connect",
    "open",
]


def open(corpus: str | os.PathLike[str] | None = None) -> Recommender:
    """Open a corpus in this process, at its current snapshot. The default is the bundled sample."""
    from pathlib import Path

    from citewalk.corpus.store import Corpus
    from citewalk.fronts.python.engine import Engine
    from citewalk.ingest.sample import sample_corpus

    return Engine((sample_corpus() if corpus is None else Corpus(Path(corpus))).open())


def connect(
    address: str, *, token: str | None = None, ca_file: str | os.PathLike[str] | None = None
) -> "Client":
    """Connect to a gateway at `HOST:PORT` or `tls://HOST:PORT`.

    The token defaults to $CITEWALK_TOKEN. The authorities that TLS trusts default to those in
    $CITEWALK_TLS_CA_FILE, or else the public ones.
    """
    from citewalk.fronts.client import Client
    from citewalk.fronts.client.channel import Connection

    return Client(Connection(address, token, ca_file))
