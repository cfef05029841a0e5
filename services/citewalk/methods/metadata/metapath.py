"""PathCount and PathSim (Sun et al., 2011) on the five meta paths of Jia and Saule's 5.2.1."""

from functools import partial

from citewalk._native import Matrix
from citewalk.corpus.arrays import Sparse
from citewalk.corpus.snapshot import EntityKind
from citewalk.corpus.view import View
from citewalk.methods.base import Method, Params, spread
from citewalk.methods.query import Query

SHARED = {
    "pap": "authors",
    "pvp": "venues",
    "pkp": "keywords",
    "pcip": "references",
    "pcop": "citers",
}
_ENTITY_PATHS: dict[str, EntityKind] = {"pap": "authors", "pvp": "venues", "pkp": "keywords"}


def there_and_back(view: View, path: str) -> tuple[Matrix, Matrix]:
    if path in _ENTITY_PATHS:
        entities = view.entities(_ENTITY_PATHS[path])
        return entities.of_paper, entities.papers
    return (view.references, view.citers) if path == "pcip" else (view.citers, view.references)


def pathcount(view: View, query: Query, params: Params, *, path: str) -> Sparse:
    return spread(query.seeds, *there_and_back(view, path)).scaled(1 / len(query.seeds.numbers))


def pathsim(view: View, query: Query, params: Params, *, path: str) -> Sparse:
    there, back = there_and_back(view, path)
    return Sparse(*there.pathsim(back, query.restart, query.deadline))


METHODS = [
    Method(f"{name}-{path}", "metadata", summary.format(shared), Params, partial(score, path=path))
    for name, score, summary in [
        ("pathcount", pathcount, "The mean number of {} that a paper shares with a seed."),
        ("pathsim", pathsim, "The mean share of {} that a paper and a seed have in common."),
    ]
    for path, shared in SHARED.items()
]
