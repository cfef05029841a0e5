"""Citation contexts in the native format. docs/corpora.md describes it."""

from collections.abc import Iterator
from pathlib import Path

from citewalk.core import limits
from citewalk.core.progress import Progress, no_progress
from citewalk.ingest.build.records import CONTEXT_SCHEMA, Batch
from citewalk.ingest.files import line_blocks
from citewalk.ingest.json_lines import read_json_lines

_COLUMNS = {
    "citing": "trim(as_text(citing))",
    "cited": "trim(as_text(cited))",
    "text": 'as_text("text")',
    "start": 'try_cast(as_text("start") AS INTEGER)',
    "end": 'try_cast(as_text("end") AS INTEGER)',
    "sentence": 'IF(sentence IS NULL, [0, length(as_text("text"))::INTEGER], '
    "try_cast(sentence AS INTEGER[]))",
    "markers": "IF(markers IS NULL, []::INTEGER[][], try_cast(markers AS INTEGER[][]))",
}


def _is_span(span: str) -> str:
    ordered = f"{span}[1] >= 0 AND {span}[2] BETWEEN {span}[1] AND length(parsed_text)"
    return f"len({span}) = 2 AND {ordered}"


_CHECKS = {
    **{
        f"""NOT is_text("{name}") OR coalesce(parsed_{name}, '') = ''""": f"""'no "{name}"'"""
        for name in ("citing", "cited", "text")
    },
    f"length(parsed_text) > {limits.CONTEXT_CHARACTERS}": (
        f"'the text is longer than {limits.CONTEXT_CHARACTERS} characters'"
    ),
    f"({_is_span('[parsed_start, parsed_end]')}) IS NOT TRUE": (
        """'"start" and "end" must be the marker''s offsets in "text", in code points'"""
    ),
    f"({_is_span('parsed_sentence')} AND parsed_start BETWEEN parsed_sentence[1] "
    "AND parsed_sentence[2]) IS NOT TRUE": """'"sentence" must be a span around the marker'""",
    f"parsed_markers IS NULL OR len(parsed_markers) > length(parsed_text) OR "
    f"len(list_filter(parsed_markers, lambda it: ({_is_span('it')}) IS NOT TRUE)) > 0": (
        """'"markers" must be a list of [start, end] in "text"'"""
    ),
}


def read_contexts(path: Path, progress: Progress = no_progress) -> Iterator[Batch]:
    blocks = read_json_lines(
        path,
        line_blocks(path, progress),
        fields=CONTEXT_SCHEMA.remove(CONTEXT_SCHEMA.get_field_index("line")),
        synonyms={},
        columns=_COLUMNS,
        checks=_CHECKS,
        warnings={},
    )
    return (
        Batch(str(path), broken=broken, contexts=contexts, line_counts=line_counts)
        for contexts, broken, _, line_counts in blocks
    )
