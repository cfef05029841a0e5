"""Counts the lines that an import accepts and rejects, to tell when most input is broken."""

import re
from collections import Counter
from dataclasses import dataclass, field

_CAUSES_KEPT = 1000


@dataclass
class LineCounts:
    """Accepted and rejected lines by file. An array's item or an article counts as a line."""

    accepted: Counter[str] = field(default_factory=Counter)
    """It includes the papers that filters leave out."""
    rejected: Counter[str] = field(default_factory=Counter)
    with_papers: set[str] = field(default_factory=set)
    """The files that describe papers, as against those with only citations or the like."""
    causes: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def reject(self, file: str, line: int, cause: str, lines: int = 1) -> None:
        self.rejected[file] += lines
        # Causes that differ only in a position or a count are one.
        self._add_cause(re.sub(r"\d+", "", cause), lines, f"{file} line {line}: {cause}")

    def add(self, other: "LineCounts") -> None:
        self.accepted.update(other.accepted)
        self.rejected.update(other.rejected)
        self.with_papers |= other.with_papers
        for cause, lines in other.causes.items():
            self._add_cause(cause, lines, other.examples[cause])

    def _add_cause(self, cause: str, lines: int, example: str) -> None:
        self.causes[cause] += lines
        self.examples.setdefault(cause, example)
        if len(self.causes) > 2 * _CAUSES_KEPT:
            self.causes = Counter(dict(self.causes.most_common(_CAUSES_KEPT)))
            self.examples = {kept: self.examples[kept] for kept in self.causes}

    def mostly_rejected(self) -> str | None:
        """How many lines were rejected, if that is most of all or most of the papers'.

        Papers are judged apart, since good citations can outnumber them many times over.
        """
        without_papers = {file for file, lines in self.accepted.items() if lines} - self.with_papers
        for ignored, of_what in ((set(), "lines"), (without_papers, "lines of papers")):
            accepted, rejected = (
                sum(lines for file, lines in counts.items() if file not in ignored)
                for counts in (self.accepted, self.rejected)
            )
            if rejected > accepted:
                return f"{rejected:,} of {accepted + rejected:,} {of_what}"
        return None

    def commonest_cause(self) -> str:
        [(cause, lines)] = self.causes.most_common(1)
        return f"The commonest cause, in {lines:,} of them, is as in {self.examples[cause]:.500}"
