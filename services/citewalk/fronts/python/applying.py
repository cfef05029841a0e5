"""Chooses papers for the gaps of a draft on the disk, and saves the result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from msgspec import structs

from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import check_range, parse, plain
from citewalk.documents.applying import Applied, apply_citations
from citewalk.documents.applying.diff import draft_diff
from citewalk.documents.applying.draft import Draft
from citewalk.documents.applying.layout import is_named_absolutely
from citewalk.documents.applying.reading import as_it_would_read, check_unchanged, read_draft
from citewalk.documents.applying.saving import save_copy, save_in_place
from citewalk.documents.manuscripts import Manuscript
from citewalk.fronts.python.applied import AppliedCitations, AppliedGap
from citewalk.operations.cite_request import cite_request
from citewalk.operations.messages.catalog import Export
from citewalk.operations.messages.cite import Citations, Suggestions
from citewalk.operations.messages.recommend import Paper
from citewalk.operations.table import CITE, EXPORT, Operation, Request, Result
from citewalk.text.decoding import decode, replace_surrogates

WORD_CANDIDATES = 3


class Call(Protocol):
    def __call__(
        self, operation: Operation[Request, Result], request: Request | Mapping[str, Any], /
    ) -> Result: ...


class Choice(NamedTuple):
    """The papers for a gap, or why it has none."""

    papers: Sequence[Paper] = ()
    reason: str = ""
    is_unsure: bool = False
    """Whether a lower least confidence would fill it."""


def apply_to_file(
    path: Path,
    fields: Mapping[str, Any],
    call: Call,
    *,
    output: Path | None,
    in_place: bool,
    min_confidence: float,
    chosen: Sequence[Sequence[Paper]] | None,
) -> AppliedCitations:
    """`Recommender.apply`."""
    if output is not None and in_place:
        raise InvalidInputError("Give `output` or `in_place`, not both.")
    draft = read_draft(path, fields["bibliographies"])
    if draft.syntax == "word" and output is None and not in_place:
        raise InvalidInputError("A Word document has no diff. Give `output` for its copy.")
    applying = Applying(draft, fields, call)
    if chosen is None:
        return applying.save(applying.choose(min_confidence), output, in_place)
    papers = parse(plain([list(it) for it in chosen]), list[list[Paper]])
    return applying.save([Choice(it, "none was chosen") for it in papers], output, in_place)


class Applying:
    """One draft's suggestions. `fields` are those of the request for them."""

    def __init__(self, draft: Draft, fields: Mapping[str, Any], call: Call) -> None:
        self.draft, self._call = draft, call
        others = [it for it in fields.get("bibliographies", ()) if Path(it.name) not in draft.given]
        self._given = [it for it in fields.get("bibliographies", ()) if it not in others]
        self._fields = {**fields, "bibliographies": others}
        self.answer = self._suggest(draft.manuscript)
        self.diff = b""
        """After `save` with nowhere to write, the changes in their files' own encodings."""

    def more(self, gap: int, k: int) -> Suggestions:
        """A longer list for one gap."""
        request = cite_request(self._with_given(self.draft.manuscript), self._fields)
        one = structs.replace(request, k=k, placeholders=[request.placeholders[gap]])
        return self._call(CITE, one).placeholders[0]

    def choose(self, min_confidence: float) -> list[Choice]:
        """Each gap's likeliest paper, if it is likely enough.

        New citations change the confidences at the other gaps. So the result is read and ranked
        again until no more are filled, and a second run then has nothing to do.
        """
        check_range("The least confidence", min_confidence, 0, 1)
        choices = [_likeliest(it, min_confidence) for it in self.answer.placeholders]
        latest = range(len(choices)) if self.draft.syntax != "word" else []
        while any(choices[it].papers for it in latest):
            applied = self._applied(choices)
            left = [number for number, it in enumerate(applied.gaps) if not it.keys]
            if not left or len(left) >= len(latest):
                break
            manuscript = as_it_would_read(self.draft, applied.files)
            if len(manuscript.gaps) != len(left):
                break
            for number, place in zip(left, self._suggest(manuscript).placeholders, strict=True):
                choices[number] = _likeliest(place, min_confidence)
            latest = left
        return choices

    def save(
        self, choices: Sequence[Choice], output: Path | None, in_place: bool
    ) -> AppliedCitations:
        """Writes to a folder or in place, or with neither gives the diff."""
        draft, applied = self.draft, self._applied(choices)
        notices, files, backups = [*self.answer.notices, *applied.notices], [], []
        if in_place:
            files, backups = list(applied.files), save_in_place(draft, applied.files)
        elif output is not None:
            copies = save_copy(draft, applied.files, output)
            files = [copies[it] for it in applied.files]
            notices += [
                f"The draft names {it} by its absolute path, so the copy does not use {copies[it]}."
                for it in applied.files
                if is_named_absolutely(draft, it)
            ]
        else:
            check_unchanged(draft)
            self.diff = draft_diff(draft, applied.files, notices)
        gaps = []
        for gap, choice, (keys, problem) in zip(
            draft.manuscript.gaps, choices, applied.gaps, strict=True
        ):
            gaps.append(
                AppliedGap(
                    file=_named(draft.file_of(gap.span)),
                    line=gap.span.line,
                    context=gap.context,
                    keys=list(keys.values()),
                    papers=[it for it in choice.papers if it.id in keys],
                    reason="" if keys else problem or choice.reason,
                )
            )
        return AppliedCitations(
            gaps=gaps,
            added=applied.added,
            files=list(map(_named, files)),
            backups=list(map(_named, backups)),
            diff=decode(self.diff),
            notices=list(map(replace_surrogates, notices)),
        )

    def _with_given(self, manuscript: Manuscript) -> Manuscript:
        return replace(manuscript, bibliographies=[*manuscript.bibliographies, *self._given])

    def _suggest(self, manuscript: Manuscript) -> Citations:
        request = cite_request(self._with_given(manuscript), self._fields)
        try:
            return self._call(CITE, request)
        except InvalidInputError:
            from citewalk.operations.cite import NO_WORDS, has_words

            # The gaps that are left may all lack words, which is no reason to fail.
            if not request.placeholders or any(map(has_words, request.placeholders)):
                raise
            places = [Suggestions(notices=[NO_WORDS]) for _ in request.placeholders]
            return Citations(method=request.method, snapshot="", placeholders=places)

    def _applied(self, choices: Sequence[Choice]) -> Applied:
        def export(papers: list[str], format: str, own: list[Bibliography]) -> Export:
            return self._call(EXPORT, {"papers": papers, "format": format, "bibliographies": own})

        chosen = [[paper.id for paper in it.papers] for it in choices]
        candidates = [
            [paper.id for paper in it.papers if not paper.retracted][:WORD_CANDIDATES]
            for it in self.answer.placeholders
        ]
        return apply_citations(self.draft, chosen, export, candidates)


def _likeliest(place: Suggestions, least: float) -> Choice:
    if not place.papers:
        return Choice(reason=" ".join(place.notices) or "no paper matches")
    best = max(place.papers, key=lambda it: it.confidence or 0)
    if best.retracted:
        return Choice(reason=f"the likeliest paper, {best.id}, is retracted")
    if (best.confidence or 0) >= least:
        return Choice([best])
    if best.confidence is None:
        return Choice(reason="the method gives no confidence", is_unsure=True)
    rounded_down = int(best.confidence * 100) / 100
    return Choice(
        reason=f"the best confidence is {rounded_down:.2f}, below {least:g}", is_unsure=True
    )


def _named(file: Path) -> str:
    return replace_surrogates(str(file))
