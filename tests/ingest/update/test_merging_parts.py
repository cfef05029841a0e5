"""An update that merges a part into a snapshot gives the bytes that a whole build does."""

import random
import shutil

import pytest

from citewalk.corpus.store import Corpus
from citewalk.ingest.importer import import_files
from citewalk.ingest.update import part, run
from tests.support.corpora import write_jsonl

OA = "https://openalex.org/"
COUNT = 150
SEEDS = [0, *(pytest.param(it, marks=pytest.mark.slow) for it in range(1, 25))]


class Literature:
    """Few enough names, titles and identifiers that papers often share them."""

    def __init__(self, seed):
        self.rng, self.next = random.Random(seed), 1

    def sometimes(self, chance, value):
        return value if self.rng.random() < chance else None

    def some_number(self):
        return self.rng.randrange(1, self.next + 30)

    def words(self, count):
        return " ".join(f"w{int(self.rng.paretovariate(0.4)):x}-ing" for _ in range(count))

    def title(self):
        shared = f"A title that two papers have {self.rng.randrange(8)}"
        return self.rng.choices([self.words(4), shared, "Editorial"], [20, 3, 2])[0]

    def date(self):
        return self.sometimes(0.95, f"20{self.rng.randrange(10):02}-0{self.rng.randint(1, 3)}-01")

    def doi(self, number):
        return self.sometimes(0.6, f"10.1000/D{self.sometimes(0.08, self.some_number()) or number}")

    def native(self, number):
        rng = self.rng
        spellings = ["p{}"] * 8 + ["10.1000/d{}", "doi:10.1000/D{}", "pmid:{}", "et al."]
        return {
            "id": f"p{number}",
            "title": self.title(),
            "abstract": self.sometimes(0.3, self.words(12)),
            "date": self.date(),
            "doi": self.doi(number),
            "pmid": self.sometimes(0.2, str(number)),
            "arxiv": self.sometimes(0.15, f"2001.{rng.randrange(40):05}"),
            "authors": [f"A. N{rng.randrange(200)}" for _ in range(rng.randrange(4))],
            "venue": rng.choice([None, "arXiv", f"V{rng.randrange(30)}"]),
            "keywords": self.sometimes(0.5, self.words(2).split()),
            "references": [rng.choice(spellings).format(self.some_number()) for _ in range(3)],
            "volume": self.sometimes(0.01, "7"),
            "cited_by_count": self.sometimes(0.01, 3),
        }

    def openalex(self, number, day):
        rng = self.rng
        authors = [rng.randrange(200) for _ in range(rng.randrange(4))]
        venue = rng.randrange(20)
        return {
            "id": f"{OA}W{number}",
            "title": self.title(),
            "publication_date": self.date(),
            "doi": self.doi(number),
            "ids": {"pmid": self.sometimes(0.2, f"pmid:{rng.randrange(1, 100)}")},
            "authorships": [
                {"author": {"id": f"{OA}A{it}", "display_name": f"{rng.choice('AB')}. N{it // 2}"}}
                for it in authors
            ],
            "primary_location": {
                "source": {"id": f"{OA}S{venue}", "display_name": rng.choice("Vv") + str(venue)}
            },
            "referenced_works": [f"{OA}W{self.some_number()}" for _ in range(3)],
            "is_retracted": rng.random() < 0.05,
            "updated_date": f"2026-01-{day:02}",
        }

    def new_numbers(self, count):
        self.next += count
        return range(self.next - count, self.next)


@pytest.fixture
def merges(monkeypatch):
    """Counts the merges, with no limit on the share of papers in a part."""
    calls, write = [], run.write_merged
    monkeypatch.setattr(part, "MOST_SELECTED", 1)
    monkeypatch.setattr(run, "write_merged", lambda *given: calls.append(write(*given)))
    return calls


def assert_same(one, other):
    files, others = (Corpus(it).open().manifest.files for it in (one, other))
    assert [name for name in sorted({*files, *others}) if files.get(name) != others.get(name)] == []
    Corpus(one).open(checksums=True)


def update(folder, *files):
    return import_files(Corpus(folder), files, append=True, correct=True)


def given(record):
    return {name: value for name, value in record.items() if value is not None}


