"""Every method by name, and the check of a request's choice of methods and parameters."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import unknown_name
from citewalk.corpus.arrays import Sparse
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.methods.base import Family, Method, Params
from citewalk.methods.context import bm25, naive_bayes, rocchio
from citewalk.methods.fusion import context_fusion, fusion
from citewalk.methods.fusion.model import ModelParams, model_for
from citewalk.methods.metadata import logavk, metapath
from citewalk.methods.neighbourhood import cf, cocitation, cocoupling
from citewalk.methods.parameters import set_parameters
from citewalk.methods.query import Query
from citewalk.methods.walk import combined, paperrank

_ALL: list[Method[Any]] = [
    *paperrank.METHODS,
    *combined.METHODS,
    cocitation.METHOD,
    cocoupling.METHOD,
    cf.METHOD,
    *metapath.METHODS,
    logavk.METHOD,
    fusion.METHOD,
    bm25.METHOD,
    naive_bayes.METHOD,
    rocchio.METHOD,
    context_fusion.METHOD,
]
METHODS = {method.name: method for method in _ALL if method.needs == "seeds"}
CONTEXT_METHODS = {method.name: method for method in _ALL if method.needs == "passage"}


@dataclass(frozen=True)
class Choice:
    """A method with its parameters set."""

    method: Method[Any]
    given: dict[str, float]
    """The parameters that the request named."""
    params: Params

    def score(self, view: View, query: Query) -> Sparse:
        query.deadline.check()
        return self.method.score(view, query, self.params)

    def score_each(self, queries: list[tuple[View, Query]]) -> Iterator[Sparse]:
        if self.method.score_together and len(queries) > 1:
            return self.method.score_together(queries, self.params)
        return (self.score(*query) for query in queries)

    def model_name(self, snapshot: Snapshot) -> str:
        """The name of the model that it uses, or empty if it has none."""
        if not isinstance(self.params, ModelParams):
            return ""
        return model_for(snapshot, self.method.name, self.params).name


def choose(names: Iterable[str], params: Mapping[str, float]) -> list[Choice]:
    """The named methods that need seeds, each with the parameters it has. "all" names all."""
    return _choose(METHODS, names, params)


def choose_for_context(
    names: Iterable[str], params: Mapping[str, float], *, several: bool = True
) -> list[Choice]:
    choices = _choose(CONTEXT_METHODS, names, params)
    if len(choices) > 1 and not several:
        raise InvalidInputError(f"Choose one method from: {', '.join(CONTEXT_METHODS)}.")
    return choices


def _choose(
    offered: Mapping[str, Method[Any]],
    names: Iterable[str],
    params: Mapping[str, float],
) -> list[Choice]:
    asked = [name.strip().lower() for name in names]
    methods = []
    for name in dict.fromkeys(each for it in asked for each in (offered if it == "all" else [it])):
        if name not in offered:
            raise unknown_name("method", name, offered)
        methods.append(offered[name])
    known = dict.fromkeys(name for method in methods for name in method.params.__struct_fields__)
    for name in params:
        if name not in known:
            raise unknown_name("parameter", name, known)
    choices = []
    for method in methods:
        given = {name: params[name] for name in method.params.__struct_fields__ if name in params}
        choices.append(Choice(method, given, set_parameters(method.params, given)))
    return choices


class FamilyChoices(NamedTuple):
    """One family's methods and parameters, as `choose` takes them."""

    names: list[str]
    params: dict[str, float]


def by_family(choices: Iterable[Choice]) -> dict[Family, FamilyChoices]:
    families: dict[Family, FamilyChoices] = {}
    for choice in choices:
        members = families.setdefault(choice.method.family, FamilyChoices([], {}))
        members.names.append(choice.method.name)
        members.params.update(choice.given)
    return families
