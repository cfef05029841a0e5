"""Finds how the entries of a .bib file name one another: crossref, xdata, ids and the like."""

import re
from collections.abc import Iterable
from itertools import pairwise

_HEAD = re.compile(r"^[ \t]*+@\w++\s*+[{(]\s*+([^\s,{}=@]++)", re.MULTILINE)
_LINK = re.compile(
    r"\b(?:(?P<ids>ids)|crossref|xdata|xref|related|entryset)\s*+=\s*+[{\"](?P<named>[^{}\"]*+)"
    r"|\\[a-z]{0,8}cite[a-z]{0,8}+(?:\[[^\[\]]{0,200}+\])?\{(?P<cited>[^{}]*+)",
    re.IGNORECASE,
)


class BibtexLinks:
    """`keys` has those of broken entries too. All but the values of `aliases` are case-folded."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.keys: set[str] = set()
        self.aliases: dict[str, str] = {}
        self._targets: dict[str, list[str]] = {}
        for text in texts:
            for head, following in pairwise([*_HEAD.finditer(text), None]):
                if head:
                    self._add(head[1], text[head.end() : following.start() if following else None])

    def reached_from(self, cited: Iterable[str]) -> set[str]:
        """The keys of the entries that these lead to."""
        reached: set[str] = set()
        waiting = list(cited)
        while waiting:
            new = set(self._targets.get(waiting.pop(), ())) - reached
            reached |= new
            waiting += new
        return reached

    def _add(self, key: str, fields: str) -> None:
        self.keys.add(key.casefold())
        for link in _LINK.finditer(fields):
            names = (link["named"] or link["cited"] or "").casefold().replace(",", " ").split()
            if link["ids"]:
                self.aliases.update(dict.fromkeys(names, key))
            else:
                self._targets.setdefault(key.casefold(), []).extend(names)
