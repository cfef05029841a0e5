"""Writes papers as databases export them. The layouts are modelled on real ones, and synthetic."""

import csv
import io
import json
import textwrap
from xml.sax.saxutils import escape

from tests.support.workbooks import workbook

_EMPTY = dict.fromkeys(("title", "venue", "volume", "issue", "doi", "pmid", "abstract", "kind"), "")


def paper(title, authors=("Anna Berg", "Chen Li"), year=2019, **more):
    """Authors are "Given Family", and `first` and `last` are pages."""
    given = {"title": title, "authors": list(authors), "year": year}
    return _EMPTY | {"keywords": [], "first": "", "last": ""} | given | more


def _names(it, form):
    split = (name.rpartition(" ") for name in it["authors"])
    return [
        form.format(family=family, given=given, initials="".join(w[0] for w in given.split()))
        .strip()
        .strip(",")
        for given, _, family in split
    ]


def _pages(it):
    return "-".join(filter(None, (it["first"], it["last"])))


def _lines(form, fields):
    return "".join(form.format(tag, value) for tag, value in fields if value)


def _wrapped(text, indent):
    return f"\n{' ' * indent}".join(textwrap.wrap(text, 80, break_on_hyphens=False))


def ris(papers):
    def record(it):
        fields = [
            *(("TY", "JOUR"), ("M3", it["kind"]), ("DB", "Embase"), ("T1", it["title"])),
            *(("A1", name) for name in _names(it, "{family}, {initials}.")),
            *(("Y1", it["year"]), ("JF", it["venue"]), ("VL", it["volume"]), ("IS", it["issue"])),
            *(("SP", it["first"]), ("EP", it["last"]), ("DO", it["doi"]), ("N2", it["abstract"])),
            *(("KW", word) for word in it["keywords"]),
        ]
        return _lines("{}  - {}\r\n", fields) + "ER  - \r\n\r\n"

    return "".join(map(record, papers))


def medline(papers):
    def record(it):
        fields = [
            *(("VI", it["volume"]), ("IP", it["issue"]), ("DP", f"{it['year']} Mar")),
            *(("TI", _wrapped(it["title"] + ".", 6)), ("PG", _pages(it))),
            *(("LID", it["doi"] and f"{it['doi']} [doi]"), ("AB", _wrapped(it["abstract"], 6))),
            *(("FAU", name) for name in _names(it, "{family}, {given}")),
            *(("PT", it["kind"] or "Journal Article"), ("JT", it["venue"])),
            *(("MH", f"*{word}") for word in it["keywords"]),
        ]
        return f"PMID- {it['pmid']}\n" + _lines("{:4}- {}\n", fields) + "\n"

    return "".join(map(record, papers))


def web_of_science(papers):
    def record(it):
        fields = [
            *(("PT", "J"), ("AU", "\n   ".join(_names(it, "{family}, {initials}")))),
            *(("TI", _wrapped(it["title"].upper(), 3)), ("SO", it["venue"].upper())),
            *(("DT", it["kind"] or "Article"), ("DE", "; ".join(it["keywords"]))),
            *(("AB", it["abstract"]), ("PY", it["year"]), ("VL", it["volume"])),
            *(("IS", it["issue"]), ("BP", it["first"]), ("EP", it["last"])),
            *(("DI", it["doi"].upper()), ("PM", it["pmid"])),
        ]
        return _lines("{} {}\n", fields) + "ER\n\n"

    return "\ufeffFN Clarivate Analytics Web of Science\nVR 1.0\n" + "".join(map(record, papers))


def _scopus_rows(papers):
    header = "Authors,Title,Year,Source title,Volume,Issue,Page start,Page end,DOI,Abstract"
    yield [*header.split(","), "Author Keywords", "PubMed ID", "Document Type", "EID"]
    for number, it in enumerate(papers):
        yield [
            "; ".join(_names(it, "{family} {initials}.")),
            *(it[name] for name in ("title", "year", "venue", "volume", "issue", "first", "last")),
            *(it["doi"], it["abstract"] or "[No abstract available]", "; ".join(it["keywords"])),
            *(it["pmid"], it["kind"] or "Article", f"2-s2.0-{85000000000 + number}"),
        ]


def table(rows):
    output = io.StringIO()
    csv.writer(output).writerows(rows)
    return output.getvalue()


def scopus(papers):
    return table(_scopus_rows(papers))


def sheet(papers):
    return workbook({"Sheet1": list(_scopus_rows(papers))})


def bibtex(papers):
    def record(number, it):
        fields = [
            *(("title", it["title"]), ("author", " and ".join(_names(it, "{family}, {given}")))),
            *(("year", it["year"]), ("journal", it["venue"]), ("volume", it["volume"])),
            *(("pages", _pages(it).replace("-", "--")), ("doi", it["doi"])),
            *(("abstract", it["abstract"]), ("keywords", ", ".join(it["keywords"]))),
        ]
        return f"@article{{k{number},\n" + _lines("  {} = {{{}}},\n", fields) + "}\n"

    return "".join(record(*it) for it in enumerate(papers))


def endnote(papers):
    def record(it):
        fields = [
            *(("0", "Journal Article"), ("T", it["title"]), ("D", it["year"]), ("R", it["doi"])),
            *(("A", name) for name in _names(it, "{family}, {given}")),
            *(("X", it["abstract"]), ("K", "\n".join(it["keywords"]))),
        ]
        return _lines("%{} {}\n", fields) + "\n"

    return "".join(map(record, papers))


def endnote_xml(papers):
    def record(it):
        words = "".join(f"<keyword><style>{word}</style></keyword>" for word in it["keywords"])
        return (
            f"<record><titles><title>{escape(it['title'])}</title></titles><keywords>{words}"
            f"</keywords><abstract><style>{escape(it['abstract'])}</style></abstract></record>"
        )

    return f"<xml><records>{''.join(map(record, papers))}</records></xml>"


def pubmed_xml(papers):
    def record(it):
        words = "".join(f"<Keyword>{word}</Keyword>" for word in it["keywords"])
        return (
            f"<PubmedArticle><MedlineCitation><PMID>{it['pmid']}</PMID><Article><ArticleTitle>"
            f"{escape(it['title'])}</ArticleTitle><Abstract><AbstractText>{escape(it['abstract'])}"
            f"</AbstractText></Abstract></Article><KeywordList>{words}</KeywordList>"
            "</MedlineCitation></PubmedArticle>"
        )

    return f"<PubmedArticleSet>{''.join(map(record, papers))}</PubmedArticleSet>"


def ovid(papers):
    def record(number, it):
        fields = [("Title", it["title"] + "."), ("Abstract", it["abstract"])]
        fields.append(("MeSH Subject Headings", "\n  ".join(f"*{w}/" for w in it["keywords"])))
        return f"<{number}>\n" + _lines("{}\n  {}\n", fields) + "\n"

    return "".join(record(*it) for it in enumerate(papers, 1))


def refworks(papers):
    def record(it):
        fields = [("RT", "Journal Article"), ("T1", it["title"]), ("AB", it["abstract"])]
        return _lines("{} {}\n", [*fields, *(("K1", word) for word in it["keywords"])]) + "\n"

    return "".join(map(record, papers))


def csl(papers):
    items = [
        {"title": it["title"], "abstract": it["abstract"], "keyword": ", ".join(it["keywords"])}
        for it in papers
    ]
    return json.dumps(items)


WRITERS = (
    *(ris, medline, web_of_science, scopus, sheet, bibtex, endnote, endnote_xml),
    *(pubmed_xml, ovid, refworks, csl),
)
