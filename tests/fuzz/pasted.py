"""Fuzzes the division of pasted lists, and the search for identifiers in them."""

from citewalk.documents.bibliography.readers.pasted.splitting import split_references
from citewalk.text.identifiers import find_arxiv, find_old_arxiv, find_pmid, possible_dois
from tests.documents import test_pasted_lists as lists
from tests.text import test_identifiers as identifiers

SEEDS = [
    *("\n".join(lists.wrapped(lists.references(style))) for style in lists.STYLES),
    *("\n".join(lay(lists.references("apa"), 50)) for lay in lists.LAYOUTS.values()),
    *(
        gap.join(
            lists.wrapped(
                f"{mark} {text}"
                for mark, text in zip(marks, lists.references("ieee"), strict=False)
            )
        )
        for marks in (["[1]", "[2]", "[3]"], ["1.", "2.", "3."], "123", ["[Mo73]", "[Do16]"])
        for gap in ("\n", " ", "\n\n12\n\f")
    ),
    *("\n".join(texts) for texts in (identifiers.WRITTEN | identifiers.LIKELY).values()),
]


def divide(data):
    lines = data.decode(errors="ignore").split("\n")
    found = split_references(lines)
    firsts = [index for index, _ in found]
    assert firsts == sorted(firsts)
    assert all(lines[index].strip() for index in firsts)
    for _, text in found:
        for find in (possible_dois, find_arxiv, find_old_arxiv, find_pmid):
            find(text)
