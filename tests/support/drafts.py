"""Writes drafts of several files, and sums up what was read from them."""

from citewalk.documents.bibliography.problems import problem_notices
from citewalk.documents.manuscripts import read_manuscript

BIB = "".join(f"@article{{{key}, title = {{Work {key}}}}}\n" for key in "abcd")


def read_files(folder, files):
    """Writes the files, beside refs.bib, and reads the first. Its spans must be exact."""
    for name, text in {"refs.bib": BIB, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    found = read_manuscript(folder / next(iter(files)))
    for key, span in found.citations:
        assert key in ("*", source_of(found, span))
    for span in (it.span for it in (*found.paragraphs, *found.gaps, *found.citations)):
        assert found.sources[span.file] == span.file.read_bytes().decode()
        assert span.line == found.sources[span.file].count("\n", 0, span.start) + 1
    return found


def source_of(found, span):
    return found.sources[span.file][span.start : span.end]


def cited(found):
    return " ".join(citation.key for citation in found.citations)


def entries(found):
    return " ".join(entry.key for it in found.bibliographies for entry in it.entries)


def gaps(found):
    return [(gap.span.file.name, gap.span.line) for gap in found.gaps]


def notices(found, folder):
    return [it.replace(f"{folder}/", "") for it in problem_notices(found.bibliographies)]
