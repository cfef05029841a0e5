"""Whole articles as drafts. Unlike a corpus's windows, they have all their uncited sentences."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.prose.drafts import Draft, masked
from citewalk._native import Deadline
from citewalk.core.entry import Entry
from citewalk.corpus.view import View
from citewalk.ingest.fulltext import unarxive, xml_files
from citewalk.ingest.fulltext.article import Article
from citewalk.ingest.fulltext.markers import MarkerFinder
from citewalk.methods.prose.sentences import Sentence, sentences_of
from citewalk.operations.resolve import match_entry

MOST_HEADING_WORDS = 15


def read_articles(folder: Path) -> Iterator[Article]:
    """Those with references, from the folders jats, grobid-tei and unarxive."""
    for path in sorted([*folder.glob("jats/*xml"), *folder.glob("grobid-tei/*.xml")]):
        for _, element in xml_files._elements(path, lambda _: None):
            if not isinstance(element, Exception):
                yield xml_files._READERS[str(element.tag)](element)
    for path in sorted(folder.glob("unarxive/*.jsonl")):
        articles = map(unarxive._article, path.read_bytes().splitlines())
        yield from (it for it in articles if it.references)


def article_draft(view: View, article: Article) -> Draft:
    """The readers do not tell headings or captions from prose, so only short lines are left out."""
    finder, heading, sentences = MarkerFinder(article.references), "", list[Sentence]()
    for number, passage in enumerate(article.body):
        read = finder.paragraph(passage)
        text, markers = masked(read.text, {(it.start, it.end): [*it.cited] for it in read.markers})
        if len(text.split()) <= MOST_HEADING_WORDS and not text.endswith("."):
            heading = text
        else:
            sentences += sentences_of(text, markers, number, heading)
    papers = []
    for it in article.references:
        work = it.work
        entry = Entry(title=work.title or "", doi=work.doi or "", year=work.year, text=it.raw)
        outcome = match_entry(view.snapshot, entry, Deadline())
        is_known = outcome.status == "matched" and outcome.papers[0] in view
        papers.append(outcome.papers[0] if is_known else None)
    return Draft(sentences, papers)
