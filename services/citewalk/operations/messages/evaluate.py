"""Requests for bulk work. Field names match proto/citewalk/v1/jobs.proto."""

import re

from msgspec import UNSET, Struct, UnsetType, field

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import check_identifiers, check_range, unknown_name
from citewalk.operations.messages.recommend import RecommendRequest, check_years

DEFAULT_SAMPLE = 2500
EXPERIMENTS = ("open-corpus", "paper")
SPLITS = ("citing-paper", "context")


class HiddenQuery(Struct, frozen=True):
    """As of the paper `query`, can a method find the `hidden` papers from the `seeds`?"""

    query: str = ""
    seeds: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    known: list[str] | UnsetType = UNSET
    """Instead of seeds. The first `max_seeds` of these are given, and the rest are excluded."""

    def __post_init__(self) -> None:
        if not (self.query and self.hidden) or (self.seeds and self.known):
            raise InvalidInputError(
                'Each query needs a "query" paper, "hidden" papers, and "seeds" or "known" papers.'
            )
        check_identifiers("known papers", self.known or [], limits.SEEDS)
        check_identifiers("papers", [self.query], 1)
        check_identifiers("seeds", self.seeds, limits.SEEDS)
        check_identifiers("hidden papers", self.hidden, limits.RESULTS)


class RunQuery(Struct, frozen=True):
    """A run's list for one query, best first."""

    query: str = ""
    papers: list[str] = field(default_factory=list)


class Run(Struct, frozen=True):
    """Lists that were made elsewhere, to be scored beside the methods."""

    name: str = ""
    queries: list[RunQuery] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.+:=-]{0,79}", self.name):
            raise InvalidInputError("A run's name is up to 80 letters, digits and _.+:=-.")
        check_range("The number of a run's queries", len(self.queries), 1, limits.JOB_QUERIES)
        if len({it.query for it in self.queries}) < len(self.queries):
            raise InvalidInputError(f"The run {self.name} has a query twice.")
        for it in self.queries:
            check_identifiers("papers for a query", it.papers, limits.RESULTS)


class EvaluationRequest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    methods: list[str] = field(default_factory=list)
    params: dict[str, float] = field(default_factory=dict)
    exact: bool = False
    queries: list[HiddenQuery] = field(default_factory=list)
    sample: int | None = None
    seed: int = 0
    min_year: int | None = None
    max_year: int | None = None
    min_references: int | None = None
    max_references: int | None = None
    max_seeds: int | None = None
    shard_size: int | None = None
    runs: list[Run] | UnsetType = UNSET
    """Unset, it is not encoded, for older workers. Likewise those below."""
    with_text: bool | UnsetType = UNSET
    """Each query also gives its paper's title and abstract."""
    text_words: int | UnsetType = UNSET
    """With text, it gives only this many words of the title."""

    @property
    def reference_range(self) -> tuple[int, int]:
        return self.min_references or 20, self.max_references or 200

    def __post_init__(self) -> None:
        _check_run(self)
        check_range("The number of queries", len(self.queries), 0, limits.JOB_QUERIES)
        check_range("The number of runs", len(self.runs or ()), 0, limits.METHODS)
        check_range("max_seeds", self.max_seeds, 0 if self.with_text else 1, limits.SEEDS)
        if self.text_words is not UNSET:
            check_range("text_words", self.text_words, 1, 100)
            if not self.with_text:
                raise InvalidInputError("text_words shortens the text. Ask for with_text too.")
        if not self.with_text and not all(it.seeds or it.known for it in self.queries):
            raise InvalidInputError('Each query needs "seeds", unless it is asked with its text.')
        check_years(self.min_year, self.max_year)
        check_range("min_references", self.min_references, 2, limits.SEEDS)
        check_range("max_references", self.max_references, 2, limits.SEEDS)
        check_range("min_references", self.reference_range[0], 2, self.reference_range[1])
        drawing = (self.min_year, self.max_year, self.min_references, self.max_references)
        if self.queries and any(drawing):
            raise InvalidInputError(
                "Years and numbers of references choose random queries. Leave them out when you "
                "give the queries."
            )


class ContextEvaluationRequest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    methods: list[str] = field(default_factory=list)
    params: dict[str, float] = field(default_factory=dict)
    experiment: str = "open-corpus"
    split: str | None = None
    with_references: bool = False
    test_papers: list[str] = field(default_factory=list)
    sample: int | None = None
    seed: int = 0
    shard_size: int | None = None
    past_only: bool | UnsetType = UNSET
    """Each test paper sees only earlier years. Unset, it is not encoded, for older workers."""
    without_sentences: bool | UnsetType = UNSET
    """Every citing sentence is withheld, as a harvested corpus has none."""
    bare: bool | UnsetType = UNSET
    """A query is the marker's sentence alone, with no neighbours, title or abstract."""
    calibration: bool | UnsetType = UNSET
    """Markers with no answer left are asked too, to measure the confidence of suggestions."""

    def __post_init__(self) -> None:
        _check_run(self)
        for name in ("past_only", "without_sentences", "bare", "calibration"):
            if getattr(self, name) and self.experiment == "paper":
                raise InvalidInputError(f"{name} belongs to the open corpus. Leave it out.")
        check_identifiers("test papers", self.test_papers, limits.JOB_QUERIES)
        if self.experiment not in EXPERIMENTS:
            raise unknown_name("experiment", self.experiment, EXPERIMENTS)
        if self.split is not None and self.split not in SPLITS:
            raise unknown_name("split", self.split, SPLITS)
        if (self.test_papers or self.with_references) if self.experiment == "paper" else self.split:
            raise InvalidInputError(
                "Test papers and references belong to the open corpus, and a split to the paper's."
            )


def _check_run(request: EvaluationRequest | ContextEvaluationRequest) -> None:
    check_range("The number of methods", len(request.methods), 1, limits.METHODS)
    check_range("sample", request.sample, 1, limits.JOB_QUERIES)
    check_range("seed", request.seed, 0, 2**31 - 1)
    check_range("shard_size", request.shard_size, 1, limits.JOB_QUERIES)


class BulkRequest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    requests: list[RecommendRequest] = field(default_factory=list)
    shard_size: int | None = None

    def __post_init__(self) -> None:
        check_range("The number of seed sets", len(self.requests), 1, limits.JOB_QUERIES)
        check_range("shard_size", self.shard_size, 1, limits.JOB_QUERIES)
