"""Audits an uploaded draft, and lays the findings out for the page."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, field, structs

from citewalk.core import limits
from citewalk.core.entry import Bibliography, Entry
from citewalk.fronts import audit_report
from citewalk.fronts.web.editor import EditorLines
from citewalk.fronts.web.uploads import UploadedDraft, Uploads, read_uploads
from citewalk.operations.audit_request import audit_request
from citewalk.operations.messages.audit import Audit, AuditRequest, Finding
from citewalk.operations.table import AUDIT
from citewalk.server.gateway.routing import Workers, ask

if TYPE_CHECKING:
    from citewalk.fronts.web.harvests import Harvests


class DraftAuditRequest(Uploads, kw_only=True, forbid_unknown_fields=True):
    checks: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    harvest: str = ""
    """One whose record tells which references OpenAlex lacks."""


class ShownFinding(Struct):
    finding: Finding
    name: str
    place: str
    editor_line: int | None


class ShownSection(Struct):
    kind: str
    heading: str
    shared: str
    findings: list[ShownFinding]
    can_fetch: bool
    """Whether these are references that OpenAlex has not been asked for."""


class DraftAudit(Struct, kw_only=True):
    name: str
    format: str
    summary: str
    sections: list[ShownSection]
    notices: list[str]
    references: list[Entry]
    """Those that the draft prints, for a harvest."""
    report: str
    """As one HTML page."""


async def audit(
    harvests: "Harvests | None", workers: Workers, asked: DraftAuditRequest
) -> DraftAudit:
    draft, request, printed = await asyncio.to_thread(_read, asked)
    if harvests and asked.harvest:
        absent = await harvests.not_on_openalex(asked.harvest, printed)
        request = structs.replace(request, not_on_openalex=absent)
    found = await ask(workers, AUDIT, request, limits.DEFAULT_DEADLINE_SECONDS)
    found = structs.replace(found, notices=draft.notices + found.notices)
    return await asyncio.to_thread(_shown, draft, request, printed, found)


def _read(asked: DraftAuditRequest) -> tuple[UploadedDraft, AuditRequest, dict[int, Entry]]:
    from citewalk.operations.audit.references import printed_entries

    draft = read_uploads(asked, is_audit=True)
    given = [Bibliography(name=name, content=it) for name, it in draft.bibliographies.items()]
    fields = {"checks": asked.checks, "exclude": asked.exclude}
    request = audit_request(draft.manuscript, given, fields, draft.name)
    return draft, request, printed_entries(request)


def _shown(
    draft: UploadedDraft, request: AuditRequest, printed: dict[int, Entry], found: Audit
) -> DraftAudit:
    lines = EditorLines(draft.manuscript)
    absent = {(printed[it].key, printed[it].line) for it in request.not_on_openalex}

    def shown(it: Finding) -> ShownFinding:
        line = it.line if it.file in draft.bibliographies else lines.of_place(it.line)
        return ShownFinding(it, audit_report.name(it), audit_report.place(it), line)

    sections = [
        ShownSection(
            kind,
            heading,
            shared,
            [shown(it) for it in findings],
            can_fetch=kind == "unmatched"
            and any((it.key, it.line) not in absent for it in findings),
        )
        for kind, heading, findings, shared in audit_report.sections(found)
    ]
    name = draft.name if draft.content else next(iter(draft.bibliographies), draft.name)
    return DraftAudit(
        name=Path(name).name,
        format=draft.manuscript.format,
        summary=audit_report.summary(found),
        sections=sections,
        notices=found.notices,
        references=list(printed.values()),
        report=audit_report.as_html(found, name),
    )
