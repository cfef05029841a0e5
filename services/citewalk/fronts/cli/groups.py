"""Options that several commands share, grouped as dataclasses.

A command takes a group as one parameter, and `expand_groups` shows Typer its fields as options.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from typing import Annotated, Any

from typer import Option

import citewalk
from citewalk.core.errors import InvalidInputError
from citewalk.fronts.cli.options import (
    CorpusOption,
    ParamOption,
    ServerOption,
    check_one_place,
    chosen_corpus,
    named_numbers,
    seeds_or_paths,
)
from citewalk.fronts.python.seeds import unwanted_papers


def expand_groups(command: Callable[..., None]) -> Callable[..., None]:
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: it.annotation for name, it in own.items() if is_dataclass(it.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def expanded(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in fields[name]})
        command(**given)

    flat = [it for name in own for it in (fields[name].values() if name in fields else [own[name]])]
    signature = inspect.Signature([it.replace(kind=it.KEYWORD_ONLY) for it in flat])
    expanded.__signature__ = signature  # type: ignore[attr-defined]
    expanded.__annotations__ = {it.name: it.annotation for it in flat}
    return expanded


@dataclass(frozen=True)
class Source:
    """Where answers come from."""

    corpus: CorpusOption = None
    server: ServerOption = None
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="Give up after this long.")] = (
        None
    )

    def open(self) -> citewalk.Recommender:
        check_one_place(self.corpus, self.server)
        if self.server is not None:
            return citewalk.connect(self.server)
        return citewalk.open(chosen_corpus(self.corpus).path)


@dataclass(frozen=True)
class OnlineSource(Source):
    """A source that may be harvested for the request first."""

    online: Annotated[
        bool,
        Option(
            "--online",
            help="First harvest a corpus from OpenAlex, which is sent your references, "
            "and the start of the text of --about.",
        ),
    ] = False
    budget: Annotated[
        int | None,
        Option(metavar="CREDITS", min=0, help="With --online: the most credits to spend."),
    ] = None
    sentences: Annotated[
        bool,
        Option(
            "--sentences",
            help="With --online: also fetch citing sentences from Semantic Scholar, in minutes.",
        ),
    ] = False

    def __post_init__(self) -> None:
        if self.online and self.server:
            raise InvalidInputError("--online builds a corpus on this machine. Leave out --server.")
        if self.budget is not None and not self.online:
            raise InvalidInputError("--budget is what --online may spend. Add --online.")
        if self.sentences and not self.online:
            raise InvalidInputError("--sentences are fetched for a harvest. Add --online.")


@dataclass(frozen=True)
class Years:
    min_year: Annotated[int | None, Option(metavar="YEAR", help="Nothing earlier.")] = None
    max_year: Annotated[int | None, Option(metavar="YEAR", help="Nothing later.")] = None


@dataclass(frozen=True)
class Ranking(Years):
    """What steers a list, whether it is for seeds or for a sentence."""

    exclude: Annotated[
        list[str] | None,
        Option(metavar="PAPER_OR_FILE", help="Never recommend it, or those in it."),
    ] = None
    diversity: Annotated[
        float, Option(metavar="0..1", help="Avoid papers like those already listed.")
    ] = 0
    novelty: Annotated[float, Option(metavar="0..1", help="Favour less-cited papers.")] = 0
    param: ParamOption = None

    def fields(self) -> dict[str, Any]:
        """As a request's fields, which have the same names."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        given |= unwanted_papers(exclude=seeds_or_paths(self.exclude))
        return {"params": named_numbers("--param", given.pop("param", None)), **given}
