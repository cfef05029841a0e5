"""Writes the citation contexts, and cuts each into its texts."""

from citewalk.ingest.build.writer import SnapshotWriter

_ORDER = 'ORDER BY cited, citing, text, start, "end", sentence, markers'
_IN_ORDER = f"FROM contexts {_ORDER}"

# Blanks of the same length keep the other offsets true.
_MASKED = """list_reduce(
    list_append(markers, [start, "end"]),
    lambda so_far, span:
        left(so_far, span[1]) || repeat(' ', span[2] - span[1]) || substr(so_far, span[2] + 1),
    text
)"""

CONTEXT_TEXTS = f"""
    SELECT [
        left(masked, sentence[1]),
        substr(masked, sentence[1] + 1, start - sentence[1]),
        substr(masked, start + 1, sentence[2] - start),
        substr(masked, sentence[2] + 1)
    ] AS texts
    FROM (SELECT *, {_MASKED} AS masked FROM contexts) {_ORDER}
"""


def write_contexts(writer: SnapshotWriter) -> None:
    writer.array("contexts.citing", "<u4", "SELECT citing FROM contexts ORDER BY cited, citing")
    writer.array("contexts.cited", "<u4", "SELECT cited FROM contexts ORDER BY cited")
    marker = "dense_rank() OVER (ORDER BY citing, text, start) - 1"
    writer.array("contexts.markers", "<u4", f"SELECT {marker} {_IN_ORDER}")
    sentence = "trim(substr(text, sentence[1] + 1, sentence[2] - sentence[1]))"
    writer.strings(["contexts.sentences"], f"SELECT {sentence} {_IN_ORDER}")
