"""The methods that `citewalk.open` and `citewalk.connect` have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Self, TypedDict, Unpack

from citewalk import limits
from citewalk.api.recommend import (
    DEFAULT_K,
    DEFAULT_METHOD,
    Comparison,
    Recommendation,
    RecommendRequest,
)
from citewalk.api.validation import as_list, check_range, parse

Seeds = str | Iterable[str] | Mapping[str, float]


class Options(TypedDict, total=False):
    params: Mapping[str, float]
    """Parameters by name. Each goes to the methods that have it."""
    min_year: int | None
    max_year: int | None
    exclude: Iterable[str]
    """Ids or DOIs never to recommend."""
    max_links: int | None
    """Only papers with at most this many citation links to the seeds."""
    timeout: float | None
    """Seconds to wait. The default is no limit in process, and the gateway's own over gRPC."""


class Recommender(ABC):
    """Safe to share between threads."""

    def recommend(
        self,
        seeds: Seeds,
        method: str = DEFAULT_METHOD,
        k: int = DEFAULT_K,
        as_of: str | None = None,
        exact: bool = False,
        **options: Unpack[Options],
    ) -> Recommendation:
        """The best `k` papers for the seeds: ids or DOIs, or a mapping from those to weights.

        `as_of` names a paper, and hides it and everything published after it. `exact` solves
        walks to convergence, which costs time in proportion to the corpus.
        """
        return self.compare(seeds, [method], k, as_of, exact, **options).lists[0]

    def compare(
        self,
        seeds: Seeds,
        methods: Iterable[str],
        k: int = DEFAULT_K,
        as_of: str | None = None,
        exact: bool = False,
        **options: Unpack[Options],
    ) -> Comparison:
        """Like `recommend`, for several methods. It raises only if none of them answers."""
        timeout = options.pop("timeout", None)
        check_range("timeout", timeout, 0, limits.LONGEST_DEADLINE_SECONDS)
        fields = {
            **options,
            "seeds": as_list(seeds),
            "weights": dict(seeds) if isinstance(seeds, Mapping) else {},
            "methods": as_list(methods),
            "exclude": as_list(options.get("exclude", ())),
            "k": k,
            "as_of": as_of,
            "exact": exact,
        }
        return self._recommend(parse(fields, RecommendRequest), timeout)

    @abstractmethod
    def _recommend(self, request: RecommendRequest, timeout: float | None) -> Comparison: ...

    @abstractmethod
    def close(self) -> None:
        """Release the connection, if there is one."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
