"""`citewalk evaluate`, `citewalk evaluate-contexts` and `citewalk recommend-many`."""

import sys
from collections import defaultdict
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from typer import Argument, Option

from citewalk.core import limits
from citewalk.core.validation import parse, unknown_name
from citewalk.fronts.cli.options import (
    CorpusOption,
    ExactOption,
    Format,
    FormatOption,
    ParamOption,
    ServerOption,
    named_numbers,
    split_names,
)
from citewalk.fronts.cli.output import notice
from citewalk.fronts.cli.running import print_summary, running
from citewalk.operations.messages.evaluate import (
    BulkRequest,
    ContextEvaluationRequest,
    EvaluationRequest,
    HiddenQuery,
)
from citewalk.operations.messages.jobs import ROWS_FILE
from citewalk.operations.messages.recommend import DEFAULT_K, RecommendRequest

if TYPE_CHECKING:
    from citewalk.methods.base import Needs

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
        Option(metavar="FILE", help='JSON lines of "query", "hidden", and "seeds" or "known".'),
    ] = None,
    run: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A TREC run to score beside the methods.")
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
    max_seeds: Annotated[
        int | None, Option(metavar="N", help="Give each method only N of a query's seeds.")
    ] = None,
    with_text: Annotated[
        bool, Option("--with-text", help="Also give the title and abstract of a query's paper.")
    ] = False,
    text_words: Annotated[
        int | None, Option(metavar="N", help="As its text, give only N words of its title.")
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
    from citewalk.evaluation.query_files import read_queries
    from citewalk.evaluation.seeds.runs import read_run

    request = EvaluationRequest(
        **_methods_and_params("seeds", methods, param),
        runs=[read_run(path) for path in run] if run else msgspec.UNSET,
        exact=exact,
        queries=read_queries(queries, _hidden_query) if queries else [],
        sample=sample,
        seed=seed,
        min_year=min_year,
        max_year=max_year,
        min_references=min_references,
        max_references=max_references,
        max_seeds=max_seeds,
        with_text=with_text or text_words is not None or msgspec.UNSET,
        text_words=msgspec.UNSET if text_words is None else text_words,
        shard_size=shard_size,
    )
    with running(request, corpus, server, folder, detach, request_id, output) as results:
        if results:
            print_summary(results, folder, output)


def _methods_and_params(
    needs: "Needs", names: list[str], pairs: list[str] | None
) -> dict[str, Any]:
    """A parameter that is given several values gives each method that has it a row for each."""
    values = defaultdict[str, list[float]](list)
    for pair in pairs or []:
        [(name, value)] = named_numbers("--param", [pair]).items()
        values[name].append(value)
    methods, varied = split_names(names), {key: it for key, it in values.items() if len(it) > 1}
    if varied:
        from citewalk.methods.registry import choose, choose_for_context

        first = {name: it[0] for name, it in varied.items()}
        choices = (choose if needs == "seeds" else choose_for_context)(methods, first)
        rows = (
            ":".join([choice.name, *settings])
            for choice in choices
            for settings in product(
                *([f"{key}={it}" for it in varied[key]] for key in choice.given)
            )
        )
        methods = list(islice(rows, limits.METHODS + 1))
    shared = {name: it[0] for name, it in values.items() if name not in varied}
    return {"methods": methods, "params": shared}


def _hidden_query(fields: dict[str, Any]) -> HiddenQuery:
    if type(fields.get("query")) is int:
        fields["query"] = str(fields["query"])
    return parse(fields, HiddenQuery)


def evaluate_contexts(
    methods: MethodsOption,
    test_papers: Annotated[
        Path | None,
        Option(metavar="FILE", help="Ids to withhold, one a line. Default: a random fifth."),
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Markers to draw, or contexts of each band.")
    ] = None,
    experiment: Annotated[
        str, Option(metavar="NAME", help="open-corpus, or paper: naive Bayes by citation band.")
    ] = "open-corpus",
    split: Annotated[
        str | None, Option(metavar="BY", help="For paper: citing-paper (default), or context.")
    ] = None,
    with_references: Annotated[
        bool, Option("--with-references", help="Give the draft's other references as seeds.")
    ] = False,
    past_only: Annotated[
        bool, Option("--past-only", help="Show each test paper only the years before its own.")
    ] = False,
    without_sentences: Annotated[
        bool, Option("--without-sentences", help="Withhold all citing sentences, as in a harvest.")
    ] = False,
    bare: Annotated[
        bool, Option("--bare", help="Ask the sentence alone, with no neighbours or title.")
    ] = False,
    calibration: Annotated[
        bool, Option("--calibration", help="Ask unanswerable markers too, and check confidence.")
    ] = False,
    seed: SeedOption = 0,
    param: ParamOption = None,
    shard_size: ShardSizeOption = None,
    folder: FolderOption = None,
    corpus: CorpusOption = None,
    server: ServerOption = None,
    detach: DetachOption = False,
    request_id: RequestIdOption = "",
    output: FormatOption = Format.TABLE,
) -> None:
    """Compare methods, by finding what the corpus's own sentences cite."""
    from citewalk.evaluation.query_files import read_identifiers

    request = ContextEvaluationRequest(
        **_methods_and_params("passage", methods, param),
        experiment=experiment,
        split=split,
        with_references=with_references,
        past_only=past_only or msgspec.UNSET,
        without_sentences=without_sentences or msgspec.UNSET,
        bare=bare or msgspec.UNSET,
        calibration=calibration or msgspec.UNSET,
        test_papers=read_identifiers(test_papers) if test_papers else [],
        sample=sample,
        seed=seed,
        shard_size=shard_size,
    )
    with running(request, corpus, server, folder, detach, request_id, output) as results:
        if results:
            print_summary(results, folder, output)


def recommend_many(
    file: Annotated[
        Path, Argument(help='JSON lines, each with "seeds" or "about", and any field of a request.')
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
    from citewalk.evaluation.query_files import read_queries

    def request_of(fields: dict[str, Any]) -> RecommendRequest:
        for name in fields:
            if name not in RecommendRequest.__struct_fields__:
                raise unknown_name("field", name, RecommendRequest.__struct_fields__)
        return parse(defaults | fields, RecommendRequest)

    defaults = {"methods": split_names(method), "k": k, "exact": exact}
    requests = read_queries(file, request_of)
    request = BulkRequest(requests=requests, shard_size=shard_size)
    with running(request, corpus, server, None, detach, request_id, Format.TABLE) as results:
        if results:
            with (results / ROWS_FILE).open("rb") as rows:
                failed = 0
                for row in rows:
                    sys.stdout.buffer.write(row)
                    failed += "status" in msgspec.json.decode(row, type=dict[str, msgspec.Raw])
            if failed:
                notice(f'Lists with a "status" and a "message" in place of papers: {failed:,}')
