"""Reads screening decisions: whether a review includes or excludes each paper of a table."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal

Decision = Literal["included", "excluded", "maybe", "undecided"]
"""`maybe` also stands for reviewers who disagree, and for a value that is not understood."""

# The spellings of true and false are those of Excel in its commoner languages.
_VALUES: dict[Decision, str] = {
    "undecided": r"(?:|-+|-1(?:[.,]0+)?|#?n/?a|nan|null|none)$|(?:undecided|unscreened|unseen"
    r"|unlabell?ed|unclassified|pending|todo|tbd|awaiting"
    r"|not (?:yet|seen|screened|decided|reviewed))\b",
    "maybe": r"\?|(?:maybe|unsure|unclear|uncertain|conflict|perhaps|possibly|not sure)\b",
    "excluded": r"(?:0(?:[.,]0+)?(?:e\+?0+|%)?|[nfe✗✘❌☐])$|(?:no|not|non|nein|nee|não"
    r"|false|falsch|faux|falso|onwaar|ex|excl|exclu\w+|irrelevant|ineligible|reject\w*|out|drop\w*"
    r"|discard\w*|remove\w*|duplicated?|wrong|off topic|unchecked)\b",
    "included": r"(?:1(?:[.,]0+)?(?:e\+?0+)?|[ytix✓✔✅☑])$|(?:yes|ja|oui|s[ií]|sim|true|wahr|vrai"
    r"|verdadero|verdadeiro|vero|waar|in|incl|inclu\w+|relevant|eligible|accept\w*|keep|checked)\b",
}
_VALUE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _VALUES.items()))
# These mean the same under any heading, whereas "no" and "0" do not.
_EXPLICIT = re.compile(r"(?:not )?(?:(?:in|ex)clu(?:de|ded|sion)|(?:ir)?relevant)\b", re.IGNORECASE)
_OPPOSITE: dict[Decision, Decision] = {"included": "excluded", "excluded": "included"}

# The headings that mean a decision for certain. An earlier one overrules a later one.
_CERTAIN = """finalincluded finaldecision asreviewlabel labelincluded includedlabel included include
    decision excluded exclude relevant irrelevant"""
_SUBJECT = re.compile(
    r"(?:in|ex)clu(?:de|ded|sion)|(?:ir)?relevan(?:t|ce)|eligib(?:le|ility)|decision|verdict"
    r"|screening|label|keep|selected|accept(?:ed)?|vote"
)
_QUALIFIER = re.compile(
    r"final|full|text|fulltext|ft|title|abstract|ta|tiab|stage|round|reviewer|review|screen(?:er)?"
    r"|status|result|flag|study|paper|consensus|in|is|to|or|for|at|after|the|yes|no|maybe|\w"
)
_STATUS = re.compile(r"status|state|selection|outcome")
_NOT_ACCEPTED = frozenset({"rejected", "duplicated", "duplicate", "unclassified"})
_NOTES = re.compile(r"notes?|extra|(?:manual)?tags|keywords|rayyaninclusion")
_REASON = re.compile(r"exclusionreasons?|reasons?(?:for|of)exclusion")
NOTE_MARK = re.compile(
    r"RAYYAN-INCLUSION:(?P<rayyan>[^|\n]{0,2000})|(?P<covidence>Exclusion reason:)"
    r"|ASReview\\?_(?P<asreview>relevant|irrelevant|not\\?_seen)"
)
"""What Rayyan, Covidence and ASReview write in a record's notes."""


def decision_of(value: str) -> Decision | None:
    """What a cell such as `0`, `FALSE` or `Exclude: wrong outcome` says, or None if unknown."""
    plain = unicodedata.normalize("NFKC", value[:100]).casefold().replace("\u2212", "-")
    found = _VALUE.match(re.sub(r"(?<=[a-z])[_-]", " ", plain).strip(" \t\n'\"\ufe0f"))
    return next((name for name in _VALUES if found and found[name] is not None), None)


def named_decision(name: str) -> Decision | None:
    """The decision that a name such as `Excluded studies` spells out, if it does."""
    return decision_of(name) if _EXPLICIT.match(name.strip()) else None


def decision_in_note(note: str) -> Decision:
    votes: list[Decision | None] = []
    for mark in NOTE_MARK.finditer(note):
        words = re.findall(r"Included|Excluded|Maybe|(?<==>)(?:true|false)", mark["rayyan"] or "")
        votes += map(decision_of, [*words, (mark["asreview"] or "").replace("\\", "")])
        votes += ["excluded"] if mark["covidence"] else []
    return _agreed(votes)


