"""`citewalk evaluate` and `citewalk recommend-many`."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import citewalk
from citewalk.api.evaluate import BulkRequest, EvaluationRequest, HiddenQuery
from citewalk.api.folders import output_folder
from citewalk.api.jobs import ROWS_FILE, SUMMARY_FILE, JobRequest, Work
from citewalk.api.recommend import DEFAULT_K, DEFAULT_METHOD, RecommendRequest
from citewalk.api.validation import parse
from citewalk.cli.options import (
    CorpusOption,
    ExactOption,
    Format,
    FormatOption,
    ParamOption,
    ServerOption,
    check_one_place,
    chosen_corpus,
    named_numbers,
    split_names,
)
from citewalk.cli.output import notice, print_json, print_table, progress_display
from citewalk.errors import InvalidInputError

MethodsOption = Annotated[
    list[str],
    Option("--method", metavar="NAME", help='Repeat it to compare several, or say "all".'),
]
SeedOption = Annotated[int, Option(metavar="N", help="Decides the random draw.")]
ShardSizeOption = Annotated[
    int | None, Option(metavar="N", help="Queries in a shard. Default: two seconds' worth.")
]
FolderOption = Annotated[
    Path | None, Option("--output", "-o", metavar="DIR", help="Save the report and rows here.")
]
DetachOption = Annotated[
    bool, Option("--detach", help="With --server: print the job's id and leave it running.")
]
RequestIdOption = Annotated[
    str, Option(metavar="TEXT", help="With --server: the same id again gives the same job.")
]


def evaluate(
    methods: MethodsOption,
    queries: Annotated[
        Path | None,
        Option(
            metavar="FILE", help='JSON lines of "query", "seeds" and "hidden". Default: random.'
        ),
    ] = None,
    exact: ExactOption = False,
    sample: Annotated[
        int | None, Option(metavar="N", help="Queries to draw. Default: 2500, or all of a file.")
    ] = None,
    seed: SeedOption = 0,
    min_year: Annotated[int | None, Option(metavar="YEAR", help="Of random queries.")] = None,
    max_year: Annotated[int | None, Option(metavar="YEAR", help="Of random queries.")] = None,
    min_references: Annotated[
        int | None, Option(metavar="N", help="Likewise. Default: 20.")
    ] = None,
    max_references: Annotated[
        int | None, Option(metavar="N", help="Likewise. Default: 200.")
    ] = None,
    param: ParamOption = None,
    shard_size: ShardSizeOption = None,
    folder: FolderOption = None,
    corpus: CorpusOption = None,
    server: ServerOption = None,
    detach: DetachOption = False,
    request_id: RequestIdOption = "",
    output: FormatOption = Format.TABLE,
) -> None:
    """Compare methods, by hiding some of a paper's references and finding them from the rest."""
    from citewalk.sources.queries import read_queries

    request = EvaluationRequest(
        methods=split_names(methods),
        params=named_numbers("--param", param),
        exact=exact,
        queries=read_queries(queries, _hidden_query) if queries else [],
        sample=sample,
        seed=seed,
        min_year=min_year,
        max_year=max_year,
        min_references=min_references,
        max_references=max_references,
        shard_size=shard_size,
    )
    with running(request, corpus, server, folder, detach, request_id, output) as results:
        if results:
            print_summary(results, folder, output)


def _hidden_query(fields: dict[str, Any]) -> HiddenQuery:
    if type(fields.get("query")) is int:
        fields["query"] = str(fields["query"])
    return parse(fields, HiddenQuery)


def recommend_many(
    file: Annotated[
        Path, Argument(help='JSON lines, each with "seeds" and any other field of a request.')
    ],
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help="For lines that name no methods.")
    ] = None,
    k: Annotated[int, Option("-k", metavar="N", help="For lines that give no k.")] = DEFAULT_K,
    exact: ExactOption = False,
    shard_size: ShardSizeOption = None,
    corpus: CorpusOption = None,
    server: ServerOption = None,
    detach: DetachOption = False,
    request_id: RequestIdOption = "",
) -> None:
    """Recommend for many seed sets, and print a JSON line for each set and method."""
    from citewalk.sources.queries import read_queries

    defaults = {"methods": split_names(method) or [DEFAULT_METHOD], "k": k, "exact": exact}
    requests = read_queries(file, lambda fields: parse(defaults | fields, RecommendRequest))
    request = BulkRequest(requests=requests, shard_size=shard_size)
    with running(request, corpus, server, None, detach, request_id, Format.TABLE) as results:
        if results:
            with (results / ROWS_FILE).open("rb") as rows:
                shutil.copyfileobj(rows, sys.stdout.buffer)


@contextmanager
def running(
    work: Work,
    corpus: Path | None,
    server: str | None,
    folder: Path | None,
    detach: bool,
    request_id: str,
    output: Format,
) -> Iterator[Path | None]:
    """Run the work here or on a gateway. Gives the folder of its results, or None if detached."""
    check_one_place(corpus, server)
    if server is None and (detach or request_id):
        raise InvalidInputError("--detach and --request-id are for a job, so they need --server.")
    if detach and folder:
        raise InvalidInputError("--detach saves nothing. Use `citewalk jobs fetch --output` later.")
    brief = folder is None and not isinstance(work, BulkRequest)
    with output_folder(folder) as results:
        if server is None:
            from citewalk.engine.workloads import run_locally

            snapshot = chosen_corpus(corpus).open()
            with progress_display() as progress:
                run_locally(snapshot, JobRequest.holding(work), results, progress, brief=brief)
        else:
            with citewalk.connect(server) as client:
                job = client.jobs.create(work, request_id)
                notice(
                    f"Job {job.id} goes on if you leave. Come back with "
                    f"`citewalk jobs fetch {job.id} --server {server} --output DIR`."
                )
                if detach:
                    print_json(job) if output is Format.JSON else print(job.id)
                else:
                    with progress_display() as progress:
                        client.jobs.wait(job.id, progress)
                    client.jobs.fetch(job.id, results, [SUMMARY_FILE] if brief else None)
        yield None if detach else results


def print_summary(results: Path, saved_in: Path | None, output: Format) -> None:
    import msgspec

    summary = msgspec.json.decode((results / SUMMARY_FILE).read_bytes())
    for message in summary["setting"]["notices"]:
        notice(message)
    if output is Format.JSON:
        print_json(summary)
    else:
        measures = summary["headline"]
        print_table(
            {"method": "key", **dict.fromkeys(measures, "number")},
            (
                [method, *(_with_margin(found.get(name)) for name in measures)]
                for method, found in summary["intervals"].items()
            ),
            title=f"{summary['queries']:,} queries on snapshot {summary['setting']['snapshot']}",
        )
    notice(
        f"The report is {saved_in / 'report.html'}."
        if saved_in
        else "--output DIR saves the full report."
    )


def _with_margin(estimate: dict[str, float] | None) -> str:
    if estimate is None:
        return ""
    margin = "" if estimate["high"] is None else f" ±{estimate['high'] - estimate['mean']:.3f}"
    return f"{estimate['mean']:.3f}{margin}"
