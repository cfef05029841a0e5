"""The DOIs of publishers' pages whose URL, given in lower case, does not spell the DOI out."""

import re
from collections.abc import Iterator

_URL = re.compile(r"(?<![\w.-])(?:\d-)?(?:www[.-])?([a-z][\w.:-]{3,200}+)/(?=(\S{1,300}))")
_END = r"(?:\.pdf|\.epdf|\.html)?/?(?:[?#&].*|[.,;)>\]}]*+)$"
_NATURE = r"(?:articles/|[a-z]++/journal/v\w++/n\w++/(?:full|abs|pdf)/)"
_ACL = r"(?:anthology/)?(?:[a-z]/[a-z]\d\d/)?"
_ELSEVIER = r"(?:science/article/(?:abs/|am/)?pii/|retrieve/pii/)"
_PII = r"(s?\d{4})(\d{3}[\dx])(\d\d)(\d{5})([\dx])"
_PRINTED_PII = r"\S*?/(?:pii)?(s\d{4}-\d{3}[\dx]\(\d\d\)\d{5}-[\dx])"

# Each row is a site, the start of a page's path there, and the page's DOI.
_CERTAIN = [
    ("nature.com", rf"{_NATURE}([sd]41(?!599)[4-5]\d\d-\d{{3}}-\d++-\w){_END}", r"10.1038/\1"),
    ("nature.com", rf"{_NATURE}((?:nature|ncomms|srep)\d++|\d{{6}}a0?){_END}", r"10.1038/\1"),
    ("elifesciences.org", rf"articles/(\d{{5,6}})(?:v\d)?{_END}", r"10.7554/elife.\1"),
    ("elifesciences.org", rf"content/\d++/e(\d{{5}})(?:v\d)?{_END}", r"10.7554/elife.\1"),
    *(
        (site, r"content/(?:\w++/)?early/[\d/]{11}((?:[\d.]{11})?\d{6,8})(?!\d)", r"10.1101/\1")
        for site in ("biorxiv.org", "medrxiv.org")
    ),
    ("peerj.com", rf"articles/(\d++){_END}", r"10.7717/peerj.\1"),
    ("peerj.com", rf"articles/(cs-\d++){_END}", r"10.7717/peerj-\1"),
    ("pubs.rsc.org", r"\w\w/content/article\w++/\d{4}/\w++/([a-d]\w{6,9})\b", r"10.1039/\1"),
    ("nber.org", rf"papers/(w\d++){_END}", r"10.3386/\1"),
]
# Not every such page has this DOI, but no other work has it.
_LIKELY = [
    ("nature.com", rf"{_NATURE}([\w.-]+?){_END}", r"10.1038/\1"),
    ("nature.com", rf"{_NATURE}(s[\w-]++){_END}", r"10.1057/\1"),
    ("nature.com", rf"{_NATURE}([a-z]++)(20\d\d)(\d++){_END}", r"10.1038/\1.\2.\3"),
    ("nature.com", rf"{_NATURE}(palcomms)(20\d\d)(\d++){_END}", r"10.1057/\1.\2.\3"),
    ("elifesciences.org", rf"reviewed-preprints/(\d{{5,6}})(?:v\d)?{_END}", r"10.7554/elife.\1"),
    *(
        (site, rf"{_ACL}(\d{{4}}\.[\w-]++\.\d++|[a-z]\d\d-\d{{4}})(?:v\d)?{_END}", doi)
        for site in ("aclanthology.org", "aclweb.org")
        for doi in (r"10.18653/v1/\1", r"10.3115/v1/\1")
    ),
    ("jstor.org", rf"stable/(?:pdf/|pdfplus/)?(\d++){_END}", r"10.2307/\1"),
    *(
        (site, r"(?:sol3/papers\.cfm\?)?abstract(?:_?id)?=(\d++)", r"10.2139/ssrn.\1")
        for site in ("ssrn.com", "papers.ssrn.com")
    ),
    ("zenodo.org", rf"records?/(\d++){_END}", r"10.5281/zenodo.\1"),
    *(
        (site, rf"{_ELSEVIER}{_PII}\b", r"10.1016/\1-\2(\3)\4-\5")
        for site in ("sciencedirect.com", "linkinghub.elsevier.com")
    ),
    *((site, _PRINTED_PII, r"10.1016/\1") for site in ("thelancet.com", "cell.com")),
    ("dl.acm.org", r"citation\.cfm\?(?:do)?id=(\d++\.\d++)", r"10.1145/\1"),
    ("peerj.com", rf"preprints/(\d++(?:v\d)?){_END}", r"10.7287/peerj.preprints.\1"),
    ("osf.io", rf"preprints/socarxiv/(\w{{5}}){_END}", r"10.31235/osf.io/\1"),
    ("osf.io", rf"preprints/psyarxiv/(\w{{5}}){_END}", r"10.31234/osf.io/\1"),
    ("psyarxiv.com", rf"(\w{{5}}){_END}", r"10.31234/osf.io/\1"),
    ("bmj.com", rf"content/\d++/(bmj\.[a-z]\d++)(?:\.full|\.long)?{_END}", r"10.1136/\1"),
]


def doi_of_page(text: str) -> str | None:
    """The DOI of the first page in the text whose URL determines it."""
    return next(_dois(text, _CERTAIN), None)


def likely_dois_of_page(text: str) -> list[str]:
    """DOIs that the page has if they exist at all."""
    return list(_dois(text, _LIKELY))


def _dois(text: str, rules: list[tuple[str, str, str]]) -> Iterator[str]:
    for host, path in _URL.findall(text) if "/" in text else ():
        # A library's proxy adds its own name to the host, and may turn the dots into hyphens.
        host = re.sub("[-:]", ".", host) + "."
        for site, page, doi in rules:
            if host.startswith(f"{site}.") and (found := re.match(page, path)):
                yield found.expand(doi)
