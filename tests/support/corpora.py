"""Small synthetic corpora."""

import json
import random

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.ingest.importer import import_files


def write_jsonl(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def import_file(folder, path, **options):
    return import_files(Corpus(folder), [path], **options)


def import_papers(folder, papers, contexts=(), **options):
    options["contexts"] = [write_jsonl(folder.with_suffix(".contexts"), contexts)]
    return import_file(folder, write_jsonl(folder.with_suffix(".jsonl"), papers), **options)


def engine_for(folder, papers, **options):
    import_papers(folder, papers, **options)
    return citewalk.open(folder)


def snapshot_for(folder, papers, **options):
    import_papers(folder, papers, **options)
    return Corpus(folder).open()


def ids(recommendation):
    return [paper.id for paper in recommendation.papers]


def random_papers(seed, count=80, most_references=8, first_year=1990, prefix="p"):
    """With shared days, missing dates, and repeated, mutual and dangling citations."""
    rng = random.Random(seed)
    names = [f"{prefix}{number}" for number in range(count)]
    rng.shuffle(names)
    papers = []
    for position, name in enumerate(names):
        year = first_year + position * 10 // count
        nearby = names[max(0, position - 60) : position + 3]
        paper = {
            "id": name,
            "title": f"Paper {name}",
            "year": year if rng.random() > 0.03 else None,
            "authors": [f"a{rng.randrange(count // 2)}" for _ in range(rng.randrange(4))],
            "venue": rng.choice([None, "", "v1", "v2", "v3", "v4", f"v{year}"]),
            "keywords": [f"k{int(rng.paretovariate(0.7))}" for _ in range(rng.randint(1, 3))],
            "references": rng.choices([*nearby, "absent"], k=rng.randrange(most_references)),
        }
        if paper["year"] and rng.random() < 0.7:
            paper["date"] = f"{year}-{rng.randint(1, 12):02}-15"
        papers.append(paper)
    return papers
