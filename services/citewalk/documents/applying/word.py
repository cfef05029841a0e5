"""Puts the papers for each gap of a Word document in a comment."""

from collections.abc import Sequence

from citewalk.core.entry import Entry
from citewalk.documents.applying.draft import Draft
from citewalk.documents.applying.keys import Exporter, exported
from citewalk.documents.bibliography.readers import parse_bibliography
from citewalk.documents.manuscripts.word.comments import with_comments


def commented(
    draft: Draft,
    chosen: Sequence[Sequence[str]],
    offered: Sequence[Sequence[str]],
    keys: dict[str, str],
    export: Exporter,
) -> bytes:
    """The document with a comment at each gap: its chosen papers, or else those offered."""
    ris = exported(keys, "ris", export) if keys else ""
    entries = {it.key: it for it in parse_bibliography(ris.encode(), "").entries} if ris else {}
    comments = []
    for gap, is_chosen, papers in zip(draft.manuscript.gaps, chosen, offered, strict=True):
        heading = "Cite:" if is_chosen else "No paper was chosen." + " Candidates:" * bool(papers)
        lines = [_reference(entries[keys[paper]]) for paper in papers]
        comments.append((gap.span, "\n".join([heading, *lines])))
    return with_comments(draft.files[draft.name], comments)


def _reference(entry: Entry) -> str:
    names = [name.partition(",")[0] for name in entry.authors]
    byline = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
    parts = [
        f"{byline} ({entry.year or 'n.d.'})".strip(),
        "RETRACTED: " * entry.retracted + entry.title.removeprefix("RETRACTED: ").rstrip("."),
        entry.venue,
        entry.doi and f"https://doi.org/{entry.doi}",
    ]
    return ". ".join(filter(None, parts))
