"""What an evaluation ran on, which heads its report."""

from msgspec import Struct

from citewalk.corpus.snapshot import ENTITY_KINDS, Snapshot


class Setting(Struct, frozen=True, kw_only=True):
    snapshot: str
    corpus: dict[str, int]
    keyword_strategy: str
    protocol: str
    methods: list[str]
    params: dict[str, float]
    notices: list[str]


def describe_setting(
    snapshot: Snapshot,
    protocol: str,
    methods: list[str],
    params: dict[str, float],
    notices: list[str],
) -> Setting:
    corpus = {"papers": snapshot.size, "citations": snapshot.citation_count}
    for kind in ENTITY_KINDS:
        corpus[kind] = snapshot.entities[kind].count
        corpus[f"links to {kind}"] = len(snapshot.array(f"{kind}.papers.targets"))
    return Setting(
        snapshot=snapshot.id,
        corpus=corpus,
        keyword_strategy=snapshot.manifest.keyword_strategy,
        protocol=protocol,
        methods=methods,
        params=dict(sorted(params.items())),
        notices=notices,
    )
