"""Writes the snapshot that results from a base and a part, array by array.

It has the same bytes as an import of all the records. An array that `write_arrays` gains has to
be merged here too, and tests/ingest/update fails until it is.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from itertools import islice

import numpy as np

from citewalk.corpus.arrays import Mask, Numbers
from citewalk.corpus.snapshot import NO_COUNT, TEXT_DETAILS, Snapshot
from citewalk.corpus.text.build import build_indexes
from citewalk.corpus.text.inverted import Inverted
from citewalk.corpus.text.texts import PaperText
from citewalk.ingest.build import record_blocks
from citewalk.ingest.build.array_writer import ArrayWriter
from citewalk.ingest.build.matrices import write_author_venues, write_citers_and_links
from citewalk.ingest.build.pairs import packed, unpacked
from citewalk.ingest.build.record_blocks import RecordBlocks, block_starts, compressed
from citewalk.ingest.update.array_merger import ArrayMerger
from citewalk.ingest.update.numbering import (
    ABSENT,
    Numbering,
    first_unselected,
    number_sorted,
)
from citewalk.ingest.update.part import Part

_COLUMNS = ("dois", "titles", "bylines", "abstracts", "arxiv_ids", "pmids")
_DIGEST_LISTS = ("source.names", "source.keys")
_AS_IN_THE_PART = (
    "contexts.citing",
    "contexts.cited",
    "contexts.markers",
    "contexts.sentences.",
    "source.contexts",
    "source.origin",
    "source.deleted_ids",
    "source.merged_ids",
    "source.survivors",
)
_TOKENS_AT_ONCE = 1 << 22
_MOST_THREADS = 6


def write_merged(writer: ArrayWriter, base: Snapshot, part: Part) -> None:
    for name, file in part.snapshot.manifest.files.items():
        if name.startswith(_AS_IN_THE_PART):
            writer.values(name := name.removesuffix(".bin"), file.dtype, part.snapshot.array(name))
    merge = ArrayMerger(base, part.snapshot, writer)
    merge.values("days", part.papers)
    # The longest come first.
    steps: list[Callable[[ArrayMerger, Snapshot, Part], None]] = [
        _write_text,
        _write_records,
        _write_citations,
        _write_entities,
        _write_headings,
        _write_papers,
        _write_lookups,
    ]
    with ThreadPoolExecutor(min(_MOST_THREADS, (os.cpu_count() or 1) + 1)) as pool:
        try:
            for step in as_completed([pool.submit(it, merge, base, part) for it in steps]):
                step.result()
        except BaseException:
            writer.deadline.expire()
            raise


def _write_papers(merge: ArrayMerger, base: Snapshot, part: Part) -> None:
    papers, own = part.papers, part.snapshot
    for name in filter(
        base.__contains__, ("years", "retracted", "source.titles", "source.updated")
    ):
        merge.values(name, papers)
    for name in (*_COLUMNS, *_DIGEST_LISTS):
        merge.strings(name, papers)
    works = papers.pick(papers.of_base[base.works], papers.of_part[own.works])
    merge.writer.values("works", "<u4", works)
    merge.matrix("versions", papers, papers)
    # A detail that no paper has is not stored.
    for name in (f"details.{it}" for it in TEXT_DETAILS):
        offsets = f"{name}.offsets"
        if offsets in own or (offsets in base and np.diff(base.array(offsets))[_kept(part)].any()):
            merge.strings(name, papers)
    name = "details.worldwide_citations"
    sides = (
        it.array(name) if name in it else np.full(it.size, NO_COUNT, "<i4") for it in (base, own)
    )
    if ((counts := papers.pick(*sides)) != NO_COUNT).any():
        merge.writer.values(name, "<i4", counts)


def _write_lookups(merge: ArrayMerger, base: Snapshot, part: Part) -> None:
    papers, own, kept = part.papers, part.snapshot, _kept(part)
    for name in ("ids", "dois"):
        order, own_order = base.array(f"{name}.order"), own.array(f"{name}.order")
        places = base.strings(name).places_of(order, own.strings(name).take(own_order))
        rows = Numbering.interleaved(kept[order], places)
        merged = rows.pick(papers.of_base[order], papers.of_part[own_order])
        merge.writer.values(f"{name}.order", "<u4", merged)
    owners, own_owners = base.array("aliases.papers"), own.array("aliases.papers")
    rows = number_sorted(base, own, "aliases", kept[owners]).names
    merge.strings("aliases", rows)
    merged = rows.pick(papers.of_base[owners], papers.of_part[own_owners])
    merge.writer.values("aliases.papers", "<u4", merged)


def _write_citations(merge: ArrayMerger, base: Snapshot, part: Part) -> None:
    """The part's references are to its own papers and to the base's, which are numbered after."""
    size, (citing, cited) = part.snapshot.size, part.base_references
    within = part.snapshot.references.entries(np.arange(size, dtype=np.uint32))
    rows, columns = unpacked(np.sort(np.append(packed(*within), packed(citing, cited + size))))
    offsets = np.searchsorted(rows, np.arange(size + 1)).astype(np.uint64)
    of_part = np.append(part.papers.of_part, part.papers.of_base)
    merge.with_part({"references.offsets": offsets, "references.targets": columns}).matrix(
        "references", part.papers, replace(part.cited, of_part=of_part)
    )
    write_citers_and_links(merge.writer)


def _write_entities(merge: ArrayMerger, base: Snapshot, part: Part) -> None:
    for kind, union in part.entities.items():
        if kind == "outside" and not len(union.names.in_base):
            continue
        merge.strings(f"{kind}.names", union.names)
        merge.matrix(f"{kind}.of_paper", part.papers, union.members)
        merge.matrix(f"{kind}.papers", union.members, part.papers)
        if f"source.{kind}" in base:
            merge.values(f"source.{kind}", union.names)
    write_author_venues(merge.writer)


def _write_headings(merge: ArrayMerger, base: Snapshot, part: Part) -> None:
    is_used = first_unselected(base, "headings.papers", ~_kept(part)) != ABSENT
    words = number_sorted(base, part.snapshot, "headings.words", is_used)
    merge.strings("headings.words", words.names)
    merge.matrix("headings.papers", words.members, part.papers)


def _write_text(merge: ArrayMerger, base: Snapshot, part: Part) -> None:
    own, papers, width = part.snapshot, part.papers, len(PaperText)
    gone = np.flatnonzero(~_kept(part)).astype(np.uint32)
    texts = np.concatenate(base.text.texts.of_papers(gone, PaperText))
    used_words = _still_used(base, "texts", "tokens", texts, base.count("words"))
    words = number_sorted(base, own, "words", used_words)
    unused = np.flatnonzero(~used_words).astype(np.uint32)
    used_terms = _still_used(base, "words.terms", "targets", unused, base.count("terms"))
    terms = number_sorted(base, own, "terms", used_terms)

    merge.strings("words", words.names)
    merge.strings("terms", terms.names)
    merge.values("words.plain_lengths", words.names)
    merge.matrix("words.terms", words.names, terms.members, rising=False)
    merge.values("texts.digests", papers, width)
    by_text = replace(papers, in_base=_texts(papers.in_base), in_part=_texts(papers.in_part))
    merge.matrix("texts", by_text, words.members, items="tokens", rising=False)
    for name in ("content", "titles.index"):
        merge.matrix(name, terms.members, papers, items="documents")
    with merge.writer.store() as store:
        for name in ("content", "titles.index"):
            lengths = (Inverted(it, name) for it in (base, own))
            counted = (np.rint(it.lengths * np.float64(it.mean_length)) for it in lengths)
            Inverted.summarise(store, name, papers.pick(*counted))
        build_indexes(store)


def _texts(papers: Numbers) -> Numbers:
    """The numbers of these papers' texts."""
    texts = np.empty((len(papers), len(PaperText)), np.uint32)
    for text in PaperText:
        texts[:, text] = np.where(papers == ABSENT, ABSENT, papers * len(PaperText) + text.value)
    return texts.ravel()


