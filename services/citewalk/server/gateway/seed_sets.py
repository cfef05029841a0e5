"""Checks a bulk recommendation by counting, since building each of its lists takes seconds."""

from collections.abc import Sequence

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import check_range
from citewalk.methods.base import Family
from citewalk.operations.messages.recommend import RecommendRequest
from citewalk.operations.recommend import one_for_each_list
from citewalk.server.wire import from_message
from citewalk.v1 import recommender_pb2 as pb


def check_seed_sets(sets: Sequence[pb.RecommendRequest]) -> Family:
    """Gives the family that plans the job. Sets that differ only in papers are checked once."""
    check_range("The number of seed sets", len(sets), 1, limits.JOB_QUERIES)
    known: dict[object, tuple[Family, int, int]] = {}
    lists = papers = 0
    for one in sets:
        names = (tuple(it[: limits.METHODS + 1]) for it in (one.methods, one.lenses))
        if (key := (*names, one.k, one.topics, *one.params.items())) not in known:
            request = from_message(one, RecommendRequest)
            parts = one_for_each_list(request)
            each = request.k * (1 + limits.TOPICS * one.topics)
            known[key] = parts[0][0], len(parts), len(parts) * each
        lists, papers = lists + known[key][1], papers + known[key][2]
        if lists > limits.JOB_ROWS or papers > limits.JOB_PAPERS:
            raise InvalidInputError(
                f"A job gives at most {limits.JOB_ROWS:,} lists and {limits.JOB_PAPERS:,} papers. "
                "Split it, or lower k."
            )
    return next(iter(known.values()))[0]
