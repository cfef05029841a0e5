"""The works that the stand-in for OpenAlex serves: papers in the native format, or real records.

A paper may also have "arxiv", "pmid", "second_doi" (that of another location), "topic",
"citations" (to overstate its count), "xpac", "pulled", "indexed" (the day of its arrival) and
"work" (fields that replace those of its record). Records have the shape of recorded ones.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from citewalk.text.stopwords import STOP_WORDS

Json = dict[str, Any]

SITE = "https://openalex.org/"
FIRST_NUMBER = 2_000_000_000


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower())) - STOP_WORDS


class Literature:
    """Works and their indexes. A reference to no paper names a deleted work."""

    def __init__(self, papers: Iterable[Json], merged: Mapping[str, str] | None = None) -> None:
        self.papers = {paper["id"]: paper for paper in papers}
        self._numbers: dict[tuple[str, str], int] = {}
        self.names = {self.work_id(name): name for name in self.papers}
        self.merged = {self.work_id(old): self.work_id(new) for old, new in (merged or {}).items()}
        self.days = {
            work: self.papers[name].get("date") or f"{self.papers[name].get('year') or 9999}-12-31"
            for work, name in self.names.items()
        }
        self.index: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self.lengths: dict[str, int] = {}
        """The distinct words of each work's title and abstract."""
        for work, name in self.names.items():
            indexed = self._indexed(work, self.papers[name])
            self.lengths[work] = len(list(indexed["text"]))
            for attribute, values in indexed.items():
                for value in filter(None, values):
                    self.index[attribute, value.lower()].add(work)

    @classmethod
    def of_records(cls, records: Iterable[Json]) -> Self:
        """Real records, served as they are under their own ids."""
        return cls(map(_as_paper, records))

    def work_id(self, name: str) -> str:
        return self._id("W", name)

    def _id(self, kind: str, name: str) -> str:
        if re.fullmatch(rf"{kind}\d+", name):
            return name
        number = self._numbers.setdefault((kind, name), FIRST_NUMBER + len(self._numbers))
        return f"{kind}{number}"

    def _indexed(self, work: str, paper: Json) -> dict[str, Iterable[str | None]]:
        title = words_of(paper.get("title") or "")
        return {
            "openalex": [work],
            "own_doi": [_doi(paper)],
            "doi": [_doi(paper), paper.get("second_doi")],
            "is_xpac": ["true" if paper.get("xpac") else None],
            "is_pulled": ["true" if paper.get("pulled") or paper.get("retracted") else None],
            "publication_year": [str(paper.get("year") or "")],
            "pmid": [paper.get("pmid")],
            "cites": map(self.work_id, paper.get("references") or []),
            "authorships.author.id": [self._id("A", it) for it in paper.get("authors") or []],
            "primary_topic.id": [paper.get("topic") and self._id("T", paper["topic"])],
            "locations.landing_page_url": _pages(paper),
            "title": title,
            "text": title | words_of(paper.get("abstract") or ""),
        }

    def record(self, work: str, citations: int, is_visible: Callable[[str], bool]) -> Json:
        paper = self.papers[self.names[work]]
        doi, venue = _doi(paper), paper.get("venue")
        source = {"id": SITE + self._id("S", venue), "display_name": venue} if venue else None
        locations = [{"landing_page_url": page, "source": None} for page in _pages(paper)]
        if second := paper.get("second_doi"):
            locations.append({"doi": (url := f"https://doi.org/{second}"), "landing_page_url": url})
        topic = paper.get("topic") and {
            "id": SITE + self._id("T", paper["topic"]),
            "display_name": paper["topic"],
        }
        positions = defaultdict(list)
        for position, word in enumerate((paper.get("abstract") or "").split()):
            positions[word].append(position)
        references = map(self.work_id, paper.get("references") or [])
        pmid = paper.get("pmid") and f"https://pubmed.ncbi.nlm.nih.gov/{paper['pmid']}"
        ids = {"openalex": SITE + work, "doi": doi and f"https://doi.org/{doi}", "pmid": pmid}
        record: Json = {
            "id": SITE + work,
            "doi": ids["doi"],
            "title": paper.get("title"),
            "display_name": paper.get("title"),
            "publication_year": paper.get("year"),
            "publication_date": self.days[work] if paper.get("year") else None,
            "ids": {name: value for name, value in ids.items() if value},
            "type": "article",
            "primary_location": {"landing_page_url": ids["doi"], "source": source},
            "locations": locations,
            "authorships": [
                {
                    "author": {"id": SITE + self._id("A", name), "display_name": name},
                    "raw_author_name": name,
                }
                for name in (paper.get("authors") or [])[:100]
            ],
            "biblio": dict.fromkeys(("volume", "issue", "first_page", "last_page")),
            "cited_by_count": citations,
            "open_access": {"is_oa": False, "oa_status": "closed", "oa_url": None},
            "is_retracted": bool(paper.get("retracted")),
            "is_pulled": bool(paper.get("pulled") or paper.get("retracted")),
            "is_xpac": bool(paper.get("xpac")),
            "primary_topic": topic or None,
            "topics": [topic] if topic else [],
            "keywords": [
                {"id": f"{SITE}keywords/{word}", "display_name": word, "score": 0.5}
                for word in paper.get("keywords") or []
            ],
            "referenced_works": [
                SITE + it for it in references if it not in self.names or is_visible(it)
            ],
            "abstract_inverted_index": positions or None,
        }
        return record | dict(paper.get("work", {}))


def _as_paper(record: Json) -> Json:
    def bare(url: str | None) -> str:
        return (url or "").rpartition("/")[2]

    authors = (it["author"].get("id") for it in record["authorships"])
    return {
        "id": bare(record["id"]),
        "doi": (record["doi"] or "").removeprefix("https://doi.org/"),
        "pmid": bare(record["ids"].get("pmid")),
        "title": record["title"],
        "abstract": " ".join(record["abstract_inverted_index"] or ()),
        "year": record["publication_year"],
        "date": record["publication_date"],
        "authors": list(map(bare, filter(None, authors))),
        "references": list(map(bare, record["referenced_works"])),
        "citations": record["cited_by_count"],
        "retracted": record["is_retracted"],
        "work": record,
    }


def _doi(paper: Json) -> str | None:
    return paper.get("doi") or (paper.get("arxiv") and f"10.48550/arxiv.{paper['arxiv']}")


def _pages(paper: Json) -> list[str]:
    return [f"http://arxiv.org/abs/{paper['arxiv']}"] if paper.get("arxiv") else []
