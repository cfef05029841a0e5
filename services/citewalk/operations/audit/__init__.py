"""Audits a manuscript or a bibliography. Each module here looks for some kinds of finding."""

from citewalk._native import Deadline
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.snapshot import Snapshot
from citewalk.documents.bibliography.problems import problem_notices
from citewalk.operations.audit import gaps, keys, missing, prose, records
from citewalk.operations.audit.references import references_of
from citewalk.operations.messages.audit import KINDS, Audit, AuditRequest
from citewalk.operations.resolve import read_all


def audit(snapshot: Snapshot, request: AuditRequest, deadline: Deadline) -> Audit:
    bibliographies = read_all(request.bibliographies)
    notices = snapshot.notices + problem_notices(bibliographies) + gaps.notices(request)
    with blaming_damage(snapshot):
        references = references_of(snapshot, request, bibliographies, deadline)
        found = [
            *records.findings(snapshot, request, references),
            *keys.findings(snapshot, request, references),
            *gaps.findings(request),
        ]
        if request.wants("missing") and request.k:
            papers, why_none = missing.findings(snapshot, request, references, deadline)
            found, notices = found + papers, notices + why_none
        if request.wants("misfit") or request.wants("uncited"):
            in_prose, left_out = prose.findings(snapshot, request, references, deadline)
            found, notices = found + in_prose, notices + left_out
    order = list(KINDS)
    checked = [it for it in references if it.is_checked]
    return Audit(
        snapshot=snapshot.id,
        findings=sorted(
            (it for it in found if request.wants(it.kind)), key=lambda it: order.index(it.kind)
        ),
        references=len(checked),
        matched=sum(it.paper is not None for it in checked),
        notices=notices,
    )
