"""Entries for the stand-in's papers, and what a harvest made of them."""

from citewalk.core.entry import Entry


def by_doi(papers):
    return [Entry(key=paper["id"], doi=paper["doi"]) for paper in papers]


def by_title(papers):
    return [
        Entry(key=it["id"], title=it["title"], authors=it["authors"], year=it["year"])
        for it in papers
    ]


def found(server, report):
    return {it.entry: server.literature.names[it.id] for it in report.found}


def fetched(server, fetch):
    return {server.literature.names[work] for work in fetch.records}


def searches(server):
    return [request for request in server.requests if request.is_search]
