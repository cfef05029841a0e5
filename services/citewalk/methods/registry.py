"""Every method by name, and the check of a request's choice of methods and parameters."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import unknown_name
from citewalk.corpus.arrays import Sparse
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.methods import plugins
from citewalk.methods.base import Family, Method, Needs, Params
from citewalk.methods.context import bm25, naive_bayes, rocchio, text_search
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
    text_search.METHOD,
    bm25.METHOD,
    naive_bayes.METHOD,
    rocchio.METHOD,
    context_fusion.METHOD,
]
_BUILT_IN = {method.name: method for method in _ALL}

log = logging.getLogger(__name__)


def all_methods(needs: Needs) -> dict[str, Method[Any]]:
    """Ours, then those of other packages. One that cannot be loaded is logged and left out."""
    methods = list(_ALL)
    for name in plugins.installed():
        try:
            methods += [] if name in _BUILT_IN else [plugins.load(name)]
        except InvalidInputError as error:
            log.warning("%s", error)
    return {method.name: method for method in methods if method.needs == needs}


@dataclass(frozen=True)
class Choice:
    """A method with its parameters set."""

    method: Method[Any]
    given: dict[str, float]
    """Those of the request's shared parameters that it has."""
    params: Params
    name: str
    """The method's name, and any parameters of its own: `paperrank:damping=0.5`."""

    def score(self, view: View, query: Query) -> Sparse:
        query.deadline.check()
        return self.method.score(view, query, self.params)

    def score_each(self, queries: list[tuple[View, Query]]) -> Iterator[Sparse]:
        if self.method.score_together and len(queries) > 1:
            return self.method.score_together(queries, self.params)
        return (self.score(*query) for query in queries)

    def model_name(self, snapshot: Snapshot, *, with_text: bool = False) -> str:
        """The name of the model that it uses, or empty if it has none."""
        if not isinstance(self.params, ModelParams):
            return ""
        name = self.method.name
        if with_text and self.method is fusion.METHOD:
            name = fusion.text_model(snapshot)
        return model_for(snapshot, name, self.params).name


def choose(names: Iterable[str], params: Mapping[str, float]) -> list[Choice]:
    """Methods for seeds or text, each with its parameters. "all" names all those for seeds."""
    return _choose("seeds", names, params)


def choose_for_context(
    names: Iterable[str], params: Mapping[str, float], *, several: bool = True
) -> list[Choice]:
    choices = _choose("passage", names, params)
    if len(choices) > 1 and not several:
        raise InvalidInputError(f"Choose one method from: {', '.join(all_methods('passage'))}.")
    return choices


def _choose(needs: Needs, names: Iterable[str], params: Mapping[str, float]) -> list[Choice]:
    asked: list[tuple[Method[Any], dict[str, float]]] = []
    for text in names:
        name, *settings = text.strip().lower().split(":")
        methods = all_methods(needs).values() if name == "all" else [_named(needs, name)]
        asked += [(method, _own_parameters(settings)) for method in methods]
    _check_known(params, dict.fromkeys(it for m, _ in asked for it in m.params.__struct_fields__))
    choices = (_choice(method, params, own) for method, own in asked)
    return list({choice.name: choice for choice in choices}.values())


def _choice(method: Method[Any], shared: Mapping[str, float], own: dict[str, float]) -> Choice:
    known = method.params.__struct_fields__
    _check_known(own, known)
    given = {name: shared[name] for name in known if name in shared}
    settings = (f"{name}={own[name]!r}".removesuffix(".0") for name in sorted(own))
    name = ":".join([method.name, *settings])
    return Choice(method, given, set_parameters(method.params, given | own), name)


def _named(needs: Needs, name: str) -> Method[Any]:
    """Other packages are looked at only for a name that is not ours, since that takes time."""
    method = _BUILT_IN.get(name) or (plugins.load(name) if name in plugins.installed() else None)
    kinds: list[Needs] = ["seeds", "text"] if needs == "seeds" else [needs]
    if not method or method.needs not in kinds:
        raise unknown_name("method", name, [it for kind in kinds for it in all_methods(kind)])
    return method


def _own_parameters(settings: list[str]) -> dict[str, float]:
    try:
        return {name.strip(): float(value) for name, value in (it.split("=") for it in settings)}
    except ValueError:
        raise InvalidInputError(
            "Write a method's own parameters after its name, as paperrank:damping=0.5."
        ) from None


def _check_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown_name("parameter", name, known)


class FamilyChoices(NamedTuple):
    """One family's methods and parameters, as `choose` takes them."""

    names: list[str]
    params: dict[str, float]


def by_family(choices: Iterable[Choice]) -> dict[Family, FamilyChoices]:
    families: dict[Family, FamilyChoices] = {}
    for choice in choices:
        members = families.setdefault(choice.method.family, FamilyChoices([], {}))
        members.names.append(choice.name)
        members.params.update(choice.given)
    return families
