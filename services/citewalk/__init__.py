"""Says what to read and cite, including papers that following references never finds."""

import os
from typing import TYPE_CHECKING

from citewalk.api.catalog import Export, Match, Resolution, SearchResult
from citewalk.api.cite import Citations, Suggestions
from citewalk.api.describe import Description
from citewalk.api.evaluate import (
    BulkRequest,
    ContextEvaluationRequest,
    EvaluationRequest,
    HiddenQuery,
)
from citewalk.api.jobs import Job
from citewalk.api.recommend import (
    Comparison,
    Failure,
    Group,
    Paper,
    Recommendation,
    RecommendRequest,
)
from citewalk.api.recommender import Recommender
from citewalk.api.status import Status
from citewalk.bibliography.entry import Bibliography, Entry
from citewalk.errors import (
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

if TYPE_CHECKING:
    from citewalk.client import Client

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
    from citewalk.engine import Engine
    from citewalk.sample import sample_corpus

    return Engine((sample_corpus() if corpus is None else Corpus(Path(corpus))).open())


def connect(
    address: str, *, token: str | None = None, ca_file: str | os.PathLike[str] | None = None
) -> "Client":
    """Connect to a gateway at `HOST:PORT` or `tls://HOST:PORT`.

    The token defaults to $CITEWALK_TOKEN. The authorities that TLS trusts default to those in
    $CITEWALK_TLS_CA_FILE, or else the public ones.
    """
    from citewalk.client import Client
    from citewalk.client.channel import Connection

    return Client(Connection(address, token, ca_file))
