"""Checks a bulk recommendation by counting, since building each of its lists takes seconds."""

from collections.abc import Sequence

from citewalk import limits
from citewalk.api.recommend import RecommendRequest
from citewalk.api.validation import check_range
from citewalk.engine.recommend import one_for_each_list
from citewalk.errors import InvalidInputError
from citewalk.methods.base import Family
from citewalk.v1 import recommender_pb2 as pb
from citewalk.wire import from_message


def check_seed_sets(sets: Sequence[pb.RecommendRequest]) -> Family:
    """Gives the family that plans the job. Sets that differ only in papers are checked once."""
    check_range("The number of seed sets", len(sets), 1, limits.JOB_QUERIES)
    known: dict[object, tuple[Family, int, int]] = {}
    lists = papers = 0
    for one in sets:
        names = (tuple(it[: limits.METHODS + 1]) for it in (one.methods, one.lenses))
        if (key := (*names, one.k, *one.params.items())) not in known:
            request = from_message(one, RecommendRequest)
            parts = one_for_each_list(request)
            known[key] = parts[0][0], len(parts), len(parts) * request.k
        lists, papers = lists + known[key][1], papers + known[key][2]
        if lists > limits.JOB_ROWS or papers > limits.JOB_PAPERS:
            raise InvalidInputError(
                f"A job gives at most {limits.JOB_ROWS:,} lists and {limits.JOB_PAPERS:,} papers. "
                "Split it, or lower k."
            )
    return next(iter(known.values()))[0]
