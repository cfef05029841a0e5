"""What an evaluation ran on, which heads its report."""

from collections.abc import Sequence

from msgspec import Struct

from citewalk.corpus.snapshot import ENTITY_KINDS, Snapshot
from citewalk.methods.registry import Choice


class Setting(Struct, frozen=True, kw_only=True):
    snapshot: str
    corpus: dict[str, int]
    keyword_strategy: str
    protocol: str
    methods: list[str]
    models: dict[str, str]
    params: dict[str, float]
    notices: list[str]


def describe_setting(
    snapshot: Snapshot,
    protocol: str,
    choices: Sequence[Choice],
    notices: list[str],
    *,
    with_text: bool = False,
) -> Setting:
    corpus = {"papers": snapshot.size, "citations": snapshot.citation_count}
    for kind in ENTITY_KINDS:
        corpus[kind] = snapshot.entities[kind].count
        corpus[f"links to {kind}"] = len(snapshot.array(f"{kind}.papers.targets"))
    models = {it.name: it.model_name(snapshot, with_text=with_text) for it in choices}
    return Setting(
        snapshot=snapshot.id,
        corpus=corpus,
        keyword_strategy=snapshot.manifest.keyword_strategy,
        protocol=protocol,
        methods=[choice.name for choice in choices],
        models={name: model for name, model in models.items() if model},
        params=dict(sorted(pair for choice in choices for pair in choice.given.items())),
        notices=notices,
    )
