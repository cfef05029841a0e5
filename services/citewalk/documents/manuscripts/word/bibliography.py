"""Gathers a document's works from its fields, its list of references and its notes, each once."""

from pathlib import Path

from msgspec.structs import replace

from citewalk.core.entry import Bibliography, Entry
from citewalk.documents.export.keys import citation_keys
from citewalk.documents.manuscripts.word.citations import Citations
from citewalk.documents.manuscripts.word.content import Content
from citewalk.documents.manuscripts.word.note_references import note_references
from citewalk.documents.manuscripts.word.outline import Item
from citewalk.documents.manuscripts.word.ranges import Ranges
from citewalk.documents.manuscripts.word.typed_references import typed_references
from citewalk.documents.manuscripts.word.works import Works


def collect_bibliography(
    name: Path, content: Content, items: list[Item], cited: Citations, rendered: Ranges
) -> tuple[Bibliography | None, dict[int, str]]:
    """The bibliography, if there is anything to say, and the key of each work that fields cite."""
    lines: dict[int, int] = {}
    for field, work in cited.uses:
        lines.setdefault(work, field.line)
    entries = [replace(cited.works.entries[work], line=line) for work, line in lines.items()]
    keys = citation_keys(entries, "csl")
    entries = [replace(entry, key=key) for entry, key in zip(entries, keys, strict=True)]

    in_notes = Works(
        entry
        for paragraph in content.paragraphs
        if paragraph.place == "note"
        for entry in note_references(paragraph, rendered.within(paragraph))
        if not cited.works.has(entry, generated=False)
    )
    problems = content.problems + cited.problems
    listed: list[Entry] = []
    for item, entry in typed_references(items, content.fields):
        if entry is None:
            problems.append(
                f"paragraph {item.paragraph.line}: it is among the references, but was not read "
                "as one, since it has no authors with a year, and no identifier"
            )
        elif not (
            cited.works.has(entry, generated=item.generated)
            or (item.generated and cited.deleted.has(entry, generated=True))
            or in_notes.has(entry, generated=False)
        ):
            listed.append(entry)
    entries += in_notes.entries + listed
    found = Bibliography(name=str(name), entries=entries, problems=problems)
    return found if entries or problems else None, dict(zip(lines, keys, strict=True))
