"""What is fuzzed. A target takes bytes, and may raise nothing but a CitewalkError."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

import citewalk
from citewalk import _native
from citewalk.core.validation import parse
from citewalk.corpus.store import Corpus
from citewalk.documents.bibliography.readers import parse_bibliography
from citewalk.documents.export import EXPORT_FORMATS, export
from citewalk.documents.manuscripts import manuscript_from_text, read_manuscript
from citewalk.documents.manuscripts.usage import citations_and_entries
from citewalk.evaluation.query_files import read_queries
from citewalk.ingest.contexts import read_contexts
from citewalk.ingest.dumps.reading import reader_for
from citewalk.ingest.formats import _format_of, read_files
from citewalk.ingest.importer import import_files
from citewalk.ingest.native import read_papers
from citewalk.methods.fusion.model import Model
from tests.documents import test_everyday_lists, test_more_formats, test_screening
from tests.fuzz import applying, pasted, pdfs, projects, records, samples, word, zotero
from tests.fuzz.messages import MESSAGES, check_weighing
from tests.fuzz.snapshots import MODEL, SmallCorpus

_REAL_BYTES = 4000


class Target(NamedTuple):
    run: Callable[[bytes], object]
    seeds: list[bytes]

    def accepts(self, data):
        try:
            self.run(data)
        except citewalk.CitewalkError:
            return False
        return True


def target(name, folder):
    run, seeds = TARGETS[name](folder)
    return Target(run, [it.encode() if isinstance(it, str) else it for it in seeds])


def real_seeds(name):
    """The starts of real exports, where they are at hand."""
    folder = os.environ.get("CITEWALK_REFERENCE_DATA")
    paths = [it for kind in _REAL.get(name, "").split() for it in Path(f"{folder}").glob(kind)]
    return [path.read_bytes()[:_REAL_BYTES].rpartition(b"\n")[0] for path in sorted(paths)]


@cache
def _corpus(folder):
    return SmallCorpus(folder / "corpus")


def _arrays(folder):
    return _corpus(folder).with_arrays, _corpus(folder).edits()


def _manifest(folder):
    corpus = _corpus(folder)
    return corpus.with_manifest, [corpus.manifest.read_bytes(), corpus.manifest.parent.name]


def _model(data):
    model = Model(data)
    assert np.isfinite(model.predict(np.ones((9, 1), np.float32), ["query.seeds"])).all()


def _bibliography(folder):
    engine = citewalk.open(_corpus(folder).folder)

    def run(data):
        found = parse_bibliography(data, "refs")
        msgspec.json.encode(found)
        engine.resolve(citewalk.Bibliography(entries=found.entries[:3]))
        for format in EXPORT_FORMATS:
            export(found.entries[:3], format).encode()

    return run, samples.BIBLIOGRAPHIES


def _other_bibliography(data):
    msgspec.json.encode(parse_bibliography(data, "refs"))


def _draft(path):
    found = read_manuscript(path)
    msgspec.json.encode([found.paragraphs, found.gaps, found.bibliographies], enc_hook=str)
    assert all(0 <= at.offset <= len(it.text) for it in found.paragraphs for at in it.markers)
    citations_and_entries(found, [])
    if path.suffix == ".txt":
        manuscript_from_text(found.sources[path])


def _records(read, path):
    for batch in read(path):
        for table in (batch.papers, batch.contexts):
            table.validate(full=True)
        msgspec.json.encode([batch.broken, batch.unreadable, batch.notices])


def _any_records(path):
    """What no other reader takes is native, which is slow to start and has its own target."""
    if not reader_for(path, lambda: None) and _format_of(path) == "native":
        raise citewalk.InvalidInputError
    _records(lambda path: read_files([path]), path)


def _import(path):
    corpus = Corpus(path.with_name("imported"))
    import_files(corpus, [path])
    corpus.remove_old((), keep_seconds=0)


def _queries(path):
    with suppress(citewalk.CitewalkError):
        return read_queries(path, partial(parse, kind=citewalk.HiddenQuery))
    return read_queries(path, partial(parse, kind=citewalk.RecommendRequest))


def _words(data):
    text = data.decode(errors="ignore")
    folded = _native.fold(text)
    assert folded == " ".join(folded.split())
    assert all(0 < len(token.encode()) <= 60 for token in _native.tokenise(text))


def _file(name, read, seeds):
    def prepare(folder):
        (folder / "refs.bib").write_text(samples.BIBTEX)
        (folder / "part.tex").write_text(r"More \cite{?}. \input{draft}")

        def run(data):
            (folder / name).write_bytes(data)
            read(folder / name)

        return run, seeds

    return prepare


TARGETS = {
    "arrays": _arrays,
    "manifest": _manifest,
    "model": lambda _: (_model, [MODEL]),
    "bibliography": _bibliography,
    "formats": lambda _: (
        _other_bibliography,
        [
            *(*test_more_formats.SAMPLES, *test_more_formats.UNKNOWN.values()),
            *(*test_screening.SAMPLES, *test_everyday_lists.SAMPLES),
        ],
    ),
    "exports": lambda _: (records.merge, records.EXPORTS),
    "stored-records": lambda _: (records.stored, records.STORED),
    "latex": _file("draft.tex", _draft, samples.LATEX),
    "markdown": _file("draft.md", _draft, samples.MARKDOWN),
    "sweave": _file("draft.Rnw", _draft, samples.SWEAVE),
    "typst": _file("draft.typ", _draft, samples.TYPST),
    "plain": _file("draft.txt", _draft, samples.PLAIN),
    "typed": _file("draft.md", _draft, samples.TYPED),
    "pdf": lambda _: (pdfs.read_words, pdfs.SEEDS),
    "dumps": _file("dump", _any_records, samples.DUMPS),
    "archives": _file("archive", _any_records, list(samples.archives())),
    "fulltext": _file("article", _any_records, samples.FULL_TEXTS),
    "native": _file("papers", partial(_records, read_papers), samples.NATIVE),
    "contexts": _file("contexts", partial(_records, read_contexts), samples.CONTEXTS),
    "import": _file("any", _import, [*samples.NATIVE, *samples.DUMPS, *samples.FULL_TEXTS]),
    "queries": _file("queries", _queries, samples.QUERIES),
    "protobuf": lambda _: (check_weighing, MESSAGES),
    "applying": lambda _: (applying.apply, applying.SEEDS),
    "project": lambda _: (projects.read, projects.SEEDS),
    "pasted": lambda _: (pasted.divide, pasted.SEEDS),
    "word": lambda _: (word.read_and_comment, word.SEEDS),
    "zotero": lambda _: (zotero.read, zotero.SEEDS),
    "words": lambda _: (_words, samples.TEXTS),
}
_REAL = {
    "bibliography": "formats/bib*/* formats/c*/* formats/[nrwz]*/* formats/scopus*/*",
    "dumps": "formats/aminer*/* formats/open*/* formats/semantic*/* formats/snap/*",
}
