"""Papers of the corpus as a bibliography."""

from citewalk import _native
from citewalk.api.catalog import Export, ExportRequest
from citewalk.bibliography.export import citation_key, export
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.engine.describe import as_entries


def export_papers(snapshot: Snapshot, request: ExportRequest, deadline: _native.Deadline) -> Export:
    with blaming_damage(snapshot):
        entries = as_entries(snapshot, require_papers(snapshot, request.papers, "These papers are"))
    deadline.check()
    distinct = list({entry.id: entry for entry in entries}.values())
    return Export(text=export(distinct, request.format), keys=list(map(citation_key, entries)))