def _still_used(base: Snapshot, name: str, items: str, dropped: Numbers, count: int) -> Mask:
    """Which items a ragged array still has without some of its rows."""
    offsets, values = base.array(f"{name}.offsets"), base.array(f"{name}.{items}")
    is_used, dropped = np.zeros(count, bool), np.sort(dropped)
    starts, ends = [0, *offsets[dropped + 1].tolist()], [*offsets[dropped].tolist(), len(values)]
    for start, end in zip(starts, ends, strict=True):
        for first in range(start, end, _TOKENS_AT_ONCE):
            is_used[values[first : min(end, first + _TOKENS_AT_ONCE)]] = True
    return is_used


def _write_records(merge: ArrayMerger, base: Snapshot, part: Part) -> None:
    """Blocks that have the same papers as before are copied, and the others compressed anew."""
    papers, old, own = part.papers, RecordBlocks(base), RecordBlocks(part.snapshot)
    merge.strings("ids", papers)
    with merge.writer.store() as store:
        starts = block_starts(store)
    first, last = papers.in_base[starts[:-1]], papers.in_base[starts[1:] - 1]
    blocks = np.searchsorted(old.starts[:-1], first).clip(max=len(old.starts) - 2)
    is_same = (old.starts[blocks] == first) & (old.starts[blocks + 1] - 1 == last)
    is_same &= np.diff(starts) == np.diff(old.starts)[blocks]
    is_same[np.searchsorted(starts, papers.of_part, side="right") - 1] = False
    rewritten = np.flatnonzero((~is_same).repeat(np.diff(starts)))
    from_base = papers.in_base[rewritten]
    sides = (
        own.of_papers(np.arange(part.snapshot.size, dtype=np.uint32)),
        old.of_papers(from_base[from_base != ABSENT]),
    )
    lines = (next(sides[is_old]) + b"\n" for is_old in (from_base != ABSENT).tolist())
    arrays = compressed(b"".join(islice(lines, it)) for it in np.diff(starts)[~is_same].tolist())
    kept = np.zeros(len(old.starts) - 1, bool)
    kept[blocks[is_same]] = True
    after = np.maximum.accumulate(np.where(is_same, blocks + 1, 0))
    rows, name = Numbering.interleaved(kept, after[~is_same]), record_blocks.NAME
    merge = merge.with_part({f"{name}.{it}": values for it, values in arrays._asdict().items()})
    merge.strings(name, rows)
    merge.values(f"{name}.sizes", rows)


def _kept(part: Part) -> Mask:
    """Which of the base's papers are not selected."""
    is_kept: Mask = part.papers.of_base != ABSENT
    return is_kept