def decisions_in(
    header: Sequence[str], rows: Sequence[Sequence[str]], skipped: Iterable[int] = ()
) -> list[tuple[Decision, str]] | None:
    """Each row's decision with its column's name, or None if no column holds decisions.

    A later stage of screening overrules an earlier one. Columns of equal rank are votes.
    `skipped` are the columns known to hold something else.
    """
    filled: dict[int, dict[int, str]] = {}
    for number, cells in enumerate(rows):
        for index, cell in enumerate(cells[: len(header)]):
            if cell.strip():
                filled.setdefault(index, {})[number] = cell.strip()
    votes: dict[int, list[tuple[int, Decision, str]]] = {}
    for index in sorted(filled.keys() - set(skipped)):
        name = " ".join(header[index][:100].split())
        for number, decision in _column(name, filled[index]).items():
            if decision != "undecided":
                votes.setdefault(number, []).append((_rank(name), decision, name))
    if not votes:
        return None
    any_name = min((rank, name) for row in votes.values() for rank, _, name in row)[1]
    return [_of_row(votes.get(number, []), any_name) for number in range(len(rows))]


def _of_row(votes: list[tuple[int, Decision, str]], otherwise: str) -> tuple[Decision, str]:
    if not votes:
        return "undecided", otherwise
    best, _, name = min(votes)
    return _agreed(decision for rank, decision, _ in votes if rank == best), name


def _agreed(votes: Iterable[Decision | None]) -> Decision:
    cast = {vote for vote in votes if vote and vote != "undecided"}
    return "maybe" if len(cast) > 1 else next(iter(cast), "undecided")


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _rank(name: str) -> int:
    letters, certain = _letters(name), _CERTAIN.split()
    if re.search("final|consensus", letters):
        return -2
    if re.search(r"fulltext|^ft|ft$", letters):
        return -1
    if letters in certain:
        return certain.index(letters)
    return len(certain) + bool(_NOTES.fullmatch(letters) or _REASON.fullmatch(letters))


def _column(name: str, cells: dict[int, str]) -> dict[int, Decision]:
    """The decisions in a column's filled cells, by row. Empty if it holds something else."""
    letters = _letters(name)
    if _NOTES.fullmatch(letters):
        label = "RAYYAN-INCLUSION:" if letters == "rayyaninclusion" else ""
        return {row: decision_in_note(label + cell) for row, cell in cells.items()}
    if _REASON.fullmatch(letters):
        no_reason = ("undecided", "included")
        return {row: "excluded" for row, it in cells.items() if decision_of(it) not in no_reason}
    is_named = _names_a_decision(name) or _is_review_status(letters, cells.values())
    if not is_named and not any(map(_EXPLICIT.match, cells.values())):
        return {}
    found = {row: decision_of(cell) for row, cell in cells.items()}
    # A "label" may number clusters, and "relevance" may be a score.
    known = sum(decision is not None for decision in found.values())
    has_scores = any(not found[row] and cell[0].isdigit() for row, cell in cells.items())
    if not known or (letters not in _CERTAIN.split() and (has_scores or known < 0.8 * len(found))):
        return {}
    if re.search("exclu|irrelevant", letters) and "inclu" not in letters:
        return {row: _under_excluded(cells[row], it) for row, it in found.items()}
    return {row: decision or "maybe" for row, decision in found.items()}


def _is_review_status(heading: str, cells: Iterable[str]) -> bool:
    """As in Parsifal and StArt. A list of one's own papers also has "Published" or "Submitted"."""
    if not _STATUS.search(heading):
        return False
    values = {cell.lower() for cell in cells}
    others = (it for it in values - _NOT_ACCEPTED if it != "accepted")
    is_known = all(decision_of(it) in ("maybe", "undecided") for it in others)
    return is_known and bool(values & _NOT_ACCEPTED)


def _under_excluded(cell: str, decision: Decision | None) -> Decision:
    """In a column named "excluded", a yes or a reason excludes, and a no includes."""
    if decision is None or re.match("wrong|duplicate|not |off", cell, re.IGNORECASE):
        return "excluded"
    return decision if _EXPLICIT.match(cell) else _OPPOSITE.get(decision, decision)


def _names_a_decision(name: str) -> bool:
    """True of "Include? (Y/N)" and "decision_anna", but not of "Control group included"."""
    spaced = re.sub(r"\([^()]*\)|(?<=[a-z])(?=[A-Z])", " ", name)
    words = re.findall(r"[^\W\d_]+", spaced.lower())
    others = [it for it in words if not (_SUBJECT.fullmatch(it) or _QUALIFIER.fullmatch(it))]
    allowed = 1 if {"include", "exclude", "decision", "vote"} & set(words) else 0
    is_described = any(map(_SUBJECT.fullmatch, words)) and len(others) <= allowed
    return is_described or _letters(name) in _CERTAIN.split()
