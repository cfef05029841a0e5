"""A small synthetic corpus for projects, and a spreadsheet's way with `decisions.csv`."""

import csv
import io

PLACES = ("winter", "deep valleys")
SUBJECTS = ("soil", "coral", "glacier", "pollen", "basalt", "lichen", "estuary", "tundra")


def project_papers(prefix="p"):
    """Sixteen papers that cite those before them, and two with one title."""
    papers = [
        {
            "id": f"{prefix}{number}",
            "title": f"Measuring {SUBJECTS[number % 8]} in {PLACES[number // 8]}",
            "authors": [f"Ada {SUBJECTS[number % 8].title()}son"],
            "year": 2000 + number,
            "doi": f"10.1000/paper.{number}",
            "abstract": f"We sample {SUBJECTS[number % 8]} twice.",
            "references": [f"{prefix}{it}" for it in range(max(number - 3, 0), number)],
        }
        for number in range(16)
    ]
    twins = [
        {
            "id": f"{prefix}{name}",
            "title": "A survey of field methods",
            "authors": [name],
            "year": year,
        }
        for name, year in (("Berg", 1990), ("Costa", 1999))
    ]
    return papers + twins


def decided(project):
    return {it.id or it.paper.doi or it.paper.title: it.decision for it in project.decisions()}


def read_rows(folder):
    text = (folder / "decisions.csv").read_bytes().decode("utf-8-sig")
    separator = ";" if text.startswith("title;") else ","
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=separator))


def save_rows(folder, rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    writer = csv.DictWriter(text, headings, delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    (folder / "decisions.csv").write_bytes(text.getvalue().encode(encoding, errors="replace"))
