"""Finds papers that a referee would expect, and newer ones than any that the draft cites."""

from collections.abc import Sequence

from citewalk._native import Deadline
from citewalk.corpus.arrays import numbers
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.documents.bibliography.titles import Similarity, Title, title_similarity
from citewalk.methods.query import MOST_ABOUT_CHARACTERS, WorkText
from citewalk.operations.about import read_about
from citewalk.operations.audit.placing import Paragraphs
from citewalk.operations.audit.references import Reference
from citewalk.operations.messages.audit import AuditRequest, Finding
from citewalk.operations.messages.recommend import Paper, RecommendRequest
from citewalk.operations.recommend import recommend
from citewalk.operations.results.text_fit import poor_fit_notice

LEAST_ABSTRACT_WORDS = 20
LEAST_MATCHED_SHARE = 0.1
"""With fewer of its references, the corpus is of another field."""
SPARE = 10
"""Some of the best are passed over, such as the draft's own record."""
REASONS_SHOWN = 3
OTHER_FIELD = "The corpus has too little on this subject to say which papers are missing."


def findings(
    snapshot: Snapshot, request: AuditRequest, references: Sequence[Reference], deadline: Deadline
) -> tuple[list[Finding], list[str]]:
    """The findings, or a notice of why there can be none."""
    checked = [it for it in references if it.outcome]
    seeds = numbers({it.paper for it in checked if it.paper is not None})
    text, view = _about(request), View.present(snapshot)
    if len(seeds) < LEAST_MATCHED_SHARE * len(checked) or (
        not len(seeds)
        and (not read_about(snapshot, text) or poor_fit_notice(view, WorkText.of(text)))
    ):
        return [], [OTHER_FIELD]
    # The author may mean one of an ambiguous entry's candidates.
    similar = numbers({paper for it in checked if it.outcome for paper in it.outcome.papers})
    known = {*snapshot.ids.take(snapshot.with_versions(similar))}

    def best(count: int, min_year: int | None = None) -> list[Paper]:
        asked = RecommendRequest(
            seeds=snapshot.ids.take(seeds),
            draft=text,
            k=count + SPARE,
            min_year=min_year,
            exclude=request.exclude,
            exclude_bibliographies=request.exclude_bibliographies,
        )
        papers = recommend(snapshot, asked, deadline).lists[0].papers
        return [it for it in papers if it.id not in known and _is_citable(it, request.title)]

    expected = best(request.k)[: request.k]
    known |= {it.id for it in expected}
    years = [it.entry.year or 0 for it in checked] + snapshot.years[seeds].tolist()
    latest = max(years, default=0)
    new = [it for it in best(request.k, latest + 1) if it.cites] if 0 < latest < 9999 else []
    paragraphs = Paragraphs(view, request.paragraphs)
    newer = f"It is newer than your latest reference, of {latest}. "
    return [
        _finding(snapshot, paragraphs, paper, newer * (0 < latest < (paper.year or 0)))
        for paper in (*expected, *new[: (request.k + 1) // 2])
    ], []


def _about(request: AuditRequest) -> str:
    prose = [request.abstract]
    if len(request.abstract.split()) < LEAST_ABSTRACT_WORDS:
        prose += [it.text for it in request.paragraphs]
    title = request.title and request.title.rstrip(".") + "."
    return " ".join([title, *prose]).strip()[:MOST_ABOUT_CHARACTERS]


def _is_citable(paper: Paper, own_title: str) -> bool:
    is_own = title_similarity(Title(paper.title), Title(own_title)) >= Similarity.TYPO
    return not (is_own or paper.retracted or paper.type == "erratum")


def _finding(snapshot: Snapshot, paragraphs: Paragraphs, paper: Paper, remark: str) -> Finding:
    reasons = "; ".join(paper.reasons[:REASONS_SHOWN])
    evidence = remark + (f"{reasons[0].upper()}{reasons[1:]}." if reasons else "")
    paragraph = paragraphs.best_for(int(require_papers(snapshot, [paper.id], "It is")[0]))
    remedy = "Read it, and cite it if it bears on your work."
    if paragraph:
        start = " ".join(paragraph.text.split()[:8]).rstrip(".,;:")
        remedy = f"Read it. It fits best in the paragraph that starts \u201c{start}\u2026\u201d."
    return Finding(
        kind="missing",
        file=paragraph.file if paragraph else "",
        line=paragraph.line if paragraph else None,
        subject=paper.title,
        evidence=evidence.strip(),
        remedy=remedy,
        papers=[paper],
    )
