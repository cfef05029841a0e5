"""Checks a draft's sentences: citations that fit them badly, and claims that want one."""

from collections.abc import Iterator, Sequence

from citewalk._native import Deadline
from citewalk.corpus.arrays import numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.methods.prose.checks import bundled, misfits, uncited_claims
from citewalk.methods.prose.claim_features import attributing_words
from citewalk.methods.prose.fit_features import Fit
from citewalk.methods.prose.sentences import Marker, Sentence, sentences_of
from citewalk.operations.audit.alternatives import alternatives, gap_in
from citewalk.operations.audit.references import Reference, papers_of
from citewalk.operations.messages.audit import AuditRequest, Finding
from citewalk.operations.messages.cite import Placeholder
from citewalk.operations.messages.recommend import Paper

MOST_SENTENCES = 10_000
MOST_CITATIONS = 2_000
MOST_FINDINGS = 50
"""Of each kind. Each costs a ranking, for the papers that it suggests."""
PAPERS_SHOWN = 3
TOO_LONG = (
    f"Only the draft's first {MOST_SENTENCES:,} sentences or {MOST_CITATIONS:,} citations were "
    "checked for citations that fit badly or are lacking. Audit it a chapter at a time."
)
NO_PROSE = "There is no prose in which to look for citations that fit badly or are lacking."
NO_MARKERS = (
    "No citation was found in the prose, so any sentence that cites in a way that was not "
    "recognised is taken to have none."
)


def findings(
    snapshot: Snapshot, request: AuditRequest, references: Sequence[Reference], deadline: Deadline
) -> tuple[list[Finding], list[str]]:
    """The findings in reading order, and notices of what was left out."""
    if not request.paragraphs:
        return [], [NO_PROSE] * bool({*request.checks} & {"misfit", "uncited"})
    draft = _Draft(snapshot, request, references, deadline)
    found = draft.misfits() if request.wants("misfit") else []
    return found + (draft.uncited() if request.wants("uncited") else []), draft.notices


class _Draft:
    def __init__(
        self,
        snapshot: Snapshot,
        request: AuditRequest,
        references: Sequence[Reference],
        deadline: Deadline,
    ) -> None:
        self._view, self._request, self._deadline = View.present(snapshot), request, deadline
        self._references, self.notices = references, list[str]()
        self._papers = {
            place: _best_known_version(snapshot, it.paper)
            for place, it in enumerate(references)
            if it.paper is not None
        }
        self._sentences = list(self._first_sentences())

    def misfits(self) -> list[Finding]:
        """Only the surest, unless the request names this check."""
        model = bundled()["misfit"]
        model = model if "misfit" in self._request.checks else model.strict()
        found = misfits(self._view, self._sentences, model, self._deadline)
        ranked = sorted(found, key=lambda it: -it[0])
        self._note_if_cut(len(ranked), "citations that fit badly")
        kept = sorted(ranked[:MOST_FINDINGS], key=lambda it: (it[1], it[2].marker.offset))
        papers = self._suggested([gap_in(self._sentences, at, it.marker) for _, at, it in kept])
        return list(map(self._misfit, (it for _, _, it in kept), papers))

    def uncited(self) -> list[Finding]:
        found = uncited_claims(self._view, self._sentences, bundled()["uncited"], self._deadline)
        ranked = [place for _, place in sorted(found, reverse=True)]
        self._note_if_cut(len(ranked), "claims without a citation")
        if ranked and self._references and not any(it.markers for it in self._sentences):
            self.notices.append(NO_MARKERS)
        kept = sorted(ranked[:MOST_FINDINGS])
        papers = self._suggested([gap_in(self._sentences, place) for place in kept])
        return list(map(self._uncited, (self._sentences[place] for place in kept), papers))

    def _suggested(self, gaps: list[Placeholder]) -> list[list[Paper]]:
        snapshot = self._view.snapshot
        return alternatives(snapshot, self._request, self._references, gaps, self._deadline)

    def _first_sentences(self) -> Iterator[Sentence]:
        sentences = citations = 0
        for number, paragraph in enumerate(self._request.paragraphs):
            self._deadline.check()
            markers = [Marker(it.offset, self._cited(it.entries)) for it in paragraph.markers]
            for it in sentences_of(paragraph.text, markers, number, paragraph.heading):
                sentences += 1
                citations += sum(len(marker.papers) or 1 for marker in it.markers)
                if sentences > MOST_SENTENCES or citations > MOST_CITATIONS:
                    self.notices.append(TOO_LONG)
                    return
                yield it

    def _cited(self, entries: Sequence[int]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(self._papers[it] for it in entries if it in self._papers))

    def _note_if_cut(self, count: int, what: str) -> None:
        if count > MOST_FINDINGS:
            self.notices.append(f"Of {count:,} {what}, the {MOST_FINDINGS} likeliest are shown.")

    def _misfit(self, fit: Fit, suggested: list[Paper]) -> Finding:
        paragraph = self._request.paragraphs[fit.sentence.paragraph]
        marker, reference = next(
            (it, self._references[entry])
            for it in paragraph.markers
            if it.offset == fit.marker.offset
            for entry in it.entries
            if self._papers.get(entry) == fit.paper
        )
        snapshot = self._view.snapshot
        [cited] = papers_of(snapshot, [fit.paper])
        there = snapshot.ids.take(snapshot.with_versions(numbers(fit.marker.papers)))
        others = (it for it in suggested if it.id not in there)
        better = sorted(others, key=lambda it: it.draft_key is None)[:1]
        has_sentences = len(self._view.text.contexts_citing(fit.paper)) > 0
        source = "how other papers cite it" if has_sentences else "its title and abstract"
        evidence = f"It cites {_quoted(cited)}, but has little in common with {source}."
        if fit.features["draft.uses"]:
            evidence += " Elsewhere you cite that paper for something else."
        remedy = "Check that this is the paper that you meant."
        if better:
            remedy += f" {_named(better[0])} fits better."
        return Finding(
            kind="misfit",
            key=reference.entry.key,
            file=paragraph.file,
            line=marker.line or paragraph.line,
            subject=fit.sentence.text,
            evidence=evidence,
            remedy=remedy,
            papers=[cited, *better],
        )

    def _uncited(self, sentence: Sentence, papers: list[Paper]) -> Finding:
        paragraph = self._request.paragraphs[sentence.paragraph]
        words = attributing_words(sentence)
        reason = f"says \u201c{words}\u201d" if words else "is worded like sentences that cite"
        remedy = "Cite its source, unless it is common knowledge or your own result."
        return Finding(
            kind="uncited",
            file=paragraph.file,
            line=paragraph.line,
            subject=sentence.text,
            evidence=f"It {reason}, but cites nothing.",
            remedy=f"{remedy} {_named(papers[0])} is the likeliest." if papers else remedy,
            papers=papers[:PAPERS_SHOWN],
        )


def _best_known_version(snapshot: Snapshot, paper: int) -> int:
    """A preprint may have the abstract or the citing sentences that its journal's record lacks."""
    versions = snapshot.with_versions(numbers([paper]))
    return int(versions[snapshot.text.search.lengths[versions].argmax()])


def _quoted(paper: Paper) -> str:
    return f"\u201c{paper.title or paper.id}\u201d"


def _named(paper: Paper) -> str:
    if paper.draft_key is None:
        return _quoted(paper)
    return f"Your reference {paper.draft_key}".rstrip() + f", {_quoted(paper)},"
