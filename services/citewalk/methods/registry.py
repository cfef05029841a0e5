"""Every method by name, and the check of a request's choice of methods and parameters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from citewalk.api.validation import unknown_name
from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import Family, Method, Params, Query
from citewalk.methods.metadata import logavk, metapath
from citewalk.methods.neighbourhood import cf, cocitation, cocoupling
from citewalk.methods.parameters import set_parameters
from citewalk.methods.walk import combined, paperrank

_ALL: list[Method[Any]] = [
    *paperrank.METHODS,
    *combined.METHODS,
    cocitation.METHOD,
    cocoupling.METHOD,
    cf.METHOD,
    *metapath.METHODS,
    logavk.METHOD,
]
METHODS = {method.name: method for method in _ALL}


@dataclass(frozen=True)
class Choice:
    """A method with its parameters set."""

    method: Method[Any]
    given: dict[str, float]
    params: Params

    def score(self, view: View, query: Query) -> Sparse:
        query.deadline.check()
        return self.method.score(view, query, self.params)


def choose(names: Iterable[str], params: Mapping[str, float]) -> list[Choice]:
    """Each distinct method, with those of the parameters that it has. "all" names every one."""
    asked = [name.strip().lower() for name in names]
    methods = []
    for name in dict.fromkeys(each for it in asked for each in (METHODS if it == "all" else [it])):
        if name not in METHODS:
            raise unknown_name("method", name, METHODS)
        methods.append(METHODS[name])
    known = dict.fromkeys(name for method in methods for name in method.params.__struct_fields__)
    for name in params:
        if name not in known:
            raise unknown_name("parameter", name, known)
    choices = []
    for method in methods:
        given = {name: params[name] for name in method.params.__struct_fields__ if name in params}
        choices.append(Choice(method, given, set_parameters(method.params, given)))
    return choices


def by_family(choices: Iterable[Choice]) -> dict[Family, list[Choice]]:
    families: dict[Family, list[Choice]] = {}
    for choice in choices:
        families.setdefault(choice.method.family, []).append(choice)
    return families
