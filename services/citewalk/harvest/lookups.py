"""Finding works by their identifiers, at a credit for a hundred or a request for one."""

from collections.abc import Callable, Iterable, Sequence

from citewalk.harvest.budget import PAGE_CREDITS
from citewalk.harvest.cache import Cache
from citewalk.harvest.client import Client, RejectedError, one_filter
from citewalk.harvest.works import ARXIV_DOI_PREFIX

FEW = 3
"""So few are asked for singly, which is free."""
_FILTER_SYNTAX = frozenset(",|+ ")


def look_up(client: Client, cache: Cache, identifiers: Sequence[str]) -> list[str]:
    """Settle each identifier in the cache, as a work or as absent. Gives any refusals."""
    refusals = []

    def unsettled(prefix: str = "") -> list[str]:
        return [
            name
            for name in dict.fromkeys(identifiers)
            if name.startswith(prefix) and not cache.is_settled(name)
        ]

    def in_bulk(attribute: str, values: Iterable[str], *, least: int) -> bool:
        rest = [value for value in values if _FILTER_SYNTAX.isdisjoint(value)]
        while len(rest) >= least:
            if client.budget.left < PAGE_CREDITS:
                return False
            batch = one_filter(rest)
            rest = rest[len(batch) :]
            try:
                cache.add(client.page(f"{attribute}:{'|'.join(batch)}").records)
            except RejectedError as error:
                refusals.append(str(error))
            cache.commit()
        return True

    def values(prefix: str, spell: Callable[[str], str] = str) -> list[str]:
        return [spell(name.removeprefix(prefix)) for name in unsettled(prefix)]

    in_bulk("openalex", unsettled("W"), least=FEW + 1)
    in_bulk("doi", values("doi:") + values("arxiv:", ARXIV_DOI_PREFIX.__add__), least=FEW + 1)
    in_bulk("pmid", values("pmid:"), least=FEW + 1)
    # A preprint that was published has the journal's DOI, and arXiv as one of its locations.
    pages = [
        f"{scheme}://arxiv.org/abs/{name}"
        for name in values("arxiv:")
        for scheme in ("http", "https")
    ]
    asked_for_pages = in_bulk("locations.landing_page_url", pages, least=1)

    # Filters miss merged ids and second DOIs, and cannot spell a DOI with a comma.
    for name in unsettled():
        try:
            record = client.work(name.replace("arxiv:", f"doi:{ARXIV_DOI_PREFIX}", 1))
        except RejectedError as error:
            refusals.append(str(error))
            continue
        if record or asked_for_pages or not name.startswith("arxiv:"):
            cache.note_lookup(name, cache.add([record])[0] if record else None)
            cache.commit()
    return refusals
