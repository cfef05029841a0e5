"""A request over each limit on a single request, and words that its refusal must have."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from citewalk.core import limits
from citewalk.v1 import jobs_pb2
from citewalk.v1 import recommender_pb2 as pb


class Request(NamedTuple):
    path: str
    content: bytes


def recommend(seeds: Sequence[str] = ("p1",), **fields: Any) -> Request:
    message = pb.RecommendRequest(seeds=seeds, **fields)
    return Request("/citewalk.v1.RecommenderService/Recommend", message.SerializeToString())


def cite(**fields: Any) -> Request:
    message = pb.CiteRequest(**fields)
    return Request("/citewalk.v1.RecommenderService/Cite", message.SerializeToString())


def job(**fields: Any) -> Request:
    message = jobs_pb2.CreateJobRequest(**fields)
    return Request("/citewalk.v1.JobService/CreateJob", message.SerializeToString())


def of_bytes(size: int, **fields: Any) -> Request:
    """Valid but for its size."""
    return recommend(exclude=[f"{it:0997}" for it in range(size // 1000 + 1)], **fields)


def oversized() -> Iterator[tuple[str, Request, str]]:
    def entries(*given: Any) -> Request:
        return recommend(bibliographies=[{"entries": given}])

    def seed_sets(count: int, **fields: Any) -> Request:
        return job(recommendations={"requests": [{"seeds": ["p1"], **fields}] * count})

    gap, methods = {"context": "a"}, ["paperrank", "cf", "c+a", "c+v", "c+k", "logavk"]
    yield "seeds", recommend(seeds=["p1"] * (limits.SEEDS + 1)), "10,000 seeds"
    yield "exclusions", recommend(exclude=["p1"] * (limits.EXCLUSIONS + 1)), "exclusions"
    yield "an id", recommend(seeds=["p" * (limits.IDENTIFIER_CHARACTERS + 1)]), "too long"
    yield "k", recommend(k=limits.RESULTS + 1), "k must be"
    yield "methods", recommend(methods=["cf"] * (limits.METHODS + 1)), "number of methods"
    context = {"context": "a" * (limits.CONTEXT_CHARACTERS + 1)}
    yield "a context", cite(placeholders=[context]), "context's length"
    yield "a draft", cite(body="a" * (limits.DRAFT_CHARACTERS + 1)), "draft's length"
    yield "placeholders", cite(placeholders=[gap] * (limits.PLACEHOLDERS + 1)), "placeholders"
    yield "suggestions", cite(placeholders=[gap] * (limits.SUGGESTIONS // 50 + 1), k=50), "k times"
    file = {"content": b"a" * (limits.UPLOAD_BYTES + 1)}
    yield "file size", recommend(bibliographies=[file]), "size of the files"
    yield "files", recommend(bibliographies=[{}] * (limits.BIBLIOGRAPHIES + 1)), "bibliographies"
    yield "entries", entries(*[{"id": "p1"}] * (limits.ENTRIES + 1)), "number of entries"
    yield "a field", entries({"title": "a" * (limits.FIELD_CHARACTERS + 1)}), "entry's field"
    yield "authors", entries({"authors": ["a"] * (limits.ENTRY_AUTHORS + 1)}), "authors"
    yield "a task's size", of_bytes(limits.TASK_BYTES), "15 MiB"
    yield "a message's size", of_bytes(limits.MESSAGE_BYTES), "larger than max"
    yield "a message's size, by 8 times", of_bytes(8 * limits.MESSAGE_BYTES), "larger than max"
    yield "a message's values", recommend(seeds=["p1"] * (limits.MESSAGE_VALUES + 1)), "values"
    # These pass the weighing, and so are built before they are refused.
    yield "seeds, by the most", recommend(seeds=["p1"] * limits.MESSAGE_VALUES), "too many"
    most_entries = [{"id": "p1"}] * (limits.MESSAGE_VALUES // 11 - 2)
    yield "entries, by the most", entries(*most_entries), "too many"
    yield "a job's seed sets", seed_sets(limits.JOB_QUERIES + 1), "seed sets"
    sets = limits.JOB_ROWS // len(methods) + 1
    yield "a job's lists", seed_sets(sets, methods=methods, k=1), "A job gives at most"
    most = seed_sets(limits.JOB_QUERIES, methods=methods, seeds=["p1"] * 33)
    yield "a job's lists, by the most", most, "A job gives at most"
    yield "a job's papers", seed_sets(limits.JOB_PAPERS // 1000 + 1, k=1000), "A job gives at most"
    evaluation = {"methods": methods, "sample": sets}
    yield "an evaluation's size", job(evaluation=evaluation), "Queries times methods"
