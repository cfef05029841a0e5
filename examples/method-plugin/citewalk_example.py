"""A citewalk method in a package of its own. `pip install .` here, then use `--method cited`."""

from typing import Annotated

from msgspec import Meta

from citewalk.methods import Method, Params, Query, Sparse, View


class CitedParams(Params, frozen=True, kw_only=True):
    discount: Annotated[
        float, Meta(ge=0, le=2, description="How much a paper's own citations count against it.")
    ] = 0


def score(view: View, query: Query, params: CitedParams) -> Sparse:
    cited = Sparse(*view.references.spread(query.seeds))
    return cited.scaled(1 / view.citers.degrees(cited.numbers) ** params.discount)


METHOD = Method("cited", "neighbourhood", "How many of the seeds cite it.", CitedParams, score)