@pytest.mark.parametrize("seed", SEEDS)
def test_native_changes_equal_an_import_of_the_edited_file(tmp_path, merges, seed):
    made, keywords = Literature(seed), ("given", "titles")[seed % 2]
    papers = {f"p{it}": made.native(it) for it in made.new_numbers(COUNT)}

    def import_all(name):
        file = write_jsonl(tmp_path / "all.jsonl", papers.values())
        import_files(Corpus(tmp_path / name), [file], keywords=keywords)

    import_all("updated")
    for _ in range(3):
        gone, retracted, *corrected = made.rng.sample(sorted(papers), 4)
        lines = [
            {"id": retracted, "retracted": True},
            *(given(made.native(int(it[1:]))) for it in corrected),
            *(made.native(it) for it in made.new_numbers(3)),
        ]
        for line in lines:
            papers[line["id"]] = papers.get(line["id"], {}) | line
        del papers[gone]
        lines.append({"id": gone, "deleted": True})
        update(tmp_path / "updated", write_jsonl(tmp_path / "changes.jsonl", lines))
    import_all("fresh")
    assert_same(tmp_path / "updated", tmp_path / "fresh")
    assert len(merges) == 3


@pytest.mark.parametrize("seed", SEEDS)
def test_native_merges_equal_a_whole_build(tmp_path, monkeypatch, merges, seed):
    made = Literature(seed)
    file = write_jsonl(tmp_path / "all.jsonl", map(made.native, made.new_numbers(COUNT)))
    import_files(Corpus(tmp_path / "merged"), [file])
    shutil.copytree(tmp_path / "merged", tmp_path / "built")
    for _ in range(2):
        lines = [
            *(made.native(it) for it in made.new_numbers(2)),
            *({"id": f"p{made.some_number()}", "merged_into": f"p{it}"} for it in (1, 2, 152, 999)),
        ]
        for name, share in (("merged", 1), ("built", 0)):
            monkeypatch.setattr(part, "MOST_SELECTED", share)
            update(tmp_path / name, write_jsonl(file, lines))
    assert_same(tmp_path / "merged", tmp_path / "built")
    assert len(merges) == 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("prefix", ["p", "W"])
def test_changes_to_merged_papers_equal_a_whole_build(tmp_path, monkeypatch, merges, prefix, seed):
    made = Literature(seed)
    papers = (
        made.native(it) if prefix == "p" else made.openalex(it, 1) for it in made.new_numbers(COUNT)
    )
    file = write_jsonl(tmp_path / "all.jsonl", papers)
    import_files(Corpus(tmp_path / "merged"), [file])
    shutil.copytree(tmp_path / "merged", tmp_path / "built")

    def name():
        """One of so few that later changes meet earlier ones."""
        return made.rng.choice([prefix, prefix, "10.1000/d"]) + str(made.rng.randrange(1, 25))

    for _ in range(3):
        fields = given(made.native(made.some_number())) | {"references": [name(), name()]}
        lines = [
            *({"id": name(), "merged_into": name()} for _ in range(3)),
            {"id": name(), "deleted": True},
            {"id": name(), "doi": "", "authors": [], "venue": "V1", "year": 1990},
            fields | {"id": name()} | ({} if prefix == "p" else {"title": None}),
            {"id": name(), "doi": f"10.1000/d{made.rng.randrange(1, 25)}"},
        ]
        for folder, share in (("merged", 1), ("built", 0)):
            monkeypatch.setattr(part, "MOST_SELECTED", share)
            update(tmp_path / folder, write_jsonl(file, lines))
        assert_same(tmp_path / "merged", tmp_path / "built")
    assert merges


@pytest.mark.parametrize("seed", SEEDS)
def test_openalex_updates_equal_an_import_of_all_files(tmp_path, merges, seed):
    made, root = Literature(seed), tmp_path / "openalex"
    works = [made.openalex(it, 1) for it in made.new_numbers(COUNT)]
    write_jsonl(root / "works/updated_date=2026-01-01/part_000.jsonl", works)
    write_jsonl(root / "works/updated_date=2026-01-02/part_000.jsonl", [made.openalex(1, 2)])
    import_files(Corpus(tmp_path / "updated"), [root])
    deleted, merged = ["work_id,deleted_date"], ["merge_date,id,merge_into_id"]
    unlisted = made.rng.sample(range(1, COUNT + 20), 20)
    for day in (3, 4, 5):
        changed = [*made.new_numbers(3), *made.rng.sample(range(1, COUNT), 3)]
        works = [made.openalex(it, day) for it in changed]
        write_jsonl(root / f"works/updated_date=2026-01-0{day}/part_000.jsonl", works)
        deleted.append(f"W{unlisted.pop()},2026-01-0{day}")
        merged.append(f"2026-01-0{day},W{unlisted.pop()},W{unlisted.pop()}")
        (root / "works/deleted_ids.csv").write_text("\n".join(deleted))
        (root / "merged_ids.csv").write_text("\n".join(merged))
        import_files(
            Corpus(tmp_path / "updated"), [root], append=True, correct=True, only_newer=True
        )
    import_files(Corpus(tmp_path / "fresh"), [root])
    assert_same(tmp_path / "updated", tmp_path / "fresh")
    assert len(merges) == 3
