"""Writes chosen citations into a draft and its bibliography, from bytes to bytes.

Only `reading`, `layout`, `diff` and `saving` touch the disk, and nothing here calls them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from citewalk.core.errors import InvalidInputError
from citewalk.documents.applying.appending import addition
from citewalk.documents.applying.bibliographies import Bibliographies, written_by_latex
from citewalk.documents.applying.draft import SUFFIXES, Draft, syntax_of
from citewalk.documents.applying.filling import Edits, Filling, fill
from citewalk.documents.applying.keys import Exporter, new_keys, own_keys
from citewalk.documents.applying.naming import naming
from citewalk.documents.manuscripts import DRAFT_SUFFIXES
from citewalk.documents.manuscripts.manuscript import Manuscript


@dataclass
class Applied:
    files: dict[Path, bytes] = field(default_factory=dict)
    """Those that are changed or new."""
    gaps: list[Filling] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    """The keys of the new entries."""
    notices: list[str] = field(default_factory=list)


def apply_to_upload(
    manuscript: Manuscript,
    name: str,
    content: bytes,
    bibliographies: Mapping[str, bytes],
    chosen: Sequence[Sequence[str]],
    export: Exporter,
) -> Applied:
    """`apply_citations` for an uploaded or pasted draft, whose files have no folders."""
    path = Path(_base_name(name) or "draft")
    if path.suffix.lower() not in DRAFT_SUFFIXES:
        suffix = SUFFIXES.get(manuscript.format) or SUFFIXES[syntax_of(manuscript, path)]
        path = path.with_name(path.name + suffix)
    uploads = {Path(_base_name(it)): data for it, data in bibliographies.items()}
    named = [Path(_base_name(str(it))) for it in manuscript.bibliography_files]
    if named and not uploads.keys() & named:
        # A browser renames a download, as in "refs (1).bib".
        named = [it for it in uploads if it.suffix == named[0].suffix] or named
    draft = Draft(manuscript, path, {**uploads, path: content}, named, list(uploads))
    return apply_citations(draft, chosen, export)


def apply_citations(
    draft: Draft,
    chosen: Sequence[Sequence[str]],
    export: Exporter,
    candidates: Sequence[Sequence[str]] = (),
) -> Applied:
    """Cites the papers that `chosen` has for each gap, by id. A gap with none stays as it is.

    Word gets comments instead, which name a gap's `candidates` if none was chosen. Raises
    InvalidInputError for a PDF or plain text.
    """
    syntax, gaps = draft.syntax, draft.manuscript.gaps
    if len(chosen) != len(gaps):
        raise InvalidInputError(f"The draft has {len(gaps)} gaps, but {len(chosen)} were answered.")
    offered = [it or others for it, others in zip(chosen, candidates or chosen, strict=True)]
    papers = list(
        dict.fromkeys(id for it in (offered if syntax == "word" else chosen) for id in it)
    )
    if not papers and syntax != "word":
        return Applied(gaps=[Filling({}) for _ in gaps])
    bibliographies = Bibliographies(draft)
    own = own_keys(papers, bibliographies.entries, syntax, export)
    new = new_keys([it for it in papers if it not in own], draft, export)
    applied, edits = Applied(notices=bibliographies.notices), Edits(list)
    keys = own | new
    if syntax == "word":
        from citewalk.documents.applying.word import commented

        applied.files[draft.name] = commented(draft, chosen, offered, keys, export)
        applied.gaps = [Filling({paper: keys[paper] for paper in it}) for it in chosen]
    else:
        applied.gaps = fill(draft, [{paper: keys[paper] for paper in it} for it in chosen], edits)
        used = {paper for it in applied.gaps for paper in it.keys}
        new = {paper: key for paper, key in new.items() if paper in used}
    if new:
        applied.added = list(dict.fromkeys(new.values()))
        applied.notices += _add_entries(draft, bibliographies, new, export, edits)
    if edits and bibliographies.is_unnamed and bibliographies.places:
        applied.notices.append(_name(draft, bibliographies.places[0].file, edits))
    applied.files |= {file: draft.edited(file, found) for file, found in edits.items()}
    applied.files = {it: data for it, data in applied.files.items() if data != draft.files.get(it)}
    return applied


def _add_entries(
    draft: Draft, found: Bibliographies, keys: dict[str, str], export: Exporter, edits: Edits
) -> list[str]:
    """Adds them to the first bibliography that takes them, and gives notices."""
    # A file of journals' abbreviations often comes first.
    places = sorted(
        found.places, key=lambda it: "abrv" in it.file.stem.lower() or "abbr" in it.file.stem
    )
    for place in [*places, found.additions]:
        if added := addition(draft, place, keys, export):
            break
    else:
        raise InvalidInputError(f"Cannot add entries to {place.file}. Correct it, or move it away.")
    edits[place.file].append(added.edit)
    # LaTeX may write the file anew from the draft.
    for file in draft.sources if draft.syntax == "latex" else ():
        for copy, name in written_by_latex(draft, file):
            if name == place.file.name and (again := addition(draft, copy, keys, export)):
                edits[file].append(again.edit)
    notices = []
    if added.lost:
        notices.append(
            f"The encoding of {place.file} lacks {' '.join(sorted(added.lost)[:20])}, so they are "
            "spelt in Latin letters. To keep such letters, use UTF-8."
        )
    if place is found.additions:
        own = ", ".join(map(str, draft.named)) or "The draft's bibliography"
        notices.append(
            f"{own} is missing, generated or damaged, so the new entries are in {place.file}. "
            "Move them into your bibliography, or their citations stay undefined."
        )
    return notices


def _name(draft: Draft, bibliography: Path, edits: Edits) -> str:
    if not (insertions := naming(draft, bibliography)):
        return f"The entries are in {bibliography}. Name it as a bibliography in your main file."
    edits[draft.main] += [(at, at, draft.with_line_ends(draft.main, it)) for at, it in insertions]
    return f"{draft.main} had no bibliography, and now names {bibliography.name}."


def _base_name(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/")).name
