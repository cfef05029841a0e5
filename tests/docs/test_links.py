"""Every relative link in the manual leads to a file, and to a heading if it names one."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support.processes import ROOT

PAGES = [ROOT / "README.md", ROOT / "deploy/README.md", *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links(page):
    inline = (child for token in tokens(page) for child in token.children or [])
    targets = (it.attrGet("href") or it.attrGet("src") for it in inline)
    return [url for url in map(urlsplit, filter(None, targets)) if not url.scheme]


def anchors(page):
    """The headings, as GitHub spells them in a link."""
    parsed = tokens(page)
    titles = (parsed[at + 1].content for at, it in enumerate(parsed) if it.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda it: str(it.relative_to(ROOT)))
def test_links_resolve(page):
    def resolves(url):
        target = page.parent / unquote(url.path) if url.path else page
        return target.exists() and (not url.fragment or url.fragment in anchors(target))

    assert [url.geturl() for url in links(page) if not resolves(url)] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / url.path for url in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) <= linked


def test_pages_that_the_code_names_exist():
    files = [
        it for top in ("services", "tests", "benchmarks") for it in ROOT.glob(f"{top}/**/*.py")
    ]
    named = {page for it in files for page in re.findall(r"\bdocs/[\w-]+\.md", it.read_text())}
    assert [page for page in named if not (ROOT / page).exists()] == []
