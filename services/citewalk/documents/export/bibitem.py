r"""Writes the items of a `thebibliography` environment, much as BibTeX's plain style would."""

from collections.abc import Sequence

from citewalk.core.entry import Entry
from citewalk.documents.export.ascii import accented_or_plain
from citewalk.documents.export.tex import abstract_as_tex, preamble_for, text_as_tex

_MOST_AUTHORS = 10


def write(entries: Sequence[Entry], *, labelled: bool) -> str:
    """`labelled` items have the author and year that natbib needs."""
    return "\n".join(_item(entry, labelled) for entry in entries)


def with_definitions(items: str) -> str:
    """The items, after definitions of the characters and commands that a document may lack."""
    return f"{definitions}\n{items}" if (definitions := preamble_for(items)) else items


def _item(entry: Entry, labelled: bool) -> str:
    names = [" ".join(reversed(it.split(", ", 1))) for it in entry.authors[:_MOST_AUTHORS]]
    byline = " and ".join(names) if len(names) < 3 else ", ".join(names)
    numbers = entry.volume + (f"({entry.issue})" if entry.issue else "")
    details = [
        entry.venue and f"\\emph{{{text_as_tex(entry.venue)}}}",
        text_as_tex(entry.publisher) if not entry.venue else "",
        ":".join(filter(None, [text_as_tex(numbers), text_as_tex(entry.pages).replace("-", "--")])),
        str(entry.year or ""),
    ]
    link = f"doi:{entry.doi}" if entry.doi else entry.arxiv and f"arXiv:{entry.arxiv}"
    blocks = [
        text_as_tex(byline) + " et~al" * (len(entry.authors) > _MOST_AUTHORS),
        "RETRACTED: " * entry.retracted + abstract_as_tex(entry.title.removeprefix("RETRACTED: ")),
        ", ".join(filter(None, details)),
        text_as_tex(link),
    ]
    text = "\n\\newblock ".join(it + "." * (it[-1] not in ".?!") for it in blocks if it)
    return f"\\bibitem{_label(entry) if labelled else ''}{{{entry.key}}}\n{text}\n"


def _label(entry: Entry) -> str:
    # The label goes to the .aux file, which is read before any character is defined.
    names = [accented_or_plain(it.partition(",")[0]) for it in entry.authors[:3]] or ["Anon"]
    short = f"{names[0]} et~al." if len(names) > 2 else " and ".join(names)
    return f"[{{{short}}}({entry.year or 'n.d.'})]"
