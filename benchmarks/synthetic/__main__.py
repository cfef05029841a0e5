"""Write a synthetic corpus in the native format: python -m benchmarks.synthetic FILE.jsonl"""

from itertools import product
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import typer

from benchmarks.synthetic.model import CITATIONS, TABLE_1_PAPERS, Generator, Lists, Literature

PAPERS_AT_ONCE = 250_000
_SYLLABLES = ["".join(it) for it in product("bcdfghjklmnprstvwxyz", "aeiou")]

# A title is the paper's keywords, with a rare word of its own.
_RECORDS = f"""
    CREATE MACRO syllable(number) AS {_SYLLABLES}[1 + number % 100];
    CREATE MACRO word(number) AS syllable(number) || syllable(number // 100)
        || IF(number >= 10000, syllable(number // 10000), '')
        || IF(number >= 1000000, syllable(number // 1000000), '') || 'n';
    CREATE MACRO records() AS TABLE
    SELECT to_json({{
        id: 'S' || paper, doi: '10.5555/s' || paper, date: DATE '1970-01-01' + day::INTEGER,
        title: array_to_string([word(it) FOR it IN keywords], ' ')
            || ' of ' || word((hash(paper) % 500000)::INTEGER),
        authors: ['A. ' || word(it) FOR it IN authors], venue: 'Journal of ' || word(venue),
        keywords: [word(it) FOR it IN keywords], "references": ['S' || it FOR it IN cited]
    }})::VARCHAR || chr(10) FROM part
"""


def write(literature: Literature, path: Path) -> None:
    def column(lists: Lists) -> pa.Array:
        return pa.LargeListArray.from_arrays(lists.offsets, lists.items)

    table = pa.table(
        {
            "paper": np.arange(len(literature.days)),
            "day": literature.days,
            "venue": literature.venues,
            "authors": column(literature.authors),
            "keywords": column(literature.keywords),
            "cited": column(literature.references),
        }
    )
    with duckdb.connect() as database, path.open("wb") as file:
        database.register("part", table[:0])
        database.execute(f"SET enable_progress_bar = false; {_RECORDS}")
        for start in range(0, len(table), PAPERS_AT_ONCE):
            database.register("part", table[start : start + PAPERS_AT_ONCE])
            lines = database.sql("FROM records()").to_arrow_table()[0]
            file.write("".join(lines.to_pylist()).encode())


def main(
    file: Path, papers: int = TABLE_1_PAPERS, seed: int = 0, citations: float = CITATIONS
) -> None:
    write(Generator(papers, seed, citations).literature(), file)


if __name__ == "__main__":
    typer.run(main)
